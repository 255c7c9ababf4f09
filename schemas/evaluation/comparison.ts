/** Two runs, case by case: what `compare` prints, and what a report says of the last passing run. */
import { Schema } from "effect";
import { GateResult } from "./gate.js";
import { Scale } from "./measurement.js";

const Place = { suite: Schema.String, backend: Schema.String, scale: Schema.NullOr(Scale) };

const Change = { metric: Schema.String, before: Schema.Number, after: Schema.Number };

export const MetricChange = Schema.Struct({
  ...Place,
  ...Change,
  /** After less before. */
  difference: Schema.Number,
  /** Of the difference, at 95%. Null for a maximum, and below six cases. */
  interval: Schema.NullOr(Schema.Tuple(Schema.Number, Schema.Number)),
  /** Of the two-sided randomisation test. Null for a maximum. */
  p: Schema.NullOr(Schema.Number),
  /** `worse` and `better` need p below 0.05. A time or a size has only `changed`. */
  verdict: Schema.Literal("worse", "better", "changed", "same"),
  cases: Schema.NonNegativeInt,
  worse: Schema.NonNegativeInt,
  better: Schema.NonNegativeInt,
});
export type MetricChange = typeof MetricChange.Type;

export const CaseChange = Schema.Struct({
  ...Place,
  caseId: Schema.String,
  /** Every metric that changed. The first stands for the case. */
  metrics: Schema.NonEmptyArray(Schema.Struct(Change)),
});
export type CaseChange = typeof CaseChange.Type;

const Decision = GateResult.pick("status", "value", "threshold");

export const GateChange = Schema.Struct({
  ...GateResult.pick("id", "backend", "scale").fields,
  before: Decision,
  after: Decision,
});
export type GateChange = typeof GateChange.Type;

export const RunComparison = Schema.Struct({
  before: Schema.String,
  after: Schema.String,
  seed: Schema.Int,
  /** A case is worse if any of its metrics is, and better if one is and none is worse. */
  cases: Schema.Struct({ paired: Schema.NonNegativeInt, worse: Schema.NonNegativeInt, better: Schema.NonNegativeInt }),
  metrics: Schema.Array(MetricChange),
  /** The largest changes first, up to a limit. */
  worse: Schema.Array(CaseChange),
  better: Schema.Array(CaseChange),
  /** Those whose status changed. */
  gates: Schema.Array(GateChange),
  /** What was not compared, and why. */
  notes: Schema.Array(Schema.String),
});
export type RunComparison = typeof RunComparison.Type;
