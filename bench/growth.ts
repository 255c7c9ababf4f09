/**
 * What grows with the store. It fills one store with five million windows of the generated corpus, and keeps a copy
 * from when it had the first million. Their daemons then take turns at the searches of `bench`. It fails if the larger
 * needs more memory than the gate allows, or over three times as long for keywords.
 *
 * Filling is not timed, and the stores stay in FOLDER, so a second run only measures.
 * Usage: npm run bench:growth -- FOLDER [WINDOWS]
 */

import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { ownDaemon } from "../backends/archive.js";
import { table } from "../cli/table.js";
import { DEFAULT_SEED, generateCorpus, SCALES } from "../corpus-gen/corpus.js";
import { figureText } from "../report/text.js";
import { Document } from "../schemas/document.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import { InputError } from "../schemas/input-error.js";
import { type Figure, measure } from "../scoring/figures.js";
import { putInBatches } from "../stages/harness/ingest.js";
import type { DaemonFailure } from "../stages/harness/stage.js";
import { readThresholds } from "../stages/harness/thresholds.js";
import { figureOf, MIB, SEARCH_SUITES, withScope } from "../stages/perf/gates.js";
import { samplingStep } from "../stages/perf/queries.js";
import { steadyState } from "../stages/perf/reads.js";
import { sampleOf, watchPeak } from "../stages/perf/sampling.js";
import { FULL_READS, hintTurn, searchesOf, searchTurns, timeTurns, workloadOf } from "../stages/perf/searches.js";
import { onDisk, readJson, remove, writeJson } from "../text/files.js";
import { windowsOf } from "../text/windows.js";

const GROWTH = 5;
const MOST_SLOWDOWN = 3;

const Filled = Schema.Struct({
  store: Schema.String,
  windows: Schema.Int,
  /** Of the daemon that filled it. */
  peakBytes: Schema.Number,
  /** The documents that its queries are drawn from. */
  sampled: Schema.Array(Document),
});
type Filled = typeof Filled.Type;

const Stores = Schema.Tuple(Filled, Filled);

const fillBoth = (folder: string, total: number): Effect.Effect<typeof Stores.Type, DaemonFailure> => {
  const corpus = generateCorpus({ windows: total, seed: DEFAULT_SEED })[Symbol.iterator]();
  const sampled: Array<Document> = [];
  const step = samplingStep(total / GROWTH);
  let [documents, windows] = [0, 0];

  function* upTo(limit: number): Generator<Document> {
    while (windows < limit) {
      const { done, value } = corpus.next();
      if (done) return;
      windows += windowsOf(Buffer.from(value.text)).length;
      if (++documents % step === 0) sampled.push(value);
      if (documents % 250_000 === 0) console.error(`${windows} of ${total} windows`);
      yield value;
    }
  }

  const fill = (store: string, limit: number): Effect.Effect<Filled, DaemonFailure> =>
    Effect.gen(function* () {
      const daemon = yield* ownDaemon(store);
      const peak = yield* watchPeak(daemon);
      yield* putInBatches(daemon, Stream.fromIteratorSucceed(upTo(limit), 64), () => undefined);
      yield* daemon.settle();
      const every = samplingStep(sampled.length);
      return { store, windows, peakBytes: yield* peak, sampled: sampled.filter((_, at) => at % every === 0) };
    }).pipe(Effect.scoped);

  return Effect.gen(function* () {
    const [small, large] = [join(folder, `growth-${total}-small`), join(folder, `growth-${total}-large`)];
    yield* Effect.forEach([small, large], remove);
    const first = yield* fill(small, total / GROWTH);
    yield* onDisk(() => cp(small, large, { recursive: true }));
    return [first, yield* fill(large, total)];
  });
};

const KEYWORDS = "bm25-search";
const TIMES = [...SEARCH_SUITES.flatMap((suite) => [suite, withScope("unscoped", suite)]), "hint-preflight"];
const SIZES = ["steady-state", "searching-peak", "filling-peak"];

const decodeWindows = Schema.decodeUnknownSync(Schema.NumberFromString.pipe(Schema.int(), Schema.positive()));

const main = Effect.gen(function* () {
  const [given, count = `${GROWTH * SCALES["1m"]}`] = process.argv.slice(2);
  if (given === undefined) return yield* new InputError({ reason: "name a folder with 10 GiB free for the stores" });
  const [folder, total] = [resolve(given), decodeWindows(count)];
  const note = join(folder, `growth-${total}.json`);
  if (!existsSync(note)) yield* writeJson(note, Stores, yield* fillBoth(folder, total));
  const stores = yield* readJson(note, Stores);

  const arms = yield* Effect.forEach(stores, (filled) =>
    Effect.gen(function* () {
      const daemon = yield* ownDaemon(filled.store);
      const [name, workload] = [`${filled.windows} windows`, workloadOf(filled.sampled, FULL_READS)];
      const turns = [...searchTurns(name, searchesOf(daemon), workload), hintTurn(name, daemon, workload)];
      return { ...filled, name, daemon, workload, turns, peak: yield* watchPeak(daemon) };
    }),
  );
  const samples = [
    ...(yield* timeTurns(
      arms.flatMap(({ turns }) => turns),
      FULL_READS,
    )),
  ];
  for (const { name, daemon, workload, peak, peakBytes } of arms) {
    samples.push(
      ...(yield* steadyState(daemon, workload)).map((sample) => ({ ...sample, backend: name })),
      sampleOf("searching-peak", name, { bytes: yield* peak }),
      sampleOf("filling-peak", name, { bytes: peakBytes }),
    );
  }

  const [small = "", large = ""] = arms.map(({ name }) => name);
  const figure = (operation: string, arm: string, over?: string): Measurement | undefined => {
    const own: Figure = SIZES.includes(operation)
      ? figureOf(operation, arm, "rss-mib", "most-bytes", over ? 1 : 1 / MIB)
      : figureOf(operation, arm, "p95-ms", "p95-ms");
    const measured = measure({ ...own, pooled: true, ...(over && { over: [operation, over] }) }, samples, null);
    return measured && SIZES.includes(operation) ? { ...measured, interval: undefined } : measured;
  };
  const rows = [...TIMES, ...SIZES].map((operation) => [
    `${operation}, ${SIZES.includes(operation) ? "MiB" : "p95 ms"}`,
    ...[figure(operation, small), figure(operation, large), figure(operation, large, small)].map(figureText),
  ]);
  console.log(table(["figure (95% interval)", small, large, "ratio"], rows));

  const isWithin = (found: Measurement | undefined, limit = 0): boolean => found?.errors === 0 && found.value <= limit;
  const { gates } = yield* readThresholds();
  const isSmall = SIZES.every((operation) => isWithin(figure(operation, large), gates["perf.steady-rss"]));
  process.exitCode = isSmall && isWithin(figure(KEYWORDS, large, small), MOST_SLOWDOWN) ? 0 : 1;
});

await Effect.runPromise(Effect.scoped(main));
