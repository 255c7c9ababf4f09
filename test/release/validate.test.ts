import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Effect } from "effect";
import { beforeAll, expect, it } from "vitest";
import { resultsOf, writeResults } from "../../release/results.js";
import { releaseGates, validate } from "../../release/validate.js";
import { runStatus } from "../../scoring/gates.js";
import { GATES_WITH_PARTS } from "../../stages/evaluations.js";
import { recallgate } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { gitIn, repository, run } from "../support/repositories.js";
import { suiteFile } from "../support/suites.js";
import { copyOf } from "./tampering.js";

const RUN = "planted-run-id";
const LOCK = '{"lockfileVersion":3}\n';
const EXACT = "evaluate_exact-anchors_archive_tiny";
const [ARTIFACT, CASES] = [`artifacts/${EXACT}.json`, `cases/${EXACT}.parquet`];
const RECLAIM = "timings/bench-reclaim_tiny.parquet";

const evidence = join(tempFolder(), "planted-evidence");
let revision: string;
let printed: { release: unknown };

// The one release run of the suite. Each test below judges its evidence, or a copy that it has altered.
beforeAll(async () => {
  const cwd = await repository({ "package-lock.json": LOCK });
  revision = gitIn(cwd, "rev-parse", "HEAD");
  const env = { RECALLGATE_LEDGER: tempFolder() };
  await recallgate(["held-out", "new", "--suite", "exact-anchors", "--from", suiteFile({ size: 30 })], { env });
  const narrowed = ["--scale", "tiny", "--only", "retrieval.exact", "--only", "perf.reclaim", "--allow-partial"];
  const args = ["run", "release", "--evidence-dir", evidence, "--run-id", RUN, "--json", ...narrowed];
  const { code, stderr, json } = await recallgate(args, { cwd, env });
  expect(code, stderr).toBe(0);
  printed = json();
  // The evidence must stand without the checkout, the output folder in it and the ledger.
  for (const folder of [cwd, env.RECALLGATE_LEDGER]) rmSync(folder, { recursive: true });
});

it("keeps a narrowed run as private, valid and partial evidence of the current repository", () => {
  expect(statSync(evidence).mode & 0o777).toBe(0o700);
  const output = join(tempFolder(), "final.json");
  const results = join(tempFolder(), "evaluation-results.md");
  const args = ["--evidence-dir", copyOf(evidence, RUN).folder, "--output", output, "--results", results];
  const { status, stderr } = spawnSync(process.execPath, [resolve("eval/release/cli.js"), ...args], {
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining("the evidence is partial")]);

  const report = JSON.parse(readFileSync(output, "utf8"));
  expect(report).toEqual(printed.release);
  expect(report).toMatchObject({
    status: "partial",
    findings: [],
    repository: { revision, lockfiles: { "package-lock.json": createHash("sha256").update(LOCK).digest("hex") } },
    versions: { recallgate: expect.any(String), rocksdb: expect.any(String) },
    backends: { archive: report.versions.recallgate },
    formats: { protocol: 1, store: 2 },
    sets: [{ suite: "exact-anchors", name: "supplied-1", exposure: "held-out", cases: 30 }],
  });
  const measured = report.gates.filter(({ cases }) => cases > 0).map(({ id, status, cases }) => [id, status, cases]);
  expect(measured).toEqual([
    ["retrieval.exact-recall", "pass", 20],
    ["retrieval.exact-recall:held-out", "pass", 30],
    ["perf.reclaim", "pass", 1],
  ]);
  expect(readFileSync(results, "utf8")).toContain(
    "| `retrieval.exact-recall:held-out` | pass | archive | - | 1 | ≥ 1 | 30 |",
  );
});

const bothClaims = (copy, change) => {
  copy.edit(ARTIFACT, ({ result }) => change(result));
  copy.edit("report.json", ({ results }) =>
    change(results.find(({ suite, backend }) => suite === "exact-anchors" && backend === "archive")),
  );
};

const reclaimed = (column: string, operations: string) => (copy) =>
  copy.rewrite(RECLAIM, `SELECT * REPLACE (${column} + (operation IN (${operations}))::INT AS ${column}) FROM stored`);

it.each([
  [
    "missing-environment",
    "an artifact without one",
    (copy) => copy.edit(ARTIFACT, (one) => delete one.environment),
    ARTIFACT,
  ],
  [
    "missing-environment",
    "no version of Node",
    (copy) => copy.edit(ARTIFACT, (one) => delete one.environment.versions.node),
    "node",
  ],
  [
    "fixture-order",
    "two cases swapped",
    (copy) => copy.rewrite(CASES, "FROM stored ORDER BY if(n = 1, 2.5, n)"),
    "in their order",
  ],
  [
    "changed-fixture",
    "another suite",
    (copy) => copy.edit("plan.json", (plan) => Object.assign(plan.fingerprints, { "exact-anchors": "0" })),
    "packaged",
  ],
  [
    "stale-schema",
    "another fingerprint",
    (copy) => copy.edit("evidence.json", (one) => Object.assign(one, { schemaFingerprint: "0" })),
    "other schemas",
  ],
  [
    "stale-schema",
    "another protocol",
    (copy) => copy.edit("evidence.json", (one) => Object.assign(one.formats, { protocol: 0 })),
    "protocol",
  ],
  [
    "malformed-result",
    "a metric as text",
    (copy) => copy.edit(ARTIFACT, ({ result }) => Object.assign(result.metrics, { mrr: "1" })),
    "mrr",
  ],
  [
    "malformed-result",
    "a record without hits",
    (copy) => copy.rewrite(CASES, "SELECT * REPLACE (if(n = 9, NULL, observed) AS observed) FROM stored"),
    "wrong shape",
  ],
  [
    "retention",
    "counts that add up but are not the fixture's",
    reclaimed("documents", "'text-before', 'text-kept'"),
    "live documents",
  ],
  ["retention", "a byte too many read back", reclaimed("bytes", "'text-kept'"), "read back"],
  [
    "score-mismatch",
    "a score changed in every claim",
    (copy) => bothClaims(copy, ({ metrics }) => Object.assign(metrics, { mrr: 0.5 })),
    "mrr",
  ],
  [
    "score-mismatch",
    "a miss under a perfect score",
    (copy) => copy.rewrite(CASES, "SELECT * REPLACE (if(n = 9, [], observed) AS observed) FROM stored"),
    "retrieval.exact-recall",
  ],
  [
    "score-mismatch",
    "a raw sample that gives another figure",
    (copy) => copy.rewrite(RECLAIM, "SELECT * REPLACE (if(operation = 'disk-freed', 1, bytes) AS bytes) FROM stored"),
    "perf.reclaim",
  ],
  [
    "dropped-case",
    "a case gone from the records and from every count",
    async (copy) => {
      await copy.rewrite(CASES, "FROM stored WHERE n <> 9");
      bothClaims(copy, (claim) => claim.cases--);
    },
    "19 of the 20",
  ],
  [
    "dropped-case",
    "a held-out case replaced by a copy of another",
    (copy) => {
      const file = Object.keys(copy.read("evidence.json").files).find((name) => /^cases.*held-out_archive/.test(name));
      return copy.rewrite(file, "FROM stored WHERE n <> 9 UNION ALL FROM stored WHERE n = 8");
    },
    "two records of one case",
  ],
  [
    "mixed-revisions",
    "an artifact of another commit",
    (copy) => copy.edit(ARTIFACT, (one) => Object.assign(one, { revision: "f".repeat(40) })),
    ARTIFACT,
  ],
  ["partial-artifact", "an artifact cut short", (copy) => truncateSync(copy.path(ARTIFACT), 200), "not whole JSON"],
  ["partial-artifact", "lost records", (copy) => rmSync(copy.path(CASES)), "no records of exact-anchors on archive"],
  ["partial-artifact", "lost samples", (copy) => rmSync(copy.path(RECLAIM)), RECLAIM],
  [
    "exposure",
    "a reseeded set passed off as held-out",
    (copy) => {
      for (const file of ["plan.json", "evidence.json"])
        copy.edit(file, ({ sets }) => Object.assign(sets[0], { source: "reseeded" }));
    },
    "is reseeded, and classed as held-out",
  ],
  [
    "thresholds",
    "one eased under the packaged version",
    (copy) => copy.edit("plan.json", ({ policy }) => Object.assign(policy.thresholds.gates, { "perf.reclaim": 0.01 })),
    "perf.reclaim",
  ],
  [
    "selftest",
    "a fault that was missed",
    (copy) => copy.edit("report.json", ({ selftest }) => Object.assign(selftest.faults[0], { outcome: "missed" })),
    "able to fail",
  ],
])("%s finds %s, though the checksums are mended", async (validator, _, tamper, words) => {
  const copy = copyOf(evidence, RUN);
  await tamper(copy);
  copy.mendChecksums();
  const { status, findings } = (await run(validate(copy.folder))).report;
  expect(status).toBe("fail");
  expect(findings.map((finding) => finding.validator)).not.toContain("checksum");
  const own = findings.filter((finding) => finding.validator === validator);
  expect(own.map(({ file, message }) => `${file}: ${message}`).join("\n"), JSON.stringify(findings)).toContain(words);
});

it("finds a changed and an added file by their checksums", async () => {
  const copy = copyOf(evidence, RUN);
  for (const file of ["report.html", "notes.txt", ".DS_Store"]) writeFileSync(copy.path(file), "pass");
  const { findings } = (await run(validate(copy.folder))).report;
  expect(findings.map(({ validator, file }) => `${validator} ${file}`)).toEqual([
    "checksum notes.txt",
    "checksum report.html",
  ]);
});

it("passes only when every gate holds, at every scale and on the held-out cases alone", () => {
  const plan = copyOf(evidence, RUN).read("plan.json");
  const limits = plan.policy.thresholds.gates;
  const gates = GATES_WITH_PARTS.filter(({ id }) => !/:re/.test(id));
  for (const { id } of gates) limits[id] = limits[id.replace(/:.*/, "")];
  const all = gates.flatMap(({ id, suite, metric, backend = "archive" }) =>
    (/^(perf|migration\.parity|retrieval\.exact-recall$)/.test(id) ? ["10k", "100k", "1m"] : [null]).flatMap((scale) =>
      [backend, "sqlite"].map((backend) => ({
        suite,
        metric,
        backend,
        scale,
        value: limits[id],
        cases: 1000,
        errors: 0,
        rounds: 5,
      })),
    ),
  );
  const status = (measurements, required = []) => runStatus(releaseGates(plan, required, measurements));
  expect(status(all)).toBe("pass");
  expect(status(all.filter(({ suite, scale }) => suite !== "exact-anchors" || scale !== "1m"))).toBe("partial");
  expect(status(all.map((one) => (one.suite === "migration-parity" ? { ...one, scale: null } : one)))).toBe("partial");
  const withoutHeldOutHints = all.filter(({ suite }) => suite !== "hints:held-out");
  expect([status(withoutHeldOutHints), status(withoutHeldOutHints, ["retrieval."])]).toEqual(["partial", "pass"]);
  expect(status(all.map((one) => (one.suite === "exact-anchors:held-out" ? { ...one, value: 0.99 } : one)))).toBe(
    "fail",
  );
});

it("lets no path, id, hash or text of a run into the results", async () => {
  const { run: stored, report } = await run(validate(evidence));
  const PLANTED = "/home/planted/secret.txt confidential";
  const closed = /^(status|comparison|scale|pipeline|outcome|validator)$/;
  const planted = (value) =>
    JSON.parse(JSON.stringify(value), (key, item) =>
      typeof item === "string" && !closed.test(key) ? `${item} ${PLANTED}` : item,
    );
  const findings = [{ validator: "checksum", file: "a", message: "b" }];
  const path = join(tempFolder(), "evaluation-results.md");
  for (const results of [resultsOf(stored, report), resultsOf(planted(stored), planted({ ...report, findings }))]) {
    await run(writeResults(path, results));
    const text = readFileSync(path, "utf8");
    expect(text).toContain("| pass |");
    expect(text).not.toMatch(/planted[-/]|secret|confidential|zebra|[/\\]|[0-9a-f]{12}/);
  }
  const honest = resultsOf(stored, report);
  for (const smuggled of [
    { note: PLANTED },
    { versions: [["node", PLANTED]] },
    { gates: [{ ...honest.gates[0], id: PLANTED }] },
  ])
    expect(await run(Effect.isFailure(writeResults(path, { ...honest, ...smuggled })))).toBe(true);
});
