import { expect, it } from "vitest";
import { ownGatesOf } from "../../../scoring/gates.js";
import { decideOwnGates } from "../../../stages/harness/report.js";

const key = { suite: "d", backend: "b", scale: null };
const policy = { thresholds: { gates: {} }, subjects: ["other"], baseline: "sqlite", optionalFamilies: [] };
const run = (runId, mrr, rest = {}) => ({
  ...{ runId, status: "pass", gates: [{ id: "own.d.b.mrr.maxDrop" }], corpora: [] },
  ...{ suites: [{ name: "d", fingerprint: "same" }], results: [{ ...key, metrics: { mrr } }], ...rest },
});
const decide = (bounds, value, earlier = [], errors = 0) => {
  const ownGates = ownGatesOf({ dataset: "d", backend: "b", metric: "mrr", ...bounds });
  const measurements = value === undefined ? [] : [{ ...key, metric: "mrr", value, cases: 5, errors }];
  return decideOwnGates({ ownGates, policy }, measurements, earlier, run("now", value));
};
const statuses = (...given) => decide(...given).map(({ status }) => status);

it("holds a value to each of its bounds", () => {
  const bounds = { min: 0.5, max: 0.7 };
  expect([0.49, 0.5, 0.71].flatMap((value) => statuses(bounds, value))).toEqual([
    "fail",
    "pass",
    "pass",
    "pass",
    "pass",
    "fail",
  ]);
  expect(statuses(bounds, 0.6, [], 1)).toEqual(["pass", "fail"]);
  expect(statuses({ min: 0, maxDrop: 1 }, undefined)).toEqual(["not-measured", "not-measured"]);
});

it("measures a drop from the last passing run that decided the gate", () => {
  const earlier = [
    run("failed", 0.1, { status: "fail" }),
    run("narrow", 0.1, { gates: [] }),
    run("good", 0.8),
    run("old", 0.9),
  ];
  expect(decide({ maxDrop: 0.1 }, 0.7, earlier)).toMatchObject([
    { status: "pass", reason: "it was 0.8000 in run good" },
  ]);
  expect(statuses({ maxDrop: 0.1 }, 0.69, earlier)).toEqual(["fail"]);
});

it.each([
  [[], "no earlier run has passed"],
  [[run("r", 0.9, { suites: [{ name: "d", fingerprint: "other" }] })], "the suite d has changed since run r"],
  [[run("r", undefined)], "run r has no mrr"],
])("notes an earlier run that is missing or incomparable, %#", (earlier, why) => {
  expect(decide({ maxDrop: 0 }, 0.1, earlier)).toMatchObject([
    { status: "pass", threshold: null, reason: expect.stringContaining(why) },
  ]);
});
