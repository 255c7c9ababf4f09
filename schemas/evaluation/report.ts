/**
 * `report.json`, with its comparison of two runs and its selftest, which `compare` and `selftest` also print alone.
 * Outside scripts read all three, so fields are added but never renamed.
 */
import { Schema } from "effect";
import { CorpusSummary, Environment, Measurements, Scale, StageRecord, SuiteResult, SuiteSummary } from "./artifact.js";
import { GateResult, RunStatus, Thresholds } from "./gate.js";
import { Fingerprints, PipelineName, Plan, RunFormat, RunId } from "./plan.js";
import { NO_ORIGIN, Provenance } from "./provenance.js";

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

const Count = Schema.NonNegativeInt;

const listOf = <A, I>(
  item: Schema.Schema<A, I>,
): Schema.optionalWith<Schema.Array$<Schema.Schema<A, I>>, { default: () => [] }> =>
  Schema.optionalWith(Schema.Array(item), { default: (): [] => [] });

export const TagChange = Schema.Struct({ ...MetricChange.fields, tag: Schema.String });
export type TagChange = typeof TagChange.Type;

/** How the cases of one suite, backend and scale stand to those of an earlier run. */
export const ResultPairing = Schema.Struct({
  ...Place,
  /** The same in both runs. */
  paired: Count,
  added: Count,
  removed: Count,
  /** With the same id and other content. */
  changed: Count,
  /** The rest are among the paired. These erred in either run, and so are in no metric but the error rate. */
  erred: Count,
  /** Their own evidence is the same, but the documents around it are not. */
  otherDocuments: Count,
  /** They have no digest, and their suite has changed, so only their ids and labels are known to be the same. */
  byLabels: Count,
});
export type ResultPairing = typeof ResultPairing.Type;

export const ResultErrors = SuiteResult.omit("metrics");
export type ResultErrors = typeof ResultErrors.Type;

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
  pairing: listOf(ResultPairing),
  /** The headline metrics again, for each tag. */
  tags: listOf(TagChange),
  /** The results of either run that have errors. */
  errors: listOf(Schema.Struct({ runId: Schema.String, ...ResultErrors.fields })),
  provenance: Schema.optional(Schema.Struct({ before: Provenance, after: Provenance })),
});
export type RunComparison = typeof RunComparison.Type;

export const SELFTEST_FORMAT = 1;

/** docs/gate/selftest.md defines each. */
const FaultOutcome = Schema.Literal("caught", "missed", "wrong-reason", "bad-control", "broken", "no-fault", "skipped");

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
  /** `pass`: every chosen gate has a fault, and every fault that this machine can try was caught. */
  status: Schema.Literal("pass", "fail"),
  thresholdVersion: Thresholds.fields.version,
  faults: Schema.Array(FaultResult),
});
export type Selftest = typeof Selftest.Type;

/** A threshold that is easier to meet than it was. */
export const Lowered = Schema.Struct({
  id: Schema.String,
  from: Schema.Number,
  to: Schema.Number,
  fromVersion: Thresholds.fields.version,
  /** The run that had the stricter value. Null: the packaged thresholds have it. */
  fromRun: Schema.NullOr(RunId),
});
export type Lowered = typeof Lowered.Type;

export const TagResult = Schema.Struct({
  ...SuiteResult.pick("suite", "backend", "scale", "cases", "errors", "metrics").fields,
  tag: Schema.String,
});
export type TagResult = typeof TagResult.Type;

export const CaseBehind = Schema.Struct({
  ...Place,
  caseId: Schema.String,
  tags: Schema.Array(Schema.String),
  /** In the gate's reference run, if it has one. */
  before: Schema.NullOr(Schema.Number),
  value: Schema.Number,
  error: Schema.NullOr(Schema.String),
});
export type CaseBehind = typeof CaseBehind.Type;

/** The cases that made one row of a gate fail: how many, and the worst of them. */
export const GateCause = Schema.Struct({
  ...GateResult.pick("id", "backend", "scale").fields,
  metric: Schema.String,
  total: Count,
  cases: Schema.Array(CaseBehind),
});
export type GateCause = typeof GateCause.Type;

export const Report = Schema.Struct({
  format: RunFormat,
  runId: RunId,
  pipeline: PipelineName,
  /** Null for `eval`, which decides no gate. */
  status: Schema.NullOr(RunStatus),
  /** ISO 8601. */
  startedAt: Schema.String,
  finishedAt: Schema.String,
  thresholdVersion: Thresholds.fields.version,
  thresholds: Schema.optionalWith(Thresholds.fields.gates, { default: () => ({}) }),
  /** Whether they are the packaged ones, unchanged. */
  packagedThresholds: Schema.optionalWith(Schema.Boolean, { default: () => false }),
  lowered: Schema.optionalWith(Schema.Array(Lowered), { default: () => [] }),
  /** The prefixes that narrowed the gates. Empty for a run of all of them. */
  only: Schema.Array(Schema.String),
  gates: Schema.Array(GateResult),
  causes: listOf(GateCause),
  results: Schema.Array(SuiteResult),
  tags: listOf(TagResult),
  /** What the benchmarks measured, whether or not a gate reads it. */
  figures: Schema.optionalWith(Measurements, { default: () => [] }),
  /** With the last passing run. Null where there is none, and for `eval`. */
  comparison: Schema.optionalWith(Schema.NullOr(RunComparison), { default: () => null }),
  /** Null where the pipeline runs none. If it fails, so does the run. */
  selftest: Schema.optionalWith(Schema.NullOr(Selftest), { default: () => null }),
  suites: Schema.Array(SuiteSummary),
  outside: Plan.fields.outside,
  corpora: Schema.Array(CorpusSummary),
  stages: Schema.Array(StageRecord),
  fingerprints: Fingerprints,
  provenance: Schema.optionalWith(Provenance, { default: () => ({ ...NO_ORIGIN, backends: {} }) }),
  environment: Environment,
});
export type Report = typeof Report.Type;

/** What later runs read of a report. */
export const PastRun = Report.pick(
  "runId",
  "pipeline",
  "status",
  "startedAt",
  "only",
  "thresholdVersion",
  "thresholds",
  "packagedThresholds",
  "gates",
  "results",
  "suites",
  "corpora",
  "provenance",
);
export type PastRun = typeof PastRun.Type;
