/**
 * Faults of speed, memory, disk and recovery. The time is really spent and the memory really held. The real benchmarks
 * run at the smallest size that their gates accept, on a copy of two small stores.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp } from "node:fs/promises";
import { Effect, type Scope, Stream, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { DEFAULT_SEED, GENERATOR_VERSION, generateCorpus } from "../../corpus-gen/corpus.js";
import type { CorpusFile, LoadedStore, Measurement } from "../../schemas/evaluation/artifact.js";
import { packagePath } from "../../schemas/package.js";
import { onDisk, writeJsonLines } from "../../text/files.js";
import { type Benchmark, benchStage } from "../harness/benchmark.js";
import { type Aim, defineRig, everyNth, type Plant, type Rig, type RigDefinition } from "../harness/faults.js";
import { ingest } from "../harness/ingest.js";
import { reclaim } from "./disk.js";
import { burst, HARD_DOCUMENTS, worstPlans } from "./indexing.js";
import { READ_SUITES, reads } from "./reads.js";
import { ARCHIVE, DIRECT, IN_PROCESS, MIB, type Reach, SQLITE } from "./sampling.js";
import { WORKLOADS, writes } from "./writes.js";

/** It ends by itself after this long without a call, should this process be killed. */
const IDLE_MS = 60_000;

/** Succeeds once it listens, so that a client finds it and starts no other. The client's scope stops it. */
export const startWithBallast = (store: string, mib: number): Effect.Effect<void, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const preload = `import { isMainThread } from "node:worker_threads";
      if (isMainThread) globalThis.ballast = Buffer.alloc(${Math.ceil(mib * MIB)}, 1);`;
    const argv = ["--import", `data:text/javascript,${encodeURIComponent(preload)}`, packagePath("dist", "daemon.js")];
    const child = yield* Effect.acquireRelease(
      Effect.sync(() =>
        spawn(process.execPath, [...argv, store, String(IDLE_MS)], { stdio: ["ignore", "pipe", "ignore"] }),
      ),
      (started) => Effect.sync(() => started.kill()),
    );
    yield* onDisk(() => Promise.race([once(child.stdout, "data"), once(child, "exit")]));
  });

/** By each client in each round. */
const WRITES: Readonly<Record<string, number>> = {
  "append-1": 150,
  "append-8": 20,
  "ingest-10kib": 20,
  "ingest-1mib": 5,
};

const benchmarksOf = (reach: Reach, suites: ReadonlyArray<string>): ReadonlyArray<Benchmark> => [
  reclaim(reach),
  reads(reach, {
    suites: READ_SUITES.filter((suite) => suites.includes(suite)),
    warmUp: 4,
    queries: 40,
    comparedRounds: 0,
  }),
  ...WORKLOADS.map((workload) =>
    writes(reach, [{ ...workload, writes: WRITES[workload.suite] ?? workload.writes }], { overSocket: false }),
  ),
  burst(reach, { bursts: 1, results: 3 }),
  worstPlans(reach, Struct.pick(HARD_DOCUMENTS, "thousands-of-windows")),
];

const WINDOWS = 2000;

/** It goes by the name of the smallest scale. */
const smallCorpus = (path: string): Effect.Effect<CorpusFile, Error> => {
  const recipe = { windows: WINDOWS, seed: DEFAULT_SEED };
  const documents = [...generateCorpus(recipe)];
  return Effect.map(writeJsonLines(path, Stream.fromIterable(documents)), (written) => ({
    ...{ ...recipe, ...written, path, documents: documents.length },
    scale: "10k",
    generatorVersion: GENERATOR_VERSION,
  }));
};

export const openBenchTrial: RigDefinition<Reach>["open"] = (shared) =>
  Effect.gen(function* () {
    const corpus = yield* smallCorpus(workPath(shared.run, "corpus.jsonl"));
    const load = (backend: string): Effect.Effect<LoadedStore, Error> =>
      Effect.scoped(ingest.run({ backend, corpus, suites: [] }, { ...shared, key: backend }));
    const loaded = yield* Effect.all([load(ARCHIVE), load(SQLITE)], { concurrency: "unbounded" });

    return (wrap, suites, context) =>
      Effect.gen(function* () {
        const copy = (store: LoadedStore): Effect.Effect<LoadedStore, Error> => {
          const folder = workPath(context.run, store.backend);
          return Effect.as(
            onDisk(() => cp(store.folder, folder, { recursive: true })),
            { ...store, folder },
          );
        };
        const bed = { corpus, archive: yield* copy(loaded[0]), sqlite: yield* copy(loaded[1]), smaller: null };
        const wanted = benchmarksOf(wrap(DIRECT), suites).filter((one) =>
          one.suites.some((suite) => suites.includes(suite)),
        );
        const measured = yield* Effect.forEach(wanted, (one, at) =>
          benchStage(one).run(bed, { ...context, key: `${one.name}-${at}` }),
        );
        return { measurements: measured.flat() };
      });
  });

/** How many times the allowed time, or the control's if that is longer, a stall lasts. Noise must not hide it. */
const EXCESS = 3;
/** Twice the share that a p95 overlooks. */
const STALLED = 10;

const through =
  (way: keyof Reach, plant: Plant<Archive>): Plant<Reach> =>
  (reach, aim) => ({
    [way]: (store: string) => Effect.map(reach[way](store), (archive) => ({ ...archive, ...plant(archive, aim) })),
  });

const stalling = <Given extends ReadonlyArray<unknown>, A, E>(
  call: (...given: Given) => Effect.Effect<A, E>,
  milliseconds: number,
  nth: number,
): ((...given: Given) => Effect.Effect<A, E>) => {
  const isDue = everyNth(nth);
  return (...given) => (isDue() ? Effect.delay(call(...given), Math.ceil(EXCESS * milliseconds)) : call(...given));
};

const figure = (control: ReadonlyArray<Measurement>, suite: string, backend: string): number =>
  control.find((one) => one.suite === suite && one.backend === backend)?.value ?? 0;

const slowAppends = (suite: string): Plant<Reach> =>
  through("inProcess", ({ put }, { threshold, control }) => {
    const longest = Math.max(threshold * figure(control, suite, SQLITE), figure(control, suite, IN_PROCESS));
    return { put: stalling(put, longest, STALLED) };
  });

const slowIngest = (suite: string, bytes: number): Plant<Reach> =>
  through("inProcess", ({ put }, { threshold, control }) => {
    const mibPerSecond = Math.min(threshold * figure(control, suite, SQLITE), figure(control, suite, IN_PROCESS));
    return { put: stalling(put, mibPerSecond > 0 ? (1000 * bytes) / MIB / mibPerSecond : 0, 1) };
  });

const longestRead = (suite: string, { threshold, control }: Aim): number =>
  Math.max(threshold, figure(control, suite, "archive"));

const slowSearches = (suite: string): Plant<Reach> =>
  through("daemon", ({ search }, aim) => ({ search: stalling(search, longestRead(suite, aim), STALLED) }));

const holdingMemory: Plant<Reach> = ({ daemon }, { threshold }) => ({
  daemon: (store) => Effect.zipRight(startWithBallast(store, threshold), daemon(store)),
});

export const PERF_RIG: Rig = defineRig<Reach>({
  name: "benchmarks",
  measured: true,
  waives: ["scale"],
  open: openBenchTrial,
  faults: [
    { gate: "perf.append-1", does: "Stalls one append in ten", plant: slowAppends("append-1") },
    { gate: "perf.append-8", does: "Stalls one append in ten", plant: slowAppends("append-8") },
    { gate: "perf.ingest-1mib", does: "Stalls every write", plant: slowIngest("ingest-1mib", MIB) },
    { gate: "perf.ingest-10kib", does: "Stalls every write", plant: slowIngest("ingest-10kib", 10 * 1024) },
    { gate: "perf.exact-p95", does: "Stalls one search in ten", plant: slowSearches("exact-search") },
    { gate: "perf.bm25-p95", does: "Stalls one search in ten", plant: slowSearches("bm25-search") },
    {
      gate: "perf.bm25-p95",
      does: "Is fast because it searches an empty index",
      spoilsAnswers: true,
      plant: ({ daemon }) => ({ daemon: (store) => daemon(`${store}-empty`) }),
    },
    {
      gate: "perf.recall-p95",
      does: "Stalls one recall in ten",
      plant: through("daemon", ({ recall }, aim) => ({
        recall: stalling(recall, longestRead("recall", aim), STALLED),
      })),
    },
    { gate: "perf.steady-rss", does: "Holds as much extra memory as the gate allows in all", plant: holdingMemory },
    { gate: "perf.worst-plan-rss", does: "Holds as much extra memory as the gate allows in all", plant: holdingMemory },
    {
      gate: "perf.backlog-drains",
      does: "Makes each write wait for the index",
      spoilsAnswers: true,
      plant: through("daemon", ({ put, settle }) => ({ put: (documents) => Effect.tap(put(documents), settle) })),
    },
    {
      gate: "perf.reclaim",
      does: "Compacts nothing after forgetting, and claims to have freed half the disk",
      plant: through("daemon", ({ compact }) => {
        const isSecond = everyNth(2);
        return { compact: () => (isSecond() ? Effect.succeed({ diskBytesBefore: 2, diskBytesAfter: 1 }) : compact()) };
      }),
    },
  ],
});
