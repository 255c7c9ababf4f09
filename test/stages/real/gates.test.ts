import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { catalogueEntry } from "../../../datasets/catalogue/catalogue.js";
import { PROFILES } from "../../../pipelines/plan/choices.js";
import { decideGates } from "../../../scoring/gates.js";
import { readThresholds } from "../../../stages/harness/thresholds.js";
import { REAL_GATES } from "../../../stages/real/gates.js";

const thresholds = await Effect.runPromise(readThresholds());
const gate = (id: string) => REAL_GATES.find((row) => row.id === id);
const measured = ({ suite, metric, backend = "archive" }, value, changes = {}) => ({
  ...{ suite, metric, backend, scale: null, value, cases: 100, errors: 0 },
  ...changes,
});

const decide = (row, measurements, copy = {}) => {
  const copies = copy && { [row.dataset]: { fingerprint: thresholds.copies[row.id], asked: "whole", ...copy } };
  const policy = { thresholds, subjects: ["archive"], baseline: "sqlite", ...PROFILES.nightly, copies };
  return decideGates([row], measurements, policy)[0];
};

describe.each(REAL_GATES.filter(({ derive }) => derive === undefined))("$id", (row) => {
  it("reads a set of the catalogue, and holds at its floor and no lower", () => {
    const floor = thresholds.gates[row.id];
    const rival = measured(row, 0, { backend: "sqlite-tuned" });
    expect(catalogueEntry(row.dataset).name).toBe(row.dataset);
    expect(thresholds.copies[row.id]).toMatch(/^[0-9a-f]{64}$/);
    expect([floor, floor - 1e-6].map((value) => decide(row, [measured(row, value), rival]).status)).toEqual([
      "pass",
      "fail",
    ]);
  });
});

const locomo = gate("real.locomo");
const against = (own, tuned, changes = {}) => [
  measured(locomo, own),
  measured(locomo, tuned, { backend: "sqlite-tuned", ...changes }),
];

it.each([
  ["above the floor and below the rival", against(0.9, 0.95), {}, "fail", 0.95],
  ["below the floor on another copy", against(0.5, 0.4), { fingerprint: "other" }, "pass", 0.4],
  ["below the rival on another copy", against(0.5, 0.6), { fingerprint: "other" }, "fail", 0.6],
  ["below the floor on a sample", against(0.5, 0.4), { asked: "part" }, "pass", 0.4],
  ["above a rival that erred", against(0.9, 0.1, { errors: 1 }), {}, "not-measured", 0.805],
  ["below the floor, whatever the rival", against(0.1, 0, { errors: 100 }), {}, "fail", 0.805],
])("decides a value %s", (_, measurements, copy, status, threshold) => {
  expect(decide(locomo, measurements, copy)).toMatchObject({ status, threshold, required: true });
});

it("gives no pass where there is neither a floor nor a rival", () => {
  const row = gate("real.hint-answered");
  expect(decide(row, [measured(row, 1)], { fingerprint: "other" })).toMatchObject({
    status: "not-measured",
    value: 1,
    reason: expect.stringContaining("another copy"),
  });
});

it("is not required without its data, even if a user's own set has the name", () => {
  const rows = [null, { asked: "none" }].map((copy) => decide(locomo, against(1, 0), copy));
  expect(rows).toMatchObject([
    { status: "not-measured", required: false, reason: expect.stringContaining("recallgate datasets get locomo") },
    { status: "not-measured", required: false, reason: expect.stringContaining("--dataset locomo") },
  ]);
});
