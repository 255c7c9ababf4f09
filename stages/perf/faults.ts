/**
 * Faults of speed, memory, disk and recovery. The time is really spent and the memory really held. The real benchmarks
 * run at the smallest size that their gates accept, on a copy of two small stores.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp } from "node:fs/promises";
import { Effect, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Archive } from "../../api/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { DEFAULT_SEED } from "../../corpus-gen/corpus.js";
import type { CorpusFile, LoadedStore, Measurement } from "../../schemas/evaluation/artifact.js";
import { packagePath } from "../../schemas/package.js";
import type { Figure } from "../../scoring/figures.js";
import { type FileError, onDisk } from "../../text/files.js";
import type { RawClient } from "../archive/scenario.js";
import { type Benchmark, benchStage, type Sampler } from "../harness/benchmark.js";
import {
  type Calibration,
  checkTrial,
  everyNth,
  type FaultGroup,
  type FaultGroupDefinition,
  faultGroup,
  type Plant,
} from "../harness/faults.js";
import { writeCorpus } from "../harness/generate.js";
import { ingest } from "../harness/ingest.js";
import type { StageFailure } from "../harness/stage.js";
import { reclaim } from "./disk.js";
import {
  BURST_FIGURES,
  IN_PROCESS,
  MIB,
  type PerfGateId,
  READ_FIGURES,
  READ_SUITES,
  RECLAIM_FIGURES,
  SOAK_SUITES,
  SQLITE,
  WORST_PLAN_FIGURES,
  WRITE_FIGURES,
} from "./gates.js";
import { burst, worstPlans } from "./indexing.js";
import { reads } from "./reads.js";
import { DIRECT, type StoreAccess } from "./sampling.js";
import { soakChecks } from "./soak.js";
import { WORKLOADS, type Workload, writes } from "./writes.js";

/** It ends by itself after this long without a call, should this process be killed. */
const IDLE_MS = 60_000;

/**
 * Starts the real daemon in a process that holds extra memory, which the daemon knows nothing of. Succeeds once it
 * listens, so that a client finds it and starts no other.
 */
const startWithBallast = (store: string, mib: number): Effect.Effect<void, FileError, Scope.Scope> =>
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
const WRITES: Readonly<Record<Workload["suite"], number>> = {
  "append-1": 150,
  "append-8": 20,
  "ingest-10kib": 20,
  "ingest-1mib": 5,
};

/** Those that measure some of the suites. Each takes only the samples that its gates read. */
const benchmarksOf = (access: StoreAccess, wanted: ReadonlyArray<string>): ReadonlyArray<Benchmark> => {
  const small = (
    suites: ReadonlyArray<string>,
    figures: ReadonlyArray<Figure>,
    sample: Sampler,
  ): ReadonlyArray<Benchmark> =>
    suites.some((suite) => wanted.includes(suite)) ? [{ name: "trial", suites, figures: () => figures, sample }] : [];
  return [
    small(["reclaim"], RECLAIM_FIGURES, reclaim(access)),
    small(READ_SUITES, READ_FIGURES, reads(access, { suites: wanted, warmUp: 1, rounds: 5 })),
    ...WORKLOADS.map((workload) =>
      small(
        [workload.suite],
        WRITE_FIGURES,
        writes(access, [{ ...workload, writes: WRITES[workload.suite] }], { overSocket: false }),
      ),
    ),
    small(["burst"], BURST_FIGURES, burst(access, { bursts: 1, results: 3 })),
    small(["worst-plans"], WORST_PLAN_FIGURES, worstPlans(access, ["thousands-of-windows"])),
  ].flat();
};

const openBenchTrial: FaultGroupDefinition<StoreAccess, PerfGateId>["open"] = (shared) =>
  Effect.gen(function* () {
    const path = workPath(shared.run, "corpus.jsonl");
    const tiny = yield* writeCorpus(path, { scale: "tiny", seed: DEFAULT_SEED }, shared.progress);
    // Under its own name, the benchmarks would take too few samples for their gates.
    const corpus: CorpusFile = { ...tiny, path, scale: "10k" };
    const load = (backend: string): Effect.Effect<LoadedStore, StageFailure> =>
      Effect.scoped(ingest.run({ backend, corpus, suites: [] }, { ...shared, key: backend }));
    const loaded = yield* Effect.all([load(ARCHIVE), load(SQLITE)], { concurrency: "unbounded" });

    return (wrap, suites, context) =>
      Effect.gen(function* () {
        const copy = (store: LoadedStore): Effect.Effect<LoadedStore, StageFailure> => {
          const folder = workPath(context.run, store.backend);
          return Effect.as(
            onDisk(() => cp(store.folder, folder, { recursive: true })),
            { ...store, folder },
          );
        };
        const stores = {
          corpus,
          planted: [],
          archive: yield* copy(loaded[0]),
          sqlite: yield* copy(loaded[1]),
          smaller: null,
        };
        const measured = yield* Effect.forEach(benchmarksOf(wrap(DIRECT), suites), (one, at) =>
          benchStage(one).run(stores, { ...context, key: `${one.name}-${at}` }),
        );
        return { measurements: measured.flat() };
      });
  });

/** How many times the allowed time, or the control's if that is longer, a stall lasts. Noise must not hide it. */
const EXCESS = 3;
/** Twice the share that a p95 overlooks. */
const STALLED = 10;

const through =
  (way: keyof StoreAccess, plant: Plant<Archive>): Plant<StoreAccess> =>
  (access, calibration) => ({
    [way]: (store: string) =>
      Effect.map(access[way](store), (archive) => ({ ...archive, ...plant(archive, calibration) })),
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

const slowAppends = (suite: string): Plant<StoreAccess> =>
  through("inProcess", ({ put }, { threshold, control }) => {
    const longest = Math.max(threshold * figure(control, suite, SQLITE), figure(control, suite, IN_PROCESS));
    return { put: stalling(put, longest, STALLED) };
  });

const slowIngest = (suite: string, bytes: number): Plant<StoreAccess> =>
  through("inProcess", ({ put }, { threshold, control }) => {
    const mibPerSecond = Math.min(threshold * figure(control, suite, SQLITE), figure(control, suite, IN_PROCESS));
    return { put: stalling(put, mibPerSecond > 0 ? (1000 * bytes) / MIB / mibPerSecond : 0, 1) };
  });

const longestRead = (suite: string, { threshold, control }: Calibration): number =>
  Math.max(threshold, figure(control, suite, "archive"));

const slowSearches = (suite: string): Plant<StoreAccess> =>
  through("daemon", ({ search }, calibration) => ({
    search: stalling(search, longestRead(suite, calibration), STALLED),
  }));

const holdingMemory: Plant<StoreAccess> = ({ daemon }, { threshold }) => ({
  daemon: (store) => Effect.zipRight(startWithBallast(store, threshold), daemon(store)),
});

const benchmarkFaults = faultGroup<StoreAccess, PerfGateId>({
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
      gate: "perf.hint-p95",
      does: "Stalls one preflight in ten",
      plant: through("daemon", ({ hint }, calibration) => ({
        hint: stalling(hint, longestRead("hint-preflight", calibration), STALLED),
      })),
    },
    {
      gate: "perf.hint-p95",
      does: "Is fast because it looks at no history",
      spoilsAnswers: true,
      plant: through("daemon", ({ hint }) => ({ hint: (request) => hint({ ...request, project: "empty" }) })),
    },
    {
      gate: "perf.recall-p95",
      does: "Stalls one recall in ten",
      plant: through("daemon", ({ recall }, calibration) => ({
        recall: stalling(recall, longestRead("recall", calibration), STALLED),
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

const soakFaults = faultGroup<RawClient, PerfGateId>({
  name: "soak",
  slow: true,
  waives: ["minCases"],
  open: () =>
    Effect.succeed(
      checkTrial((wrap) => ({
        backend: ARCHIVE,
        suites: SOAK_SUITES,
        cases: soakChecks(2, wrap, ["publishing", "compacting"]),
      })),
    ),
  faults: [
    {
      gate: "perf.kill-recovery",
      does: "Acknowledges a whole call and stores only its first two documents",
      fact: "lost",
      plant: ({ put }) => ({ put: (documents) => put(documents.slice(0, 2)) }),
    },
    {
      gate: "perf.kill-recovery",
      does: "Acknowledges forgetting and keeps the documents",
      fact: "revived",
      plant: ({ forget }) => ({ forget: (request) => forget({ ...request, dryRun: true }) }),
    },
    {
      gate: "perf.kill-recovery",
      does: "Has a document in its rebuilt index that the recovered one lacks",
      fact: "indexAsRebuilt",
      plant: ({ put, reindex }) => {
        let count = 0;
        const stray = { project: "strays", session: "s", kind: "message", createdAt: 0, text: "A stray record." };
        return { reindex: () => Effect.zipRight(put([{ ...stray, id: `stray-${count++}` }]), reindex()) };
      },
    },
  ],
});

export const PERF_FAULTS: ReadonlyArray<FaultGroup<PerfGateId>> = [soakFaults, benchmarkFaults];
