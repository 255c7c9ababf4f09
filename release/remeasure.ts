/** Computes every benchmark's figures again from its raw samples, and holds the artifacts and the report to them. */
import { join } from "node:path";
import { Effect, Either, Schema } from "effect";
import { attempt, connect, exactGlob } from "../analysis/duckdb.js";
import { BENCHMARKS } from "../pipelines/benchmarks.js";
import { CorpusFile, LoadedStore, Measurements } from "../schemas/evaluation/artifact.js";
import type { Measurement, Scale } from "../schemas/evaluation/measurement.js";
import type { Sample } from "../schemas/evaluation/tables.js";
import { measure } from "../scoring/figures.js";
import type { Bed } from "../stages/bench/benchmark.js";
import { ARCHIVE, SQLITE } from "../stages/bench/sampling.js";
import { agree, nameOf } from "./rescore.js";
import { checkRetention } from "./retention.js";
import { decodeOrFlag, type Flag, REPORT, resultOf, type StoredRun } from "./stored-run.js";

const decodeSamples = Schema.decodeUnknownSync(
  Schema.Array(
    Schema.Struct({
      ...{ operation: Schema.String, backend: Schema.String, round: Schema.Int, correct: Schema.Boolean },
      ...{ milliseconds: Schema.NonNegative, bytes: Schema.Number },
      documents: Schema.optionalWith(Schema.Int, { nullable: true, exact: true }),
    }),
  ),
);

const storedSamples = (path: string): Effect.Effect<ReadonlyArray<Sample>, Error> =>
  Effect.flatMap(connect({ threads: "1" }), (db) =>
    attempt(`read ${path}`, async () => {
      const sql = "SELECT to_json(sample)::VARCHAR FROM read_parquet($path, hive_partitioning = false) AS sample";
      const rows = (await db.runAndReadAll(sql, { path: exactGlob(path) })).getRows();
      return decodeSamples(rows.map(([json]): unknown => JSON.parse(String(json))));
    }),
  ).pipe(Effect.scoped);

/** The stores of a scale, as the artifacts describe them. */
const bedOf = (run: StoredRun, scale: Scale, flag: Flag): Bed | undefined => {
  const store = (backend: string, at: Scale, stage = "ingest"): LoadedStore | undefined =>
    resultOf(run, { stage, backend, scale: at }, LoadedStore, flag);
  const corpus = resultOf(run, { stage: "generate", scale }, CorpusFile, flag);
  const [archive, sqlite] = [store(ARCHIVE, scale), store(SQLITE, scale)];
  const before = run.plan.scales[run.plan.scales.indexOf(scale) - 1];
  const smaller = before === undefined ? null : store(ARCHIVE, before);
  return corpus && archive && sqlite && smaller !== undefined ? { corpus, archive, sqlite, smaller } : undefined;
};

const holdTo = (
  claims: ReadonlyArray<Measurement>,
  found: ReadonlyArray<Measurement>,
  file: string,
  flag: Flag,
): void => {
  const byName = (figures: ReadonlyArray<Measurement>): Map<string, Measurement> =>
    new Map(figures.map((figure) => [`${figure.metric} of ${nameOf(figure)}`, figure]));
  const [claimed, measured] = [byName(claims), byName(found)];
  for (const name of new Set([...claimed.keys(), ...measured.keys()])) {
    const [claim, figure] = [claimed.get(name), measured.get(name)];
    if (claim && figure && claim.cases !== figure.cases)
      flag("dropped-case", file, `claims ${claim.cases} samples for ${name}, and there are ${figure.cases}`);
    if (!agree(claim?.value, figure?.value))
      flag(
        "score-mismatch",
        file,
        `${name} is ${claim?.value ?? "absent"}, and the samples give ${figure?.value ?? "none"}`,
      );
  }
};

export const remeasure = (run: StoredRun, flag: Flag): Effect.Effect<ReadonlyArray<Measurement>, Error> =>
  Effect.gen(function* () {
    const all: Array<Measurement> = [];
    for (const { stage, key, scale, result, file } of run.artifacts) {
      const benchmark = BENCHMARKS.find(({ name }) => name === stage);
      const bed = benchmark && scale && bedOf(run, scale, flag);
      if (!benchmark || !bed) continue;
      const timings = `timings/${key}.parquet`;
      const samples = yield* Effect.either(storedSamples(join(run.folder, timings)));
      if (Either.isLeft(samples)) {
        flag(run.files.includes(timings) ? "malformed-result" : "partial-artifact", timings, samples.left.message);
        continue;
      }
      const figures = benchmark.figures(bed).flatMap((figure) => measure(figure, samples.right, scale) ?? []);
      const claims = decodeOrFlag(Measurements, result, file, flag);
      if (claims) holdTo(claims, figures, file, flag);
      if (benchmark.suites.includes("reclaim"))
        yield* checkRetention(run, bed, samples.right, (message) => flag("retention", timings, message));
      all.push(...figures);
    }
    holdTo(run.report.figures, all, REPORT, flag);
    return all;
  });
