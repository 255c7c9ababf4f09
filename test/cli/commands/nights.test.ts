/** A team's nights, in order, with the configuration that `init` writes and one more gate, on latency. */
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { recallgate } from "../../support/in-process.js";
import { gitIn, repository } from "../../support/repositories.js";
import { rowsFrom } from "../../support/stored-runs.js";
import { suiteLines } from "../../support/suites.js";

let cwd: string;

const writeSuite = (size: number) => {
  const lines = suiteLines({ size }).map((line) => {
    const parsed = JSON.parse(line);
    return JSON.stringify(
      parsed.type === "case" ? { ...parsed, tags: [/^c\d$/.test(parsed.id) ? "billing" : "setup"] } : parsed,
    );
  });
  writeFileSync(join(cwd, "faq.jsonl"), `${lines.join("\n")}\n`);
};

const night = async (id: string, behaviour: object, ...flags: string[]) => {
  writeFileSync(join(cwd, "night.json"), JSON.stringify(behaviour));
  const { code, stdout } = await recallgate(["run", "nightly", "--run-id", id, "--label", `night=${id}`, ...flags], {
    cwd,
  });
  const read = (name: string) => readFileSync(join(cwd, "out", "runs", id, name), "utf8");
  const report = JSON.parse(read("report.json"));
  const short = (gate: { id: string }) => gate.id.replace("own.faq.mine.", "");
  return {
    report,
    verdict: [code, report.status, report.gates.filter(({ status }) => status === "fail").map(short)],
    causes: Object.fromEntries(
      report.causes.map((cause) => [short(cause), cause.cases.map(({ caseId }) => caseId).sort()]),
    ),
    forms: { stdout, page: read("report.html"), summary: read("summary.md"), junit: read("junit.xml") },
  };
};

const everywhere = (forms: Record<string, string>, text: string) => {
  for (const [form, content] of Object.entries(forms)) expect(content, form).toContain(text);
};

beforeAll(async () => {
  cwd = await repository({ "README.md": "A service.\n" });
  copyFileSync("test/support/service.mjs", join(cwd, "service.mjs"));
  writeSuite(33);
  await recallgate(["init", "--backend", "cmd:node service.mjs", "--dataset", "faq.jsonl"], { cwd });
  const path = join(cwd, "recallgate.config.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  config.gates.push({ dataset: "faq", backend: "mine", metric: "latency-p95-ms", max: 1000 });
  writeFileSync(path, JSON.stringify(config));

  const { verdict, forms } = await night("first", {});
  expect(verdict).toEqual([0, "pass", []]);
  everywhere(forms, "there is nothing to compare with: no earlier run has passed");
  everywhere(forms, gitIn(cwd, "rev-parse", "--short=12", "HEAD"));
});

it("a regression fails the gates on a drop, and names its cases and their tag", async () => {
  const { verdict, causes, forms, report } = await night("regression", { version: "1.1", missed: ["d3", "d4"] });
  expect(verdict).toEqual([1, "fail", ["recall@10.maxDrop", "mrr.maxDrop"]]);
  expect(causes["mrr.maxDrop"]).toEqual(["c3", "c4"]);
  expect(report.comparison.tags.filter(({ metric }) => metric === "mrr")).toMatchObject([
    { tag: "billing", before: 1, after: 0.8 },
    { tag: "setup", verdict: "same" },
  ]);
  const [, anchor] = /href="#(cause-\d+)"><b>own\.faq\.mine\.mrr\.maxDrop/.exec(forms.page) ?? [];
  expect(forms.page).toMatch(new RegExp(`id="${anchor}">[^\n]*mrr\\.maxDrop[^\n]*>c3<`));
  expect(forms.junit).toContain('failures="2" errors="0"');
});

it("a harmless change passes, against the last run that did", async () => {
  const { verdict, report } = await night("harmless", { version: "1.2", padded: true });
  expect(verdict).toEqual([0, "pass", []]);
  expect(report.comparison).toMatchObject({ before: "first", cases: { paired: 33, worse: 0, better: 0 } });
});

it("an outage of 3% fails the error rate alone, with its message", async () => {
  const { verdict, causes, forms, report } = await night("outage", { version: "1.3", failing: ["d20"] });
  expect([verdict, causes]).toEqual([[1, "fail", ["error-rate.max"]], { "error-rate.max": ["c20"] }]);
  expect(report.comparison.cases.worse).toBe(0);
  expect(forms.junit).toContain('failures="1" errors="1"');

  const { stdout: compared } = await recallgate(["compare", "harmless", "outage"], { cwd });
  const sql = JSON.stringify(await rowsFrom(join(cwd, "out"), readFileSync("analysis/sql/saved/errors.sql", "utf8")));
  everywhere({ ...forms, compared, sql, json: JSON.stringify(report) }, "HTTP 503 Service Unavailable");
  expect(compared).toMatch(/backend mine +1\.2 +1\.3\nlabel night +harmless +outage/);
  expect(compared).not.toMatch(/mrr|Cases that got worse/);
});

it("a grown data set does not hide a regression, nor do its new cases count as one", async () => {
  writeSuite(40);
  const { verdict, causes, report } = await night("grown", { missed: ["d7", "d38", "d39"] });
  expect(verdict).toEqual([1, "fail", ["recall@10.maxDrop", "mrr.maxDrop"]]);
  expect(causes["mrr.maxDrop"]).toEqual(["c7"]);
  expect(report.gates[0]).toMatchObject({ cases: 33, reference: { runId: "harmless", value: 1 } });
  expect(report.comparison.pairing).toMatchObject([{ paired: 33, added: 7, removed: 0, changed: 0 }]);
});

it("a slowdown fails the gate on latency alone", async () => {
  const { verdict, causes } = await night("slowdown", { slow: ["d1", "d2", "d30"] });
  expect(verdict).toEqual([1, "fail", ["latency-p95-ms.max"]]);
  expect(causes["latency-p95-ms.max"]).toEqual(expect.arrayContaining(["c1", "c2", "c30"]));
});

it("a dead backend fails the error rate, and measures nothing else", async () => {
  const { verdict, forms, report } = await night("dead", { dead: true }, "--reference", "first");
  expect(report.provenance.labels).toEqual({ night: "dead" });
  expect(verdict).toEqual([1, "fail", ["error-rate.max"]]);
  expect(report.gates[0]).toMatchObject({ status: "not-measured", reason: "all 40 of its cases erred" });
  expect(report.comparison).toMatchObject({ before: "first", cases: { worse: 0 } });
  everywhere(forms, "connect ECONNREFUSED");
});

it("SQL has each night's commit, backend version and label", async () => {
  const query = `SELECT revision, dirty, backend_versions->>'mine' AS version, labels->>'night' AS night
    FROM runs ORDER BY started_at LIMIT 2`;
  const commit = { revision: gitIn(cwd, "rev-parse", "HEAD"), dirty: false };
  expect(await rowsFrom(join(cwd, "out"), query)).toEqual([
    { ...commit, version: "1.0", night: "first" },
    { ...commit, version: "1.1", night: "regression" },
  ]);
});
