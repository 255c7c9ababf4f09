/** What stages hand to gates: one metric of one suite, for one backend at one scale. */
import { Schema } from "effect";

export const Scale = Schema.Literal("10k", "100k", "1m");
export type Scale = typeof Scale.Type;

export const Measurement = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  /** Null where no generated corpus is involved. */
  scale: Schema.NullOr(Scale),
  metric: Schema.String,
  value: Schema.Finite,
  /** The cases or samples behind the value, failed ones included. */
  cases: Schema.NonNegativeInt,
  errors: Schema.NonNegativeInt,
  /** For a benchmark's ratio: the rounds behind it and, from two on, its 95% bootstrap interval. */
  rounds: Schema.optional(Schema.Int),
  interval: Schema.optional(Schema.Tuple(Schema.Finite, Schema.Finite)),
});
export type Measurement = typeof Measurement.Type;
