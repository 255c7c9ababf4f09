import { expect, it } from "vitest";
import { referenceRuns } from "../../analysis/reference.js";
import { gateRow } from "../support/stored-runs.js";

const gate = { id: "own.d.b.mrr.maxDrop", dataset: "d", backend: "b", bound: 0.01 };
const run = (runId, { status = "pass", row = {}, cases = 100, errors = 0, bound = gate.bound } = {}) => ({
  runId,
  status,
  thresholds: { [gate.id]: bound },
  gates: row === null ? [] : [gateRow({ id: gate.id, ...row })],
  results: [{ suite: "d", backend: "b", scale: null, cases, errors }],
});
const chosen = (...earlier) =>
  referenceRuns(gate, [...earlier, run("good"), run("old")], run("now")).map(({ runId }) => runId);

it.each([
  ["failed", { status: "fail" }],
  ["was an eval", { status: null, row: null }],
  ["left the gate out", { row: null }],
  ["failed a gate that is not required", { row: { status: "fail", required: false } }],
  ["dropped, but not significantly", { row: { value: 0.5, threshold: 0.9 } }],
  ["passed although every case erred", { errors: 100 }],
])("passes over a run that %s", (_, how) => expect(chosen(run("last", how))).toEqual(["good"]));

it("holds a run to the last full one too, where the newest had errors or was a sample", () => {
  expect(chosen(run("last", { errors: 3 }))).toEqual(["good", "last"]);
  expect(chosen(run("last", { cases: 10 }), run("earlier", { errors: 1 }))).toEqual(["good", "last"]);
});

it("looks past a run that compared nothing, as a changed data set made earlier versions do", () => {
  expect(chosen(run("grown", { row: { threshold: null } }))).toEqual(["grown", "good"]);
});

it("looks no further back than a run that accepted a drop", () => {
  expect(chosen(run("eased", { errors: 3, bound: 0.5 }))).toEqual(["eased"]);
  expect(chosen(run("pinned", { errors: 3, row: { reference: { pinned: true } } }))).toEqual(["pinned"]);
});

it("takes a partial run in which the gate held, and for a new gate any run that passed", () => {
  expect(chosen(run("last", { status: "partial" }))).toEqual(["last"]);
  const earlier = [run("partial", { status: "partial", row: null }), run("passed", { row: null })];
  expect(referenceRuns(gate, earlier, run("now"))).toEqual([earlier[1]]);
});
