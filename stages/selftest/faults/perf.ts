/** Faults of speed, memory and disk. The time is really spent and the memory really held. */
import { Effect } from "effect";
import type { Archive } from "../../../api/archive.js";
import type { Measurement } from "../../../schemas/evaluation/artifact.js";
import type { Reach } from "../../bench/reach.js";
import { IN_PROCESS, MIB, SQLITE } from "../../bench/sampling.js";
import { startWithBallast } from "../ballast.js";
import { openBenchTrial } from "../bench-trial.js";
import { type Aim, everyNth, type Plant } from "../fault.js";
import { defineRig, type Rig } from "../rig.js";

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
