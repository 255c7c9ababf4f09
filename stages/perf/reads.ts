/** Warm searches, hints and recalls on the corpus, against tantivy and FTS5, and the daemon's memory in ordinary use. */

import { Array as Arrays, Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Backend, BackendError } from "../../backends/backend.js";
import { ARCHIVE, openBackend } from "../../backends/registry.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Sampler } from "../harness/benchmark.js";
import { loadedDocuments } from "../harness/ingest.js";
import type { DaemonFailure } from "../harness/stage.js";
import { COMPARED, IN_PROCESS, READ_FIGURES, READ_SUITES, SQLITE, TANTIVY } from "./gates.js";
import { type BenchQuery, sampleCorpus } from "./queries.js";
import { inOrderOf, spansThreshold, takeRounds } from "./rounds.js";
import { DIRECT, residentBytes, type StoreAccess, sampleOf, timed } from "./sampling.js";
import {
  FULL_READS,
  HITS,
  hintTurn,
  type InnerWindow,
  innerWindows,
  type ReadError,
  type ReadSize,
  ROUND_QUERIES,
  recallTurn,
  searchesOf,
  searchTurns,
  TINY_READS,
  type Timing,
  type Turn,
  timeSearch,
  timeTurns,
  type Workload,
  workloadOf,
} from "./searches.js";
import { hasTantivy, openTantivy } from "./tantivy.js";
import { findsById, payloadsFor } from "./writes.js";

type Samples = Effect.Effect<ReadonlyArray<Sample>, DaemonFailure | BackendError>;

/** The baseline gives no text, so it need only find something. */
const timeBaseline = (baseline: Backend, { query, project }: BenchQuery): Effect.Effect<Timing, BackendError> =>
  Effect.map(timed(baseline.search({ query, project, limit: HITS })), ([milliseconds, hits]) => ({
    milliseconds,
    correct: hits.length > 0,
  }));

/** FTS5 takes most of a second for a query at a million windows, so it gets few. */
const COMPARED_ROUNDS = 7;

type ComparedArm = readonly [name: string, time: (probe: BenchQuery) => Effect.Effect<Timing, ReadError>];

/** The last of the workload's keyword queries, a round of each arm in turn. */
const compared = (arms: ReadonlyArray<ComparedArm>, { searches, rounds }: Workload): Samples => {
  const chunks = Arrays.chunksOf(searches["bm25-search"], ROUND_QUERIES).toReversed();
  return takeRounds(Math.min(rounds, COMPARED_ROUNDS), (round) =>
    Effect.all(
      inOrderOf(round, arms).flatMap(([name, time]) =>
        (chunks[round] ?? []).map((probe) =>
          Effect.map(
            Effect.suspend(() => time(probe)),
            (timing) => sampleOf(COMPARED, name, { ...timing, round }),
          ),
        ),
      ),
    ),
  );
};

const STEADY = { rounds: 10, turns: 20 };

/** Turns of an agent at work: it writes a message and a result, and searches twice. */
export const steadyState = (daemon: Archive, { searches, warmUp, rounds }: Workload): Samples =>
  Effect.gen(function* () {
    const probes = Arrays.zip(searches["exact-search"], searches["bm25-search"]).slice(
      0,
      (warmUp + rounds) * ROUND_QUERIES,
    );
    const payloads = yield* payloadsFor(daemon);
    const work = (pair: readonly [BenchQuery, BenchQuery]): Effect.Effect<unknown, ArchiveError> =>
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

/** A part of the benchmark, which takes only the daemon's samples of some suites. */
export interface ReadTrial extends ReadSize {
  readonly suites: ReadonlyArray<string>;
}

export const reads =
  (access: StoreAccess = DIRECT, trial?: ReadTrial): Sampler =>
  ({ corpus, planted, archive: { folder }, sqlite, thresholds }, progress) =>
    Effect.gen(function* () {
      const suites: ReadonlyArray<string> = trial?.suites ?? READ_SUITES;
      const documents = yield* sampleCorpus(corpus);
      const workload = workloadOf(documents, trial ?? (corpus.scale === "tiny" ? TINY_READS : FULL_READS));
      // Finding them takes hundreds of long searches, and a locator serves both arms.
      let windows: ReadonlyArray<InnerWindow> | undefined;
      const turnsOf = (arm: string, archive: Archive): Effect.Effect<ReadonlyArray<Turn>, ArchiveError> =>
        Effect.gen(function* () {
          windows ??= yield* innerWindows(archive, suites.includes("recall") ? documents : []);
          return [...searchTurns(arm, searchesOf(archive), workload), recallTurn(arm, archive, windows)];
        });

      const inProcess = Effect.gen(function* () {
        const [archive, baseline] = yield* Effect.all([access.inProcess(folder), openBackend(SQLITE, sqlite.folder)]);
        const turns = (yield* turnsOf(IN_PROCESS, archive)).filter(({ suite }) => suite !== "message-search");
        const alone = yield* timeTurns(turns, workload);
        yield* Effect.forEach(workload.searches["bm25-search"].slice(0, 4), (probe) => timeBaseline(baseline, probe));
        const arms: ReadonlyArray<ComparedArm> = [
          [IN_PROCESS, (probe) => timeSearch(archive, probe)],
          [SQLITE, (probe) => timeBaseline(baseline, probe)],
        ];
        return [...alone, ...(yield* compared(arms, workload))];
      });
      const samples = trial ? [] : yield* Effect.scoped(inProcess);
      progress(1, 4);

      const tantivy =
        !trial && (yield* hasTantivy)
          ? searchTurns(TANTIVY, yield* openTantivy(`${folder}-tantivy`, loadedDocuments(corpus, planted)), workload)
          : [];
      progress(2, 4);

      const daemon = yield* access.daemon(folder);
      const turns = [...(yield* turnsOf(ARCHIVE, daemon)), hintTurn(ARCHIVE, daemon, workload), ...tantivy];
      const wanted = turns.filter(({ suite }) => suites.includes(suite));
      samples.push(...(yield* timeTurns(wanted, workload, spansThreshold(READ_FIGURES, corpus.scale, thresholds))));
      if (!trial) samples.push(...(yield* compared([[ARCHIVE, (probe) => timeSearch(daemon, probe)]], workload)));
      progress(3, 4);
      return suites.includes("steady-state") ? [...samples, ...(yield* steadyState(daemon, workload))] : samples;
    });
