/** The record of a case that is no ranking: named facts as expected and as observed, and the rules that score them. */
import { Schema } from "effect";
import { Scale } from "./measurement.js";

/** A string is a hash, an id or a word of an enumeration. */
const Single = Schema.Union(Schema.Null, Schema.Boolean, Schema.Finite, Schema.String);

export const Fact = Schema.Union(Single, Schema.Array(Single));
export type Fact = typeof Fact.Type;

export const Facts = Schema.Record({ key: Schema.String, value: Fact });
export type Facts = typeof Facts.Type;

/** How one case gets a value. docs/pipelines.md defines each. */
export const Measure = Schema.Literal(
  ...(["equal", "unequal", "within", "over", "saved"] as const),
  ...(["recall", "precision", "missing", "extra", "value", "latency"] as const),
);
export type Measure = typeof Measure.Type;

export const Total = Schema.Literal("mean", "sum", "max");
export type Total = typeof Total.Type;

export const Rule = Schema.Struct({
  metric: Schema.String,
  total: Total,
  measure: Measure,
  /** Absent for `equal` and `unequal`: every expected fact. */
  fact: Schema.optional(Schema.String),
  /** Only the first k of an observed list count. */
  k: Schema.optional(Schema.Int),
  /** Only cases with this tag count. */
  tag: Schema.optional(Schema.String),
  /** The value of a case that failed, or that did not observe the fact. */
  ifFailed: Schema.Finite,
});
export type Rule = typeof Rule.Type;

export const CheckRecord = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  scale: Schema.optional(Schema.NullOr(Scale)),
  caseId: Schema.String,
  tags: Schema.Array(Schema.String),
  expectedFacts: Facts,
  /** Empty after an error. */
  observedFacts: Facts,
  /** Stored with each case, so that a run's records alone give its metrics. */
  rules: Schema.Array(Rule),
  latencyMs: Schema.Number,
  error: Schema.NullOr(Schema.String),
  /** Null unless the run keeps text. */
  query: Schema.NullOr(Schema.String),
});
export type CheckRecord = typeof CheckRecord.Type;
