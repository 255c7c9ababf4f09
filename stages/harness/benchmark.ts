/** Runs a benchmark as a stage: its samples go to `timings`, and its figures go on only if DuckDB finds the same. */

import { Effect, Schema, type Scope, Stream } from "effect";
import type { AnalysisError } from "../../analysis/duckdb.js";
import { tablePath } from "../../analysis/layout.js";
import { recomputeFigures } from "../../analysis/recompute.js";
import { writeTable } from "../../analysis/tables.js";
import type { BackendError } from "../../backends/backend.js";
import {
  CorpusFile,
  LoadedStore,
  type Measurement,
  Measurements,
  type Scale,
  SuiteFile,
} from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { type Figure, measure } from "../../scoring/figures.js";
import { agree } from "../../scoring/gates.js";
import {
  type DaemonFailure,
  defineStage,
  type OnProgress,
  ScoreMismatchError,
  type Stage,
  type StageContext,
  type StageFailure,
} from "./stage.js";

/** The stores of one scale, as the ingest stage left them. */
export const ScaleStores = Schema.Struct({
  corpus: CorpusFile,
  /** The suites whose documents were loaded after it. */
  planted: Schema.Array(SuiteFile),
  archive: LoadedStore,
  sqlite: LoadedStore,
  /** A SQLite that stores its text once, which the archive's size is held against. */
  tuned: Schema.optional(LoadedStore),
  /** The archive of the run's scale before this one. */
  smaller: Schema.NullOr(LoadedStore),
  /** By the id of each gate that the run decides. A figure that is close to its threshold gets more rounds. */
  thresholds: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Number })),
});
export type ScaleStores = typeof ScaleStores.Type;

export type Sampler = (
  stores: ScaleStores,
  progress: OnProgress,
) => Effect.Effect<ReadonlyArray<Sample>, DaemonFailure | BackendError, Scope.Scope>;

export interface Benchmark {
  readonly name: string;
  readonly figures: (stores: ScaleStores) => ReadonlyArray<Figure>;
  /** The suites that gates may read. It runs if one of them is wanted; with none, whenever another benchmark does. */
  readonly suites: ReadonlyArray<string>;
  readonly sample: Sampler;
}

/** `stored` is the Parquet file of the samples. */
export const confirmFigures = (
  figures: ReadonlyArray<Figure>,
  samples: ReadonlyArray<Sample>,
  scale: Scale | null,
  stored: string,
): Effect.Effect<ReadonlyArray<Measurement>, AnalysisError | ScoreMismatchError> =>
  Effect.gen(function* () {
    const recomputed = yield* recomputeFigures(figures, stored);
    const measured = figures.map((figure) => measure(figure, samples, scale));
    for (const [at, { metric, suite, backend }] of figures.entries()) {
      const [first, second] = [measured[at]?.value, recomputed[at]];
      if (agree(first, second)) continue;
      const what = `${metric} of ${suite} on ${backend}`;
      return yield* new ScoreMismatchError({
        message: `${what} was ${first ?? "absent"}, but ${stored} gives ${second ?? "none"}`,
      });
    }
    return measured.filter((measurement) => measurement !== undefined);
  });

/** Stores a stage's samples, and the figures that they give. */
export const recordSamples = (
  stage: string,
  scale: Scale | null,
  figures: ReadonlyArray<Figure>,
  samples: ReadonlyArray<Sample>,
  { run, key }: StageContext,
): Effect.Effect<ReadonlyArray<Measurement>, StageFailure> =>
  Effect.gen(function* () {
    const stored = tablePath(run, "timings", key);
    yield* writeTable("timings", Stream.fromIterable(samples.map((one) => ({ ...one, stage, scale }))), stored);
    const measurements = yield* confirmFigures(figures, samples, scale, stored);
    yield* writeTable("metrics", Stream.fromIterable(measurements), tablePath(run, "metrics", key));
    return measurements;
  });

export const benchStage = ({
  name,
  figures,
  sample,
}: Benchmark): Stage<ScaleStores, typeof ScaleStores.Encoded, typeof Measurements.Type, typeof Measurements.Encoded> =>
  defineStage({
    name,
    input: ScaleStores,
    result: Measurements,
    subject: ({ corpus }) => ({ scale: corpus.scale }),
    run: (stores, context) =>
      Effect.flatMap(Effect.scoped(sample(stores, context.progress)), (samples) =>
        recordSamples(name, stores.corpus.scale, figures(stores), samples, context),
      ),
  });
