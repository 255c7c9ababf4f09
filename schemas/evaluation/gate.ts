/** The thresholds that gates are held to, and the rows in which a report gives their decisions. */
import { Schema } from "effect";
import { Scale } from "./artifact.js";

export const THRESHOLDS_FORMAT = 1;

export const Thresholds = Schema.Struct({
  format: Schema.optionalWith(Schema.Literal(THRESHOLDS_FORMAT), { default: () => THRESHOLDS_FORMAT }),
  /** Changes whenever a value does. */
  version: Schema.Union(Schema.Int, Schema.NonEmptyString),
  gates: Schema.Record({ key: Schema.String, value: Schema.Finite }),
}).annotations({ identifier: "thresholds" });
export type Thresholds = typeof Thresholds.Type;

export const GateStatus = Schema.Literal("pass", "fail", "not-measured");
export type GateStatus = typeof GateStatus.Type;

export const RunStatus = Schema.Literal("pass", "fail", "partial");
export type RunStatus = typeof RunStatus.Type;

export const Comparison = Schema.Literal(">=", "<=");
export type Comparison = typeof Comparison.Type;

/** One bound of a gate that the configuration adds. */
export const OwnGate = Schema.Struct({
  id: Schema.String,
  dataset: Schema.String,
  backend: Schema.String,
  metric: Schema.String,
  kind: Schema.Literal("min", "max", "maxDrop"),
  bound: Schema.Finite,
  required: Schema.Boolean,
});
export type OwnGate = typeof OwnGate.Type;

export const GateResult = Schema.Struct({
  id: Schema.String,
  status: GateStatus,
  required: Schema.Boolean,
  scale: Schema.NullOr(Scale),
  backend: Schema.NullOr(Schema.String),
  value: Schema.NullOr(Schema.Number),
  comparison: Comparison,
  /** What the value was compared with. Null where that depends on a baseline that was not measured. */
  threshold: Schema.NullOr(Schema.Number),
  cases: Schema.NonNegativeInt,
  /** Why the gate is not measured, why it fails whatever its value, or what a `maxDrop` was compared with. */
  reason: Schema.NullOr(Schema.String),
});
export type GateResult = typeof GateResult.Type;
