/**
 * The rows of a run's Parquet tables, case records first. A record holds observations only, and every metric is
 * computed from records. Stored runs stay readable, so a field may be added but never renamed or retyped. No row holds
 * its run id: that is the name of the folder that it lies in.
 */
import { Schema } from "effect";
import { DocumentId, SessionId } from "../document.js";
import { Scale } from "./artifact.js";
import { GateResult } from "./gate.js";
import { Provenance } from "./provenance.js";
import { Gold } from "./suite.js";

export const ObservedHit = Schema.Struct({
  /** Absent where a backend returns text of its own making. */
  documentId: Schema.optional(DocumentId),
  session: Schema.optional(SessionId),
  score: Schema.Number,
  /** The UTF-8 bytes of the document that the hit stands for. Both absent: the whole document. */
  start: Schema.optional(Schema.NonNegativeInt),
  end: Schema.optional(Schema.NonNegativeInt),
  /** The documents that it was made from, and their sessions. */
  sources: Schema.optional(Schema.Array(DocumentId)),
  sessions: Schema.optional(Schema.Array(SessionId)),
  /** What reading it costs. */
  tokens: Schema.optional(Schema.NonNegativeInt),
  /** In a case with answers: whether the hit holds one, and whether its snippet does. */
  holdsAnswer: Schema.optional(Schema.Boolean),
  showsAnswer: Schema.optional(Schema.Boolean),
  /** The first of its ids that was never put into the case's project. */
  unknownId: Schema.optional(Schema.String),
  /** Text of the backend's own making, if the run keeps text. */
  text: Schema.optional(Schema.String),
});
export type ObservedHit = typeof ObservedHit.Type;

/** Every document that a hit names. */
export const idsOf = ({
  documentId,
  sources = [],
}: Pick<ObservedHit, "documentId" | "sources">): ReadonlyArray<DocumentId> =>
  documentId === undefined ? sources : [documentId, ...sources];

/** What format 2 adds to the records of both kinds. */
const Added = {
  /** Of the case's content, with the documents that its labels name. Only the cases of suites and data sets have one. */
  digest: Schema.optional(Schema.String),
  /** Of all the documents that the case can search, leaving out a generated corpus. */
  haystack: Schema.optional(Schema.String),
  /** Without users' words, unless the run keeps text. */
  errorMessage: Schema.optional(Schema.String),
  /** How often the case was asked again after an error. */
  retries: Schema.optional(Schema.NonNegativeInt),
  /** In a rerun, the earlier run that asked the case. */
  keptFrom: Schema.optional(Schema.String),
};

/** What a backend was seen to do on one ranking case. */
export const CaseRecord = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  /** Of the corpus in which the suite was planted. */
  scale: Schema.optional(Schema.NullOr(Scale)),
  caseId: Schema.String,
  tags: Schema.Array(Schema.String),
  expected: Schema.Array(Gold),
  /** Empty where the metrics of sessions do not apply. */
  expectedSessions: Schema.Array(SessionId),
  /** In the order in which the backend delivered them. Empty after an error. */
  observed: Schema.Array(ObservedHit),
  latencyMs: Schema.Number,
  error: Schema.NullOr(Schema.String),
  /** Null unless the run keeps text. */
  query: Schema.NullOr(Schema.String),
  ...Added,
  /** How many answers the case accepts. */
  answers: Schema.optional(Schema.NonNegativeInt),
  forbidden: Schema.optional(Schema.Array(DocumentId)),
  expectsNothing: Schema.optional(Schema.Boolean),
  /** Those beyond the usual ones. Stored with each case, so that a run's records alone give its metrics. */
  extraMetrics: Schema.optional(Schema.Array(Schema.String)),
  /** What the backend reported and a scorer gave, by metric. */
  figures: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Finite })),
});
export type CaseRecord = typeof CaseRecord.Type;

/** A string is a hash, an id or a word of an enumeration. */
const Single = Schema.Union(Schema.Null, Schema.Boolean, Schema.Finite, Schema.String);

export const Fact = Schema.Union(Single, Schema.Array(Single));
export type Fact = typeof Fact.Type;

export const Facts = Schema.Record({ key: Schema.String, value: Fact });
export type Facts = typeof Facts.Type;

/** How one case gets a value. CONTRIBUTING.md defines each. */
export const Measure = Schema.Literal(
  "equal",
  "unequal",
  "within",
  "over",
  "saved",
  "recall",
  "precision",
  "missing",
  "extra",
  "value",
  "latency",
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

/** A case that is no ranking: named facts as expected and as observed, and the rules that score them. */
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
  ...Added,
});
export type CheckRecord = typeof CheckRecord.Type;

/** Null in the table. */
const absent = <S extends Schema.Schema.Any>(schema: S): Schema.optional<Schema.NullOr<S>> =>
  Schema.optional(Schema.NullOr(schema));

const RunRow = Schema.Struct({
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
  /** The commit, the labels and the backends' versions. */
  provenance: Schema.optional(Provenance),
});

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

const GateRow = Schema.Struct({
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
  ...GateResult.pick("reads", "reference").fields,
});

/** One raw sample. Percentiles are left to whoever reads them. */
const TimingRow = Schema.Struct({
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
