/** What stages produce and pass to each other: paths, hashes, counts and measurements, never bulk data. */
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

/** What stages hand to gates: one metric of one suite, for one backend at one scale. */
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

export const ARTIFACT_FORMAT = 1;

export const Environment = Schema.Struct({
  os: Schema.String,
  cpu: Schema.String,
  cores: Schema.Int,
  memoryBytes: Schema.Number,
  /** Of the output folder, which holds the stores. */
  filesystem: Schema.String,
  /** By name: `node`, `recallgate`, `rocksdb`, `sqlite` and so on. */
  versions: Schema.Record({ key: Schema.String, value: Schema.String }),
});
export type Environment = typeof Environment.Type;

export const StageRecord = Schema.Struct({
  stage: Schema.String,
  /** Tells this execution from the stage's others in the run. */
  key: Schema.String,
  backend: Schema.NullOr(Schema.String),
  scale: Schema.NullOr(Scale),
  /** Unix milliseconds. */
  startedAt: Schema.Number,
  milliseconds: Schema.Number,
  /** The worker that did it, in a run on a cluster. */
  runner: Schema.optional(Schema.String),
});
export type StageRecord = typeof StageRecord.Type;

/** The file that every execution of a stage leaves under `artifacts/`. */
export const Artifact = Schema.Struct({
  format: Schema.Literal(ARTIFACT_FORMAT),
  ...StageRecord.fields,
  /** The run that made it and, in a release candidate's run, the commit under test. */
  runId: Schema.optional(Schema.String),
  revision: Schema.optional(Schema.String),
  environment: Environment,
  result: Schema.Unknown,
});
export type Artifact = typeof Artifact.Type;

export const CorpusSummary = Schema.Struct({
  documents: Schema.NonNegativeInt,
  windows: Schema.NonNegativeInt,
  /** The size and the SHA-256 of the file. */
  bytes: Schema.NonNegativeInt,
  fingerprint: Schema.String,
  scale: Scale,
  seed: Schema.Int,
  generatorVersion: Schema.Int,
});
export type CorpusSummary = typeof CorpusSummary.Type;

export const CorpusFile = Schema.Struct({ path: Schema.String, ...CorpusSummary.fields });
export type CorpusFile = typeof CorpusFile.Type;

export const Sampling = Schema.Struct({ size: Schema.NonNegativeInt, seed: Schema.Int });
export type Sampling = typeof Sampling.Type;

export const SuiteSummary = Schema.Struct({
  /** Unique in its run. */
  name: Schema.String,
  /** The SHA-256 of the suite's lines, however their file was saved. */
  fingerprint: Schema.String,
  documents: Schema.NonNegativeInt,
  cases: Schema.NonNegativeInt,
  /** How many of a data set's questions could not become cases, by reason. */
  leftOut: Schema.Record({ key: Schema.String, value: Schema.NonNegativeInt }),
  /** Set where the run asks only a sample of the data set's cases. */
  sample: Schema.optional(Sampling),
  /** What looks like a mistake in the data set, but does not keep it from running. */
  warnings: Schema.optional(Schema.Array(Schema.String)),
});
export type SuiteSummary = typeof SuiteSummary.Type;

export const SuiteFile = Schema.Struct({ path: Schema.String, ...SuiteSummary.fields });
export type SuiteFile = typeof SuiteFile.Type;

export const Store = Schema.Struct({
  folder: Schema.String,
  backend: Schema.String,
  scale: Schema.NullOr(Scale),
  documents: Schema.NonNegativeInt,
});
export type Store = typeof Store.Type;

export const LoadedStore = Schema.Struct({
  ...Store.fields,
  /** Of the corpus and the suites planted in it; 0 without a corpus. */
  windows: Schema.NonNegativeInt,
  textBytes: Schema.NonNegativeInt,
  /** The time that each of some equal shares of the documents took. The last one ends when all are searchable. */
  sliceMs: Schema.Array(Schema.Number),
  /** What the backend keeps in its folder, once it is closed. Runs in format 1 lack it. */
  diskBytes: Schema.optional(Schema.NonNegativeInt),
});
export type LoadedStore = typeof LoadedStore.Type;

/** The cases that erred in one way. */
export const Failure = Schema.Struct({
  /** Its kind, such as `timeout`. */
  error: Schema.String,
  /** That of the first case. */
  message: Schema.NullOr(Schema.String),
  caseId: Schema.String,
  cases: Schema.NonNegativeInt,
});
export type Failure = typeof Failure.Type;

export const SuiteResult = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  scale: Schema.NullOr(Scale),
  cases: Schema.NonNegativeInt,
  errors: Schema.NonNegativeInt,
  metrics: Schema.Record({ key: Schema.String, value: Schema.Number }),
  /** The most frequent, first. Like the fields after it, it is absent where there are none. */
  failures: Schema.optional(Schema.Array(Failure)),
  /** The cases with a hit that names a document which was never put, and a few such ids. */
  unknownIds: Schema.optional(Schema.Struct({ cases: Schema.NonNegativeInt, examples: Schema.Array(Schema.String) })),
  retries: Schema.optional(Schema.NonNegativeInt),
  /** In a rerun, the cases that were not asked again. */
  kept: Schema.optional(Schema.NonNegativeInt),
});
export type SuiteResult = typeof SuiteResult.Type;

/** A result together with the case records from which it can be computed again. */
export const RecordedResult = Schema.Struct({
  /** The Parquet file of case records. */
  records: Schema.String,
  ...SuiteResult.fields,
});
export type RecordedResult = typeof RecordedResult.Type;

export const Measurements = Schema.Array(Measurement);
