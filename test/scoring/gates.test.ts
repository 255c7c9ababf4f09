import { Effect, Either } from "effect";
import { describe, expect, it } from "vitest";
import { PROFILES } from "../../pipelines/plan/choices.js";
import { decideGates, runStatus } from "../../scoring/gates.js";
import { GATES, selectGates } from "../../stages/evaluations.js";
import { readThresholds } from "../../stages/harness/thresholds.js";

const thresholds = await Effect.runPromise(readThresholds());
const policy = { thresholds, subjects: ["archive"], baseline: "sqlite", ...PROFILES.release };
const gate = (id: string) => GATES.find((row) => row.id === id);

const measured = ({ suite, metric, backend = "archive", scale = "10k" }, value: number, changes = {}) => ({
  ...{ suite, metric, backend, scale, value, cases: 1000, errors: 0, rounds: 5 },
  ...changes,
});

describe.each(GATES.filter(({ dataset }) => dataset === undefined))("$id", (row) => {
  const baseline = row.overBaseline ? [measured(row, 0.6, { backend: "sqlite" })] : [];
  const limit = thresholds.gates[row.id] + (row.overBaseline ? 0.6 : 0);
  const worseBy = (step: number) => measured(row, row.comparison === ">=" ? limit - step : limit + step);
  const statusOf = (...own) => runStatus(decideGates([row], [...own, ...baseline], policy));

  it("passes at its threshold, fails when degraded and is not measured without cases", () => {
    expect([0, 1e-10, 1e-8].map((step) => statusOf(worseBy(step)))).toEqual(["pass", "pass", "fail"]);
    expect([statusOf(), statusOf({ ...worseBy(0), cases: 0 })]).toEqual(["partial", "partial"]);
  });
});

it("has one threshold for each gate and no other", () => {
  expect(Object.keys(thresholds.gates).sort()).toEqual(GATES.map(({ id }) => id).sort());
});

it("lets the worst scale decide, against the baseline of that scale", () => {
  const row = gate("retrieval.lexical-mrr");
  const at = (scale, archive, sqlite) => [
    measured(row, archive, { scale }),
    measured(row, sqlite, { scale, backend: "sqlite" }),
  ];
  const results = decideGates([row], [...at("10k", 0.9, 0.6), ...at("100k", 0.7, 0.8), ...at("1m", 0.5, 0.4)], policy);
  expect(results.map(({ scale, status, threshold }) => [scale, status, threshold])).toEqual([
    ["100k", "fail", 0.8],
    ["1m", "pass", 0.4],
    ["10k", "pass", 0.6],
  ]);
  expect(runStatus(results)).toBe("fail");
});

it("gives no pass over a baseline that is missing, broken or the subject itself", () => {
  const row = gate("retrieval.lexical-recall");
  const sqlite = (errors) => measured(row, 0.1, { backend: "sqlite", errors });
  const results = [
    ...decideGates([row], [measured(row, 1)], policy),
    ...decideGates([row], [measured(row, 1), sqlite(3)], policy),
    ...decideGates([row], [sqlite(0)], { ...policy, subjects: ["sqlite"] }),
  ];
  expect(results.map(({ status }) => status)).toEqual(["not-measured", "not-measured", "not-measured"]);
});

it("does not decide a gate on too few operations or at another scale", () => {
  const [append, search] = [gate("perf.append-1"), gate("perf.bm25-p95")];
  const measurements = [measured(append, 0.5, { cases: 999 }), measured(search, 1, { scale: "100k" })];
  expect(decideGates([append, search], measurements, policy).map(({ status }) => status)).toEqual([
    "not-measured",
    "not-measured",
  ]);
});

it("requires no timing in quick, ratios at night and absolute times for a release", () => {
  const generated = GATES.filter(({ dataset }) => dataset === undefined);
  const optional = (name) =>
    decideGates(generated, [], { ...policy, ...PROFILES[name] }).flatMap(({ id, required }) => (required ? [] : [id]));
  expect(optional("quick")).toEqual(GATES.map(({ id }) => id).filter((id) => id.startsWith("perf.")));
  expect(optional("nightly")).toEqual(["perf.exact-p95", "perf.bm25-p95", "perf.hint-p95", "perf.recall-p95"]);
  expect(optional("release")).toEqual([]);
});

it("takes the status from required rows alone, and calls a run without any partial", () => {
  const [exact, append] = [gate("retrieval.exact-recall"), gate("perf.append-1")];
  const decide = (rows) =>
    runStatus(decideGates(rows, [measured(exact, 1), measured(append, 9)], { ...policy, ...PROFILES.quick }));
  expect([decide([exact, append]), decide([append])]).toEqual(["pass", "partial"]);
});

it("selects by prefix and refuses a prefix that matches nothing", () => {
  expect(Either.getOrThrow(selectGates(["retrieval.lex"])).map(({ id }) => id)).toEqual([
    "retrieval.lexical-recall",
    "retrieval.lexical-mrr",
  ]);
  expect(selectGates(["retrieval", "retreival"]).left.message).toContain('"retreival"');
});
