import { expect, it } from "vitest";
import { verdictOf } from "../../../stages/harness/faults.js";

const reading = (value: number, errors = 0) => ({
  row: { status: value > 1 || errors > 0 ? "fail" : "pass", value, comparison: "<=", threshold: 1, reason: null },
  errors,
  differing: [],
});
const SPOILING = { spoilsAnswers: true };

it.each([
  ["a control that passes", {}, reading(0.5), reading(3), "caught"],
  ["a failing control that the fault makes worse", {}, reading(2), reading(6), "caught"],
  ["a control that fails as badly", {}, reading(2), reading(2), "bad-control"],
  ["a control with wrong answers", SPOILING, reading(0.5, 1), reading(0.1, 9), "bad-control"],
  ["a slowdown that breaks answers", {}, reading(0.5), reading(3, 1), "wrong-reason"],
  ["a speed-up with wrong answers", SPOILING, reading(2), reading(0.1, 9), "caught"],
  ["wrong answers that no check saw", SPOILING, reading(0.5), reading(3), "wrong-reason"],
])("judges a benchmark with %s", (_, fault, control, planted, outcome) => {
  expect(verdictOf(fault, control, planted, true).outcome).toBe(outcome);
});
