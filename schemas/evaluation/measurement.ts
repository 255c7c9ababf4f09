/** What stages hand to gates: one metric of one suite, for one backend at one scale. */
import { Schema } from "effect";

/** The sizes of the generated corpus that users choose from, and that a release needs. */
export const FULL_SCALES = ["10k", "100k", "1m"] as const;

/** `tiny` is for this project's tests. It shows that the stages work together, and its figures mean nothing. */
export const Scale = Schema.Literal("tiny", ...FULL_SCALES);
export type Scale = typeof Scale.Type;

/** What `--scale` accepts. */
export const offeredScales = (): ReadonlyArray<Scale> =>
  process.env.RECALLGATE_TEST_TINY === "1" ? Scale.literals : FULL_SCALES;

/** A run at the tiny scale alone also cuts down its suites. */
export const isTiny = (scales: ReadonlyArray<Scale>): boolean =>
  scales.length > 0 && scales.every((scale) => scale === "tiny");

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
