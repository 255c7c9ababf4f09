/** All that a run was asked to do, fixed before its first stage. */
import { Schema } from "effect";
import { Scale, SuiteFile } from "./artifact.js";
import { CaseSet } from "./case-set.js";
import { OwnGate, Thresholds } from "./gate.js";
import { NamedOrigin } from "./origin.js";
import { OutsideBackend } from "./protocol.js";
import { NO_ORIGIN, RunOrigin } from "./provenance.js";

export const RUN_FORMAT = 2;

/** Format 2 only adds fields, so one schema reads both. */
export const RunFormat = Schema.Literal(1, RUN_FORMAT);

/** One folder name on every platform. */
export const RunId = Schema.String.pipe(
  Schema.pattern(/^[A-Za-z0-9](?:[\w.-]{0,126}[\w-])?$/, {
    message: () =>
      "a run id is up to 128 letters, digits, '.', '_' and '-'; it starts with a letter or a digit and does not end with '.'",
  }),
  Schema.brand("RunId"),
);
export type RunId = typeof RunId.Type;

export const PipelineName = Schema.Literal("quick", "nightly", "release", "eval", "bench");
export type PipelineName = typeof PipelineName.Type;

/** What every stage knows of its run. */
export const Run = Schema.Struct({
  id: RunId,
  /** The absolute path of the output folder. */
  out: Schema.String,
  keepText: Schema.Boolean,
  /** The commit under test, where the run is of a release candidate. */
  revision: Schema.optionalWith(Schema.String, { exact: true }),
  /** Metrics beyond the usual ones, which its gates read or its user asked for. */
  metrics: Schema.optionalWith(Schema.Array(Schema.String), { exact: true }),
  /** Set where the only scale is the tiny one. Stages with many cases then run a few. */
  tiny: Schema.optionalWith(Schema.Literal(true), { exact: true }),
});
export type Run = typeof Run.Type;

/** A data set of the catalogue that is in the cache. */
export const DatasetCopy = Schema.Struct({
  fingerprint: Schema.String,
  /** How much of it the run asks. A sample, or what is left beside a held-out share, is a part. */
  asked: Schema.Literal("whole", "part", "none"),
});
export type DatasetCopy = typeof DatasetCopy.Type;

export const GatePolicy = Schema.Struct({
  thresholds: Thresholds,
  /** The backends under test. */
  subjects: Schema.Array(Schema.String),
  /** Those of them that are outside commands, and whether no built-in system was asked for beside them. */
  outside: Schema.optional(Schema.Struct({ names: Schema.Array(Schema.String), alone: Schema.Boolean })),
  baseline: Schema.String,
  /** Families of gates that are listed but not required. */
  optionalFamilies: Schema.Array(Schema.String),
  /** Whether absolute times count on this machine. */
  requireHostBound: Schema.Boolean,
  /** By name, those of the gates' data sets that are at hand. */
  copies: Schema.optionalWith(Schema.Record({ key: Schema.String, value: DatasetCopy }), { exact: true }),
});
export type GatePolicy = typeof GatePolicy.Type;

/** A hash of each thing that decides the results, by a name that a message can use. */
export const Fingerprints = Schema.Record({ key: Schema.String, value: Schema.String });
export type Fingerprints = typeof Fingerprints.Type;

/** Repository tasks, and the folder that holds their clones. */
export const RepositorySuite = Schema.Struct({ ...SuiteFile.fields, repos: Schema.String });
export type RepositorySuite = typeof RepositorySuite.Type;

/** Stored as `plan.json`. */
export const Plan = Schema.Struct({
  format: RunFormat,
  run: Run,
  pipeline: PipelineName,
  startedAt: Schema.Number,
  fingerprints: Fingerprints,
  scales: Schema.Array(Scale),
  /** Each is planted in the corpus of every scale. */
  frozenSuites: Schema.Array(SuiteFile),
  /** Each gets stores of its own. */
  datasets: Schema.Array(SuiteFile),
  /** The coding history, where it is at hand and searches are timed. */
  timedHistory: Schema.optional(SuiteFile),
  repositorySuites: Schema.optionalWith(Schema.Array(RepositorySuite), { default: () => [] }),
  /** So that the text of a case can be read again. Absent in format 1. */
  origins: Schema.optional(Schema.Array(NamedOrigin)),
  /** From the exposure ledger. Those of retrieval suites are among the data sets too. */
  sets: Schema.optionalWith(Schema.Array(CaseSet), { default: () => [] }),
  /** Of the backends that were asked for, those that search. */
  backends: Schema.Array(Schema.String),
  outside: Schema.optionalWith(Schema.Array(OutsideBackend), { default: () => [] }),
  ownGates: Schema.optionalWith(Schema.Array(OwnGate), { default: () => [] }),
  /** The run that the user chose to compare with. */
  reference: Schema.optional(Run.pick("id", "out")),
  provenance: Schema.optionalWith(RunOrigin, { default: () => NO_ORIGIN }),
  /** The ids of the gates to decide, and the prefixes that chose them. */
  gates: Schema.Array(Schema.String),
  only: Schema.Array(Schema.String),
  policy: GatePolicy,
});
export type Plan = typeof Plan.Type;
