/** `report.json`. Outside scripts read it, so fields are added but never renamed. */
import { Schema } from "effect";
import { CorpusSummary, Environment, Measurements, StageRecord, SuiteResult, SuiteSummary } from "./artifact.js";
import { GateResult, RunStatus, Thresholds } from "./gate.js";
import { Fingerprints, PipelineName, RUN_FORMAT, RunId } from "./plan.js";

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
  /** The prefixes that narrowed the gates. Empty for a run of all of them. */
  only: Schema.Array(Schema.String),
  gates: Schema.Array(GateResult),
  results: Schema.Array(SuiteResult),
  /** What the benchmarks measured, whether or not a gate reads it. */
  figures: Schema.optionalWith(Measurements, { default: () => [] }),
  suites: Schema.Array(SuiteSummary),
  corpora: Schema.Array(CorpusSummary),
  stages: Schema.Array(StageRecord),
  fingerprints: Fingerprints,
  environment: Environment,
});
export type Report = typeof Report.Type;

/** What later runs read of a report. */
export const PastRun = Report.pick(
  ...(["runId", "pipeline", "status", "startedAt", "thresholdVersion", "only"] as const),
  ...(["gates", "results", "suites", "corpora"] as const),
);
export type PastRun = typeof PastRun.Type;
