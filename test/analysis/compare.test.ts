import { rmSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { compareRuns } from "../../analysis/compare.js";
import { tableFolder } from "../../analysis/layout.js";
import { times } from "../../corpus-gen/random.js";
import { meanOf, sumOf } from "../../scoring/rules.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { gateRow, storeRun } from "../support/stored-runs.js";

const out = tempFolder();
const RULES = [
  sumOf("leaks", { measure: "unequal", fact: "leaked" }),
  meanOf("tokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
];
const check = (caseId, leaked, tokens) => ({
  suite: "checks",
  backend: "backend",
  caseId,
  tags: [],
  rules: RULES,
  latencyMs: 1,
  error: null,
  query: null,
  expectedFacts: { leaked: false },
  observedFacts: { leaked, tokens },
});
const rankings = (hitsOf, fields = {}) =>
  times(20, (at) => caseRecord(["gold"], hitsOf(at), { caseId: `c${at}`, ...fields }));
const suites = (fingerprint) => [{ name: "suite", fingerprint, documents: 1, cases: 20, leftOut: {} }];
const compare = (before, after, options = {}) =>
  Effect.runPromise(compareRuns(before, after, { limit: 99, ...options }));

const first = rankings((at) => (at === 19 ? [] : ["gold"]));
const second = rankings((at) => (at === 0 ? [] : at < 10 ? ["other", "gold"] : ["gold"]));
const monday = await storeRun(out, "monday", 1, [...first, check("a", false, 1), check("b", false, 1)], {
  gates: [gateRow()],
  suites: suites("one"),
});
const tuesday = await storeRun(
  out,
  "tuesday",
  2,
  [...second.toReversed(), check("a", true, 1), check("b", false, 9), ...rankings(() => [], { backend: "new" })],
  { gates: [gateRow({ status: "fail", value: 0.9 })], suites: suites("one") },
);

it("pairs cases by id, tests each metric, and lists the worst cases first", async () => {
  const { code, json } = await recallgate(["compare", "previous", `${out}/runs/tuesday/`, "--out", out, "--json"]);
  const { cases, metrics, worse, better, gates, notes } = json();
  const metric = (name) => metrics.find((row) => row.metric === name);
  expect([code, cases]).toEqual([0, { paired: 22, worse: 11, better: 1 }]);
  // Of the 2,048 ways to sign ten falls and one rise, 24 are as lopsided.
  expect(metric("hit@1")).toMatchObject({
    before: 0.95,
    after: 0.5,
    p: 24 / 2048,
    verdict: "worse",
    worse: 10,
    better: 1,
  });
  expect(metric("hit@1").interval[1]).toBeLessThan(0);
  expect(metric("recall@3")).toMatchObject({ difference: 0, p: 1, verdict: "changed" });
  expect(metric("leaks")).toMatchObject({ before: 0, after: 1, worse: 1, interval: null });
  expect(metric("tokens")).toMatchObject({ difference: 4, worse: 0, better: 0 });
  expect([worse[0].caseId, worse[0].metrics[0]]).toEqual(["c0", { metric: "mrr", before: 1, after: 0 }]);
  expect([worse.at(-1).caseId, better[0].caseId]).toEqual(["a", "c19"]);
  expect(gates).toMatchObject([{ before: { status: "pass" }, after: { status: "fail", value: 0.9 } }]);
  expect(notes).toEqual(["only tuesday has suite on new"]);
});

it("compares two backends, on one metric", async () => {
  const sides = ["backend", "new"].map((backend) => ({ ...tuesday, backend }));
  const { comparison } = await compare(...sides, { metric: "hit@3", limit: 2 });
  expect(comparison.metrics).toMatchObject([{ backend: "new", before: 0.95, after: 0, verdict: "worse" }]);
  expect([comparison.cases.worse, comparison.worse.length]).toEqual([19, 2]);
  expect(comparison.notes).toEqual(["only tuesday:backend has checks on backend"]);
});

it("counts held-out cases and lists none", async () => {
  const folder = tempFolder();
  const records = (hits) => ["open", "closed:held-out"].map((suite) => caseRecord(["gold"], hits, { suite }));
  await storeRun(folder, "good", 1, records(["gold"]));
  await storeRun(folder, "bad", 2, records([]));
  const words = ["compare", "good", "bad", "--out", folder];
  const { cases, worse } = (await recallgate([...words, "--json"])).json();
  expect([cases.worse, worse.map(({ suite }) => suite)]).toEqual([2, ["open"]]);
  expect((await recallgate(words)).stdout).toContain("(1 of 2; the others are held out;");
});

it("says when both names stand for one run", async () => {
  const { code, stderr } = await recallgate(["compare", "tuesday", "latest", "--out", out]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("Both names stand for run tuesday")]);
});

it("compares the cases that two versions of a suite share, and refuses those that share none", async () => {
  const relabelled = rankings(() => []).map((one) => ({ ...one, expected: [{ documentId: "else" }] }));
  const checks = [check("a", false, 1), check("z", false, 1)];
  await storeRun(out, "grown", 0, [...second.slice(0, 15), ...relabelled.slice(15, 17), ...checks], {
    suites: suites("two"),
  });
  const { pairing, cases } = (await recallgate(["compare", "monday", "grown", "--out", out, "--json"])).json();
  expect([cases, pairing]).toMatchObject([
    { paired: 16, worse: 10 },
    [
      { suite: "suite", paired: 15, changed: 2, removed: 3, added: 0, byLabels: 15 },
      { suite: "checks", paired: 1, changed: 0, removed: 1, added: 1 },
    ],
  ]);

  await storeRun(out, "changed", 0, relabelled, { suites: suites("two") });
  const { code, stdout, stderr } = await recallgate(["compare", "monday", "changed", "--out", out]);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("different suites: the suite suite has no case in common");
});

it("pairs nothing on another corpus, or without case records", async () => {
  const corpusOf = (fingerprint) => ({ ...monday, run: { ...monday.run, corpora: [{ scale: null, fingerprint }] } });
  expect((await compare(corpusOf("a"), corpusOf("b"))).conflicts).toEqual([
    expect.stringContaining("corpus has changed"),
  ]);
  const bare = await storeRun(out, "bare", 0, [check("a", false, 1)]);
  rmSync(tableFolder(out, "bare", "cases"), { recursive: true });
  const { comparison } = await compare(bare, monday);
  expect([comparison.cases.paired, comparison.notes[0]]).toEqual([0, "run bare has no case records any more"]);
});
