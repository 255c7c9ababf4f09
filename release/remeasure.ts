/**
 * Computes every benchmark's figures again from its raw samples, and checks the artifacts and the report against them.
 * The counts of the reclaim benchmark must also match the fixture that was loaded, or the disk that it freed would say
 * nothing.
 */
import { join } from "node:path";
import { Effect, Either, Schema, Stream } from "effect";
import { type AnalysisError, attempt, connect, exactGlob } from "../analysis/duckdb.js";
import { ARCHIVE, TUNED } from "../backends/registry.js";
import { frozenDataset, tinyDataset } from "../datasets/dataset.js";
import { CorpusFile, LoadedStore, type Measurement, Measurements, type Scale } from "../schemas/evaluation/artifact.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import type { Sample } from "../schemas/evaluation/records.js";
import type { InputError } from "../schemas/input-error.js";
import { measure } from "../scoring/figures.js";
import { agree } from "../scoring/gates.js";
import { sum } from "../scoring/statistics.js";
import { BENCHMARKS } from "../stages/evaluations.js";
import type { ScaleStores } from "../stages/harness/benchmark.js";
import { HISTORY_STAGE, SEARCH_FIGURES, SQLITE } from "../stages/perf/gates.js";
import { nameOf } from "./rescore.js";
import { decodeOrFlag, type Flag, REPORT, resultOf, type StoredRun } from "./stored-run.js";

const UNITS = ["documents", "bytes"] as const;
type Amount = Readonly<Record<(typeof UNITS)[number], number>>;

/** Sessions are forgotten whole, so the share is only nearly a half. */
const HALF = { least: 0.45, most: 0.55 };

/** What was planted already superseded or expired. Only the structural suite has such documents. */
const plantedDead = ({ run, startedAt: now }: Plan): Effect.Effect<Amount, InputError> =>
  Effect.gen(function* () {
    const { lines } = yield* (run.tiny ? tinyDataset : frozenDataset)("structural-history");
    const documents = [...(yield* Stream.runCollect(lines))].filter((line) => line.type === "document");
    const superseded = new Set(documents.map(({ supersedes }) => supersedes));
    const dead = documents.filter(({ id, expiresAt }) => superseded.has(id) || (expiresAt ?? now) < now);
    return { documents: dead.length, bytes: sum(dead.map(({ text }) => Buffer.byteLength(text))) };
  });

const checkRetention = (
  { plan }: StoredRun,
  { corpus, archive, sqlite }: ScaleStores,
  samples: ReadonlyArray<Sample>,
  flag: (message: string) => void,
): Effect.Effect<void, InputError> =>
  Effect.map(plantedDead(plan), (dead) => {
    const fixture = {
      documents: corpus.documents + sum(plan.frozenSuites.map(({ documents }) => documents)),
      bytes: sqlite.textBytes,
    };
    const loaded = { documents: archive.documents, bytes: archive.textBytes };
    const sampled = (name: string): Sample | undefined => samples.find(({ operation }) => operation === name);
    for (const unit of UNITS) {
      const [before, forgotten, kept] = ["text-before", "text-forgotten", "text-kept"].map(
        (name) => sampled(name)?.[unit],
      );
      const live = fixture[unit] - dead[unit];
      if (loaded[unit] !== fixture[unit])
        flag(`${loaded[unit]} ${unit} were loaded, and the fixture has ${fixture[unit]}`);
      if (before === undefined || forgotten === undefined || kept === undefined) {
        flag(`does not count the ${unit} that were there, forgotten and kept`);
        continue;
      }
      if (before !== live) flag(`the store had ${before} live ${unit}, and the fixture has ${live}`);
      if (forgotten + kept !== before)
        flag(`of ${before} ${unit}, ${forgotten} were forgotten and ${kept} were read back`);
      if (unit === "bytes" && !(forgotten >= HALF.least * before && forgotten <= HALF.most * before))
        flag(`${forgotten} of ${before} bytes were forgotten, which is not half`);
    }
  });

const decodeSamples = Schema.decodeUnknownSync(
  Schema.Array(
    Schema.Struct({
      operation: Schema.String,
      backend: Schema.String,
      round: Schema.Int,
      correct: Schema.Boolean,
      milliseconds: Schema.NonNegative,
      bytes: Schema.Number,
      documents: Schema.optionalWith(Schema.Int, { nullable: true, exact: true }),
    }),
  ),
);

const storedSamples = (path: string): Effect.Effect<ReadonlyArray<Sample>, AnalysisError> =>
  Effect.flatMap(connect({ threads: "1" }), (db) =>
    attempt(`read ${path}`, async () => {
      const sql = "SELECT to_json(sample)::VARCHAR FROM read_parquet($path, hive_partitioning = false) AS sample";
      const rows = (await db.runAndReadAll(sql, { path: exactGlob(path) })).getRows();
      return decodeSamples(rows.map(([json]): unknown => JSON.parse(String(json))));
    }),
  ).pipe(Effect.scoped);

/** The stores of a scale, as the artifacts describe them. */
const storesOf = (run: StoredRun, scale: Scale, flag: Flag): ScaleStores | undefined => {
  const store = (backend: string, at: Scale, stage = "ingest"): LoadedStore | undefined =>
    resultOf(run, { stage, backend, scale: at }, LoadedStore, flag);
  const corpus = resultOf(run, { stage: "generate", scale }, CorpusFile, flag);
  const [archive, sqlite, tuned] = [ARCHIVE, SQLITE, TUNED].map((backend) => store(backend, scale));
  const before = run.plan.scales[run.plan.scales.indexOf(scale) - 1];
  const smaller = before === undefined ? null : store(ARCHIVE, before);
  return corpus && archive && sqlite && smaller !== undefined
    ? { corpus, planted: run.plan.frozenSuites, archive, sqlite, tuned, smaller }
    : undefined;
};

const checkClaims = (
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

export const remeasure = (run: StoredRun, flag: Flag): Effect.Effect<ReadonlyArray<Measurement>, InputError> =>
  Effect.gen(function* () {
    const all: Array<Measurement> = [];
    for (const { stage, key, scale, result, file } of run.artifacts) {
      const benchmark = BENCHMARKS.find(({ name }) => name === stage);
      const stores = benchmark && scale && storesOf(run, scale, flag);
      const defined = stage === HISTORY_STAGE ? SEARCH_FIGURES : stores && benchmark.figures(stores);
      if (!defined) continue;
      const timings = `timings/${key}.parquet`;
      const samples = yield* Effect.either(storedSamples(join(run.folder, timings)));
      if (Either.isLeft(samples)) {
        flag(run.files.includes(timings) ? "malformed-result" : "partial-artifact", timings, samples.left.message);
        continue;
      }
      const figures = defined.flatMap((figure) => measure(figure, samples.right, scale) ?? []);
      const claims = decodeOrFlag(Measurements, result, file, flag);
      if (claims) checkClaims(claims, figures, file, flag);
      if (stores && benchmark.suites.includes("reclaim"))
        yield* checkRetention(run, stores, samples.right, (message) => flag("retention", timings, message));
      all.push(...figures);
    }
    checkClaims(run.report.figures, all, REPORT, flag);
    return all;
  });
