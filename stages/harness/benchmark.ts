/** Runs a benchmark as a stage: its samples go to `timings`, and its figures go on only if DuckDB finds the same. */
import { Effect, Schema, type Scope, Stream } from "effect";
import { tablePath } from "../../analysis/layout.js";
import { recomputeFigures } from "../../analysis/recompute.js";
import { writeTable } from "../../analysis/tables.js";
import type { Measurement, Scale } from "../../schemas/evaluation/artifact.js";
import { CorpusFile, LoadedStore, Measurements } from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { type Figure, measure } from "../../scoring/figures.js";
import { ROUNDING } from "../../scoring/gates.js";
import { defineStage, type OnProgress, type Stage } from "./stage.js";

/** The stores of one scale, as the ingest stage left them. */
export const Bed = Schema.Struct({
  corpus: CorpusFile,
  archive: LoadedStore,
  sqlite: LoadedStore,
  /** The archive of the run's scale before this one. */
  smaller: Schema.NullOr(LoadedStore),
});
export type Bed = typeof Bed.Type;

export interface Benchmark {
  readonly name: string;
  readonly figures: (bed: Bed) => ReadonlyArray<Figure>;
  /** The suites that gates may read. It runs if one of them is wanted; with none, whenever another benchmark does. */
  readonly suites: ReadonlyArray<string>;
  readonly sample: (bed: Bed, progress: OnProgress) => Effect.Effect<ReadonlyArray<Sample>, Error, Scope.Scope>;
}

/** `stored` is the Parquet file of the samples. */
export const confirmFigures = (
  figures: ReadonlyArray<Figure>,
  samples: ReadonlyArray<Sample>,
  scale: Scale,
  stored: string,
): Effect.Effect<ReadonlyArray<Measurement>, Error> =>
  Effect.gen(function* () {
    const recomputed = yield* recomputeFigures(figures, stored);
    const measured = figures.map((figure) => measure(figure, samples, scale));
    for (const [at, { metric, suite, backend }] of figures.entries()) {
      const [first, second] = [measured[at]?.value, recomputed[at]];
      const agree =
        first === undefined || second === undefined
          ? first === second
          : Math.abs(first - second) <= ROUNDING * Math.max(1, Math.abs(first));
      if (agree) continue;
      const what = `${metric} of ${suite} on ${backend}`;
      return yield* Effect.fail(new Error(`${what} was ${first ?? "absent"}, but ${stored} gives ${second ?? "none"}`));
    }
    return measured.filter((measurement) => measurement !== undefined);
  });

export const benchStage = ({
  name,
  figures,
  sample,
}: Benchmark): Stage<Bed, typeof Bed.Encoded, typeof Measurements.Type, typeof Measurements.Encoded> =>
  defineStage({
    name,
    input: Bed,
    result: Measurements,
    subject: ({ corpus }) => ({ scale: corpus.scale }),
    run: (bed, { run, key, progress }) =>
      Effect.gen(function* () {
        const { scale } = bed.corpus;
        const samples = yield* Effect.scoped(sample(bed, progress));
        const stored = tablePath(run, "timings", key);
        const rows = samples.map((one) => ({ ...one, stage: name, scale }));
        yield* writeTable("timings", Stream.fromIterable(rows), stored);
        const measurements = yield* confirmFigures(figures(bed), samples, scale, stored);
        yield* writeTable("metrics", Stream.fromIterable(measurements), tablePath(run, "metrics", key));
        return measurements;
      }),
  });
