/** `report.json`. Outside scripts read it, so fields are added but never renamed. */
import { Schema } from "effect";
import { CorpusSummary, Environment, Measurements, StageRecord, SuiteResult, SuiteSummary } from "./artifact.js";
import { RunComparison } from "./comparison.js";
import { GateResult, RunStatus, Thresholds } from "./gate.js";
import { Fingerprints, PipelineName, Plan, RUN_FORMAT, RunId } from "./plan.js";
import { Selftest } from "./selftest.js";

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

export const Report = Schema.Struct({
  format: Schema.Literal(RUN_FORMAT),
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
  results: Schema.Array(SuiteResult),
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
  environment: Environment,
});
export type Report = typeof Report.Type;

/** What later runs read of a report. */
export const PastRun = Report.pick(
  ...(["runId", "pipeline", "status", "startedAt", "only"] as const),
  ...(["thresholdVersion", "thresholds", "packagedThresholds"] as const),
  ...(["gates", "results", "suites", "corpora"] as const),
);
export type PastRun = typeof PastRun.Type;
