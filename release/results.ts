/**
 * What `evaluation-results.md` may hold. Every field is a number, a truth value, a word of a closed list or a version
 * of digits, so no path, id, hash or text of a run can reach the file.
 */
import { Schema } from "effect";
import { type Finding, Validator } from "../schemas/evaluation/evidence.js";
import { Comparison, type GateResult, GateStatus, RunStatus } from "../schemas/evaluation/gate.js";
import { Scale } from "../schemas/evaluation/measurement.js";
import { PipelineName } from "../schemas/evaluation/plan.js";
import { GATES_WITH_PARTS } from "../scoring/gates/catalogue.js";
import type { StoredRun } from "./stored-run.js";

const Count = Schema.NonNegativeInt;
const Version = Schema.String.pipe(Schema.pattern(/^\d{1,4}(\.\d{1,4}){1,2}$/));
const Engine = Schema.Literal("recallgate", "node", "rocksdb", "sqlite");
const Backend = Schema.Literal("archive", "sqlite", "compiler", "outside");

const GateId = Schema.Literal("own", ...GATES_WITH_PARTS.map(({ id }) => id));

const ResultRow = Schema.Struct({
  id: GateId,
  status: GateStatus,
  required: Schema.Boolean,
  backend: Backend,
  scale: Schema.NullOr(Scale),
  value: Schema.NullOr(Schema.Finite),
  comparison: Comparison,
  threshold: Schema.NullOr(Schema.Finite),
  cases: Count,
});

export const Results = Schema.Struct({
  pipeline: PipelineName,
  status: RunStatus,
  /** Whether it comes from release evidence, which is of a clean revision. */
  attested: Schema.Boolean,
  narrowed: Schema.Boolean,
  /** Null for a version that is no number. */
  thresholdVersion: Schema.NullOr(Schema.Int),
  seconds: Count,
  cases: Count,
  errors: Count,
  cores: Count,
  memoryBytes: Count,
  versions: Schema.Array(Schema.Tuple(Engine, Version)),
  corpora: Schema.Array(Schema.Struct({ scale: Scale, documents: Count, windows: Count, bytes: Count })),
  selftest: Schema.NullOr(Schema.Struct({ faults: Count, caught: Count })),
  findings: Schema.Array(Schema.Tuple(Validator, Count)),
  gates: Schema.Array(ResultRow),
});
export type Results = typeof Results.Type;

export interface Judged {
  readonly status: RunStatus;
  readonly gates: ReadonlyArray<GateResult>;
  readonly findings: ReadonlyArray<Finding>;
}

export const resultsOf = ({ plan, report }: StoredRun, { status, gates, findings }: Judged): Results => {
  const { environment, results, selftest } = report;
  const total = (field: "cases" | "errors"): number => results.reduce((sum, result) => sum + result[field], 0);
  return {
    ...{ pipeline: plan.pipeline, status, attested: plan.run.revision !== undefined, narrowed: plan.only.length > 0 },
    thresholdVersion: typeof report.thresholdVersion === "number" ? report.thresholdVersion : null,
    seconds: Math.round(report.stages.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000),
    ...{
      cases: total("cases"),
      errors: total("errors"),
      cores: environment.cores,
      memoryBytes: environment.memoryBytes,
    },
    versions: Engine.literals.flatMap((name) => {
      const version = environment.versions[name];
      return Schema.is(Version)(version) ? [[name, version] as const] : [];
    }),
    corpora: report.corpora.map(({ scale, documents, windows, bytes }) => ({ scale, documents, windows, bytes })),
    selftest: selftest
      ? { faults: selftest.faults.length, caught: selftest.faults.filter(({ outcome }) => outcome === "caught").length }
      : null,
    findings: Validator.literals.flatMap((name) => {
      const count = findings.filter(({ validator }) => validator === name).length;
      return count > 0 ? [[name, count] as const] : [];
    }),
    gates: gates.map(({ id, status, required, backend, scale, value, comparison, threshold, cases }) => ({
      ...{ status, required, scale, value, comparison, threshold, cases },
      // Users name their own gates and backends, and a backend's name may be its command line.
      id: Schema.is(GateId)(id) ? id : "own",
      backend: Schema.is(Backend)(backend) ? backend : "outside",
    })),
  };
};
