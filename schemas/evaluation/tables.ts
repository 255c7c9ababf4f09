/**
 * The rows of the Parquet tables of a run. Stored runs stay readable, so a field may be added but never renamed or
 * retyped. No row holds its run id: that is the name of the folder that it lies in.
 */
import { Schema } from "effect";
import { CaseRecord } from "./case-record.js";
import { CheckRecord } from "./check-record.js";

/** Null in the table. */
const absent = <S extends Schema.Schema.Any>(schema: S): Schema.optional<Schema.NullOr<S>> =>
  Schema.optional(Schema.NullOr(schema));

export const RunRow = Schema.Struct({
  /** Such as `quick`, `nightly` or `eval`. */
  pipeline: Schema.String,
  status: absent(Schema.String),
  /** Unix milliseconds. */
  startedAt: Schema.Number,
  finishedAt: absent(Schema.Number),
  /** Of recallgate. */
  version: Schema.String,
  /** The machine and the engines' versions; a JSON column. */
  environment: Schema.Object,
});
export type RunRow = typeof RunRow.Type;

export const MetricRow = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  scale: absent(Schema.String),
  metric: Schema.String,
  value: Schema.Number,
  /** How many cases the value is over. */
  cases: Schema.NonNegativeInt,
  /** The 95% bootstrap interval of a benchmark's ratio. */
  interval: absent(Schema.Tuple(Schema.Number, Schema.Number)),
});
export type MetricRow = typeof MetricRow.Type;

export const GateRow = Schema.Struct({
  id: Schema.String,
  status: Schema.Literal("pass", "fail", "not-measured"),
  required: Schema.Boolean,
  scale: absent(Schema.String),
  backend: absent(Schema.String),
  value: absent(Schema.Number),
  threshold: absent(Schema.Number),
  cases: Schema.NonNegativeInt,
  /** `>=` or `<=`. */
  comparison: absent(Schema.String),
  reason: absent(Schema.String),
});
export type GateRow = typeof GateRow.Type;

/** One raw sample. Percentiles are left to whoever reads them. */
export const TimingRow = Schema.Struct({
  stage: Schema.String,
  /** Absent: the stage as a whole. */
  operation: absent(Schema.String),
  backend: absent(Schema.String),
  scale: absent(Schema.String),
  milliseconds: Schema.Number,
  /** The worker that did the stage as a whole, in a run on a cluster. */
  runner: absent(Schema.String),
  /** Only a benchmark's samples have the rest. The two arms of a comparison share the number of a round. */
  round: absent(Schema.Int),
  /** Written, resident or on disk, as the operation has it. */
  bytes: absent(Schema.Number),
  /** How many were stored, forgotten or kept, as the operation has it. */
  documents: absent(Schema.Int),
  /** Whether the answer passed its check. */
  correct: absent(Schema.Boolean),
});
export type TimingRow = typeof TimingRow.Type;

/** A benchmark's row of `timings`, before the stage adds its name and scale. */
export interface Sample {
  readonly operation: string;
  readonly backend: string;
  readonly round: number;
  readonly milliseconds: number;
  readonly bytes: number;
  readonly documents?: number;
  readonly correct: boolean;
}

export const TableRows = {
  runs: RunRow,
  cases: Schema.Union(CaseRecord, CheckRecord),
  metrics: MetricRow,
  gates: GateRow,
  timings: TimingRow,
};
export type TableName = keyof typeof TableRows;
export type TableRow<Table extends TableName> = (typeof TableRows)[Table]["Type"];
