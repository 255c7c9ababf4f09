/** What the selftest found: for each planted fault, whether its gate turned red, and for the right reason. */
import { Schema } from "effect";
import { GateResult, Thresholds } from "./gate.js";

export const SELFTEST_FORMAT = 1;

/** docs/selftest.md defines each. */
export const FaultOutcome = Schema.Literal("caught", "missed", "wrong-reason", "bad-control", "broken", "no-fault");
export type FaultOutcome = typeof FaultOutcome.Type;

export const FaultResult = Schema.Struct({
  gate: Schema.String,
  /** What the faulty backend does. Null for a gate that has no fault. */
  fault: Schema.NullOr(Schema.String),
  outcome: FaultOutcome,
  /** Why it was not caught. */
  reason: Schema.NullOr(Schema.String),
  /** The gate's decision on the same cases without the fault, and with it. Null where the trial did not end. */
  control: Schema.NullOr(GateResult),
  planted: Schema.NullOr(GateResult),
});
export type FaultResult = typeof FaultResult.Type;

export const Selftest = Schema.Struct({
  format: Schema.Literal(SELFTEST_FORMAT),
  /** `pass`: every chosen gate has a fault, and every fault was caught. */
  status: Schema.Literal("pass", "fail"),
  thresholdVersion: Thresholds.fields.version,
  faults: Schema.Array(FaultResult),
});
export type Selftest = typeof Selftest.Type;
