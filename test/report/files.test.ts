import { readFileSync } from "node:fs";
import { Effect, Stream } from "effect";
import { beforeAll, expect, it } from "vitest";
import { compareRuns } from "../../analysis/compare.js";
import { readDigest } from "../../analysis/digest.js";
import { runPath } from "../../analysis/layout.js";
import { runQuery } from "../../analysis/query.js";
import { RESULT_FORMATS } from "../../cli/result-formats.js";
import { times } from "../../corpus-gen/random.js";
import { writeReports } from "../../report/files.js";
import { junitReport } from "../../report/junit.js";
import { reportPage } from "../../report/page/page.js";
import { markdownSummary } from "../../report/summary.js";
import { PASS_RATE } from "../../scoring/rules.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { gateRow, reportOf, rowsFrom, storeRun } from "../support/stored-runs.js";

const out = tempFolder();
const ODD = "=EVIL\"'><EVIL>&EVIL;]]>|`[EVIL](x)*EVIL*\n# EVIL\u0000\u001b\uffff\u202e'; --";
const written = (name) => readFileSync(runPath({ out, id: "after" }, name), "utf8");

beforeAll(async () => {
  const names = { suite: ODD, backend: ODD, caseId: ODD, tags: [ODD], query: ODD };
  const check = { ...names, suite: `${ODD}2`, rules: [{ ...PASS_RATE, metric: ODD }], latencyMs: 1, error: null };
  const records = (good) => [
    caseRecord([ODD], good ? [ODD] : [`${ODD}!`], names),
    caseRecord([ODD], [], { ...names, caseId: "crashed", error: ODD }),
    { ...check, expectedFacts: { [ODD]: ODD }, observedFacts: { [ODD]: good ? ODD : [ODD] } },
    caseRecord(["x"], [], { suite: "exact-anchors:held-out", caseId: "unseen" }),
  ];
  const gates = (status) => [gateRow({ id: ODD, backend: ODD, status, reason: ODD })];
  const before = await storeRun(out, "before", 1, records(true), { gates: gates("pass") });
  const after = await storeRun(out, "after", 2, records(false), { gates: gates("fail"), status: "fail" });
  const { comparison } = await Effect.runPromise(compareRuns(before, after, { limit: 9 }));
  const faults = [{ gate: ODD, fault: ODD, outcome: "missed", reason: ODD, control: null, planted: null }];
  const report = {
    ...after.run,
    only: [ODD],
    thresholdVersion: ODD,
    comparison: { ...comparison, notes: [ODD] },
    lowered: [{ id: ODD, from: 1, to: 0, fromVersion: ODD, fromRun: null }],
    selftest: { format: 1, status: "fail", thresholdVersion: 1, faults },
  };
  await Effect.runPromise(writeReports({ out, id: "after" }, report, [before.run]));
});

it.each(["report.html", "junit.xml"])("keeps text from cases as text in %s", (name) => {
  const text = written(name);
  expect(text).toContain("=EVIL&#34;&#39;&#62;&#60;EVIL&#62;&#38;EVIL;]]&#62;");
  expect(text).not.toMatch(/<EVIL|&EVIL|EVIL["']|\]\]>|\n# |[^\P{Cc}\n]|[\uffff\u202e]/u);
});

it("makes a page that loads nothing, and shows no held-out case", () => {
  const page = written("report.html");
  expect(page).toContain("default-src 'none'");
  expect(page).not.toMatch(/<script|<link|<img|\bsrc=|url\(|href="[^#]|NaN|undefined|Infinity|unseen/);
  expect(page).toContain("Held-out cases are not shown");
});

it("keeps text from cases in code spans of the Markdown, and each table's columns in line", () => {
  const summary = written("summary.md");
  expect(summary).toContain("### Cases that got worse");
  expect(summary.replace(/`[^`|\n]+`/g, "")).not.toMatch(/EVIL|`/);
  for (const table of summary.match(/(^\|.*\n)+/gm))
    expect(
      new Set(
        table
          .trim()
          .split("\n")
          .map((row) => row.split("|").length),
      ).size,
    ).toBe(1);
});

it.each(["@team", "#12", "www.example.com", "http://x", "a@b.c", ":tada:", "$x$", "_x_", "~~x~~", "&lt;", "<b>", "\\"])(
  "gives Markdown no chance to read %s",
  (id) => expect(markdownSummary(reportOf("r", 1, [], { gates: [gateRow({ id })] }))).toContain(`| \`${id}\` |`),
);

it("keeps it as text in SQL and in CSV", async () => {
  const query = "SELECT DISTINCT query FROM cases WHERE case_id = $id AND suite = $id";
  expect(await rowsFrom(out, query, { id: ODD })).toEqual([{ query: ODD }]);
  const csv = Effect.flatMap(runQuery(out, query, { id: ODD }), (result) =>
    Stream.mkString(RESULT_FORMATS.csv(result, false)),
  );
  expect(await Effect.runPromise(Effect.scoped(csv))).toBe(`query\n"'${ODD.replace('"', '""')}"\n`);
});

it("counts as a JUnit failure only what fails the run", () => {
  const gates = [{}, { status: "fail" }, { status: "fail", required: false }, { status: "not-measured" }].map(gateRow);
  expect(junitReport(reportOf("r", 1, [], { gates }))).toMatch(
    /<testsuites [^>]*tests="4" failures="1" errors="0" skipped="2"/,
  );
  expect(written("junit.xml")).toMatch(/<testsuite name="selftest" tests="1" failures="1"/);
});

it("shows hits that name no document, and cases that have no gold", async () => {
  const records = [
    caseRecord(["a"], [{ sources: ["x", "y"] }, {}], { caseId: "rewritten", digest: "1" }),
    caseRecord([], ["old"], { caseId: "stale", digest: "2", answers: 1, forbidden: ["old"] }),
    caseRecord([], ["b"], { caseId: "unanswerable", digest: "3", expectsNothing: true }),
  ];
  const { run } = await storeRun(out, "rewriting", 3, records);
  expect(reportPage(run, [], await Effect.runPromise(readDigest({ out, id: run.runId })))).toMatch(
    /text from x, y<.*<code>text<.*returned a forbidden document.*returned something/s,
  );
});

it("gives errors a line with their message, and counts them in JUnit where they fail the run", () => {
  const failures = [{ error: "timeout", message: "no answer in 30 s", caseId: "q7", cases: 2 }];
  const result = { suite: "faq", backend: "backend", scale: null, cases: 9, errors: 3, metrics: {}, failures };
  const results = [result, { ...result, suite: "faq:held-out", failures: [{ ...failures[0], caseId: "unseen" }] }];
  const evaluated = reportOf("r", 1, [], { status: null, results });
  const allowed = { ...evaluated, status: "pass", gates: [gateRow({ reads: { suite: "faq", metric: "error-rate" } })] };
  expect([evaluated, allowed].map((report) => /errors="(\d+)"/.exec(junitReport(report))[1])).toEqual(["2", "0"]);
  for (const text of [junitReport(allowed), markdownSummary(allowed)]) {
    expect(text).toContain("2 of 9 cases erred (first: q7): timeout: no answer in 30 s");
    expect(text).toContain("1 of 9 cases erred in other ways");
    expect(text).not.toContain("unseen");
  }
});

it("does not grow with the cases, their length or the runs", async () => {
  const sizeAt = async (factor) => {
    const long = "x".repeat(500 * factor);
    const hits = times(6 * factor, (at) => `d${at}`);
    const records = times(100 * factor, (at) => caseRecord(["a"], hits, { caseId: `c${at}`, query: long }));
    const { run } = await storeRun(out, `size-${factor}`, 900, records, { gates: [gateRow()] });
    const earlier = times(70 * factor, (at) => ({ ...run, runId: `r${at}` }));
    return reportPage(run, earlier, await Effect.runPromise(readDigest({ out, id: run.runId }))).length;
  };
  expect((await sizeAt(8)) / (await sizeAt(1))).toBeLessThan(1.01);
});
