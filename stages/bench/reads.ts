/** Warm searches and recalls, the same BM25 queries on FTS5, and the daemon's memory in ordinary use. */
import { Array as Arrays, Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import { openBackend } from "../../backends/registry.js";
import { times } from "../../corpus-gen/random.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Figure } from "../../scoring/figures.js";
import { findsById, payloadsFor } from "./arm.js";
import type { Benchmark } from "./benchmark.js";
import { residentBytes } from "./footprint.js";
import { exactProbes, type Probe, sampleCorpus, wordProbes } from "./probes.js";
import { innerWindows, type Timing, timeBaseline, timeRecall, timeSearch } from "./queries.js";
import { DIRECT, type Reach } from "./reach.js";
import { ARCHIVE, figureOf, IN_PROCESS, MIB, SQLITE, sampleOf, timed } from "./sampling.js";

type Samples = Effect.Effect<ReadonlyArray<Sample>, Error>;

const LATENCIES = ["exact-search", "bm25-search", "recall"];

export const READ_SUITES: ReadonlyArray<string> = [...LATENCIES, "steady-state"];

/** Without `comparedRounds` it takes only the samples that the gates read, which are the daemon's. */
const FULL = { suites: READ_SUITES, warmUp: 104, queries: 400, comparedRounds: 7 };

const TINY = { suites: READ_SUITES, warmUp: 4, queries: 16, comparedRounds: 2 };

/** FTS5 takes most of a second for one of these at a million windows. A round has every mix, scoped and unscoped. */
const COMPARED = { operation: "bm25-compared", queries: 8 };

const STEADY = { rounds: 10, turns: 20 };

const series = (operation: string, backend: string, timings: ReadonlyArray<Timing>, round = 0): Samples =>
  Effect.forEach(
    timings,
    Effect.map((seen) => sampleOf(operation, backend, { ...seen, round })),
  );

/** Turns of an agent at work: it writes a message and a result, and searches twice. */
const steadyState = (daemon: Archive, probes: ReadonlyArray<readonly [Probe, Probe]>): Samples =>
  Effect.gen(function* () {
    const payloads = yield* payloadsFor(daemon);
    const work = (pair: readonly [Probe, Probe]): Effect.Effect<unknown, Error> =>
      Effect.zipRight(
        daemon.put([payloads.message(), payloads.result(10 * 1024)]),
        Effect.forEach(pair, (probe) => timeSearch(daemon, probe)),
      );
    return yield* Effect.forEach(Arrays.chunksOf(probes, STEADY.turns).slice(0, STEADY.rounds), (turns, round) =>
      Effect.gen(function* () {
        const last = payloads.message();
        const [milliseconds] = yield* timed(Effect.all([Effect.forEach(turns, work), daemon.put([last])]));
        const bytes = yield* residentBytes(daemon);
        const correct = yield* Effect.zipRight(daemon.settle(), findsById(daemon, last));
        return sampleOf("steady-state", ARCHIVE, { round, milliseconds, bytes, correct });
      }),
    );
  });

const speedUp = (metric: string, arm: string): Figure => ({
  ...{ suite: "bm25-search", backend: ARCHIVE, metric, statistic: "p95-ms" },
  of: [COMPARED.operation, SQLITE],
  over: [COMPARED.operation, arm],
});

const FIGURES: ReadonlyArray<Figure> = [
  ...LATENCIES.flatMap((suite) => [ARCHIVE, IN_PROCESS].map((arm) => figureOf(suite, arm, "p95-ms", "p95-ms"))),
  { ...figureOf("bm25-search", SQLITE, "p95-ms", "p95-ms"), of: [COMPARED.operation, SQLITE] },
  speedUp("speed-up", IN_PROCESS),
  speedUp("socket-speed-up", ARCHIVE),
  figureOf("steady-state", ARCHIVE, "rss-mib", "most-bytes", 1 / MIB),
];

export const reads = (reach: Reach = DIRECT, size?: typeof FULL): Benchmark => ({
  name: "bench-reads",
  suites: size?.suites ?? READ_SUITES,
  figures: () => FIGURES,
  sample: ({ corpus, archive: { folder }, sqlite }, progress) =>
    Effect.gen(function* () {
      const { suites, warmUp, queries, comparedRounds } = size ?? (corpus.scale === "tiny" ? TINY : FULL);
      const documents = yield* sampleCorpus(corpus);
      const exact = exactProbes(documents, warmUp + queries);
      const words = wordProbes(documents, warmUp + queries + comparedRounds * COMPARED.queries);
      const compared = Arrays.chunksOf(words.slice(warmUp + queries), COMPARED.queries);
      const baseline = yield* openBackend(SQLITE, sqlite.folder);
      const samples: Array<Sample> = [];
      const keep = Effect.map((taken: ReadonlyArray<Sample>) => samples.push(...taken));
      const take = (suite: string, taking: Samples): Effect.Effect<unknown, Error> =>
        suites.includes(suite) ? keep(taking) : Effect.void;

      /** Other queries than the timed ones warm it up. */
      const timeAll = (arm: string, archive: Archive): Effect.Effect<void, Error> =>
        Effect.gen(function* () {
          const searches = (probes: ReadonlyArray<Probe>): ReadonlyArray<Timing> =>
            probes.map((probe) => timeSearch(archive, probe));
          yield* Effect.all(searches([...exact.slice(0, warmUp), ...words.slice(0, warmUp)]));
          yield* take("exact-search", series("exact-search", arm, searches(exact.slice(warmUp))));
          yield* take("bm25-search", series("bm25-search", arm, searches(words.slice(warmUp, warmUp + queries))));
          const recalling = Effect.flatMap(innerWindows(archive, documents), (windows) => {
            const recalls = windows.map((window) => timeRecall(archive, window));
            return series("recall", arm, times(Math.ceil(queries / (recalls.length || 1)), () => recalls).flat());
          });
          yield* take("recall", recalling);
          for (const [round, probes] of compared.entries()) {
            const asked = probes.map((probe) => timeBaseline(baseline, probe));
            const turns = [series(COMPARED.operation, arm, searches(probes), round)];
            if (arm === IN_PROCESS) turns.push(series(COMPARED.operation, SQLITE, asked, round));
            yield* Effect.forEach(round % 2 === 0 ? turns : turns.toReversed(), (turn) => keep(turn));
          }
        });

      yield* Effect.forEach(words.slice(0, 4), (probe) => timeBaseline(baseline, probe));
      if (comparedRounds > 0)
        yield* Effect.scoped(Effect.flatMap(reach.inProcess(folder), (archive) => timeAll(IN_PROCESS, archive)));
      progress(1, 3);
      const daemon = yield* reach.daemon(folder);
      yield* timeAll(ARCHIVE, daemon);
      progress(2, 3);
      yield* take("steady-state", steadyState(daemon, Arrays.zip(exact, words)));
      return samples;
    }),
});
