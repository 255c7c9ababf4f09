/** The thresholds that gates are held to, and the rows in which a report gives their decisions. */
import { Schema } from "effect";
import { Scale } from "./artifact.js";

export const THRESHOLDS_FORMAT = 2;

export const Thresholds = Schema.Struct({
  /** Format 2 only adds `copies`. */
  format: Schema.optionalWith(Schema.Literal(1, THRESHOLDS_FORMAT), { default: () => 1 }),
  /** Changes whenever a value does. */
  version: Schema.Union(Schema.Int, Schema.NonEmptyString),
  gates: Schema.Record({ key: Schema.String, value: Schema.Finite }),
  /** By gate, the fingerprint of the copy of its data set that its floor belongs to. Absent: it holds for any copy. */
  copies: Schema.optionalWith(Schema.Record({ key: Schema.String, value: Schema.String }), { exact: true }),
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
  /** Only the cases with this tag count. */
  tag: Schema.optional(Schema.String),
  kind: Schema.Literal("min", "max", "maxDrop", "maxRise"),
  bound: Schema.Finite,
  /** A drop or a rise counts only where a paired test shows it to be more than chance. */
  significant: Schema.optional(Schema.Boolean),
  required: Schema.Boolean,
});
export type OwnGate = typeof OwnGate.Type;

/** What a drop or a rise was measured from. */
export const GateReference = Schema.Struct({
  runId: Schema.String,
  /** Whether the user named it. */
  pinned: Schema.Boolean,
  /** Its value over the same cases as the row's. */
  value: Schema.Number,
  /** Of the paired test, for a gate that asks for significance. */
  p: Schema.optional(Schema.Number),
});
export type GateReference = typeof GateReference.Type;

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
  /** Why the gate is not measured, why it fails whatever its value, or what it was compared with. */
  reason: Schema.NullOr(Schema.String),
  /** Only a row of an own gate has these. */
  reads: Schema.optional(Schema.Struct({ suite: Schema.String, ...OwnGate.pick("metric", "tag").fields })),
  reference: Schema.optional(GateReference),
});
export type GateResult = typeof GateResult.Type;
