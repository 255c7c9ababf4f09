/** The peak memory of the whole daemon, on the loaded store, as it indexes the hardest documents and replays them. */
import { Effect, Schedule, type Scope, Struct } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Figure } from "../../scoring/figures.js";
import { findsById, payloadsFor } from "./arm.js";
import type { Benchmark } from "./benchmark.js";
import { KERNEL_TELLS, kernelBytes } from "./footprint.js";
import { HARD_DOCUMENTS } from "./hard-documents.js";
import { DIRECT, type Reach } from "./reach.js";
import { ARCHIVE, figureOf, MIB, sampleOf, timed } from "./sampling.js";

const SUITE = "worst-plans";
const REPLAY = "restart-replay";

type NewDaemon = Effect.Effect<Archive, Error, Scope.Scope>;

/** Gives the reading of the peak. Linux keeps a process's peak exactly; elsewhere the daemon is asked often. */
const watchPeak = (daemon: Archive): Effect.Effect<Effect.Effect<number, Error>, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const { pid } = yield* daemon.status();
    if (KERNEL_TELLS) return kernelBytes(pid, "VmHWM");
    let peak = 0;
    const look = Effect.map(daemon.status(), ({ rssBytes }) => {
      peak = Math.max(peak, rssBytes);
      return peak;
    });
    yield* Effect.forkScoped(Effect.repeat(look, Schedule.spaced("20 millis")));
    return look;
  });

/** A new daemon stores `fresh` and indexes all that is due. After that, each of `expected` must be found. */
const indexing = (
  open: NewDaemon,
  fresh: ReadonlyArray<Document>,
  expected: ReadonlyArray<Document>,
): Effect.Effect<Pick<Sample, "milliseconds" | "bytes" | "correct">, Error> =>
  Effect.gen(function* () {
    const daemon = yield* open;
    const peak = yield* watchPeak(daemon);
    const [milliseconds] = yield* timed(Effect.zipRight(daemon.put(fresh), daemon.settle()));
    const bytes = yield* peak;
    return { milliseconds, bytes, correct: yield* Effect.every(expected, (one) => findsById(daemon, one)) };
  }).pipe(Effect.scoped);

/** Gives the backlog that the daemon had just before it was killed. */
const storeAndKill = (open: NewDaemon, documents: ReadonlyArray<Document>): Effect.Effect<number, Error> =>
  Effect.gen(function* () {
    const daemon = yield* open;
    yield* daemon.put(documents);
    const { pid, backlog } = yield* daemon.status();
    process.kill(pid, "SIGKILL");
    const isAlive = Effect.isSuccess(Effect.try(() => process.kill(pid, 0)));
    yield* Effect.repeat(isAlive, { while: (alive) => alive, schedule: Schedule.spaced("10 millis") });
    return backlog;
  }).pipe(Effect.scoped);

const peakOf = (metric: string, operation: string): Figure => ({
  ...figureOf(SUITE, ARCHIVE, metric, "most-bytes", 1 / MIB),
  of: [operation, ARCHIVE],
});

export const worstPlans = (reach: Reach = DIRECT, plans: typeof HARD_DOCUMENTS = HARD_DOCUMENTS): Benchmark => ({
  name: "bench-worst-plans",
  suites: [SUITE],
  figures: () => [
    peakOf("rss-mib", SUITE),
    ...[...Object.keys(plans), REPLAY].map((plan) => peakOf(`${plan}-rss-mib`, plan)),
  ],
  sample: ({ corpus, archive: { folder } }, progress) =>
    Effect.gen(function* () {
      const hard = corpus.scale === "tiny" ? Struct.pick(plans, "thousands-of-windows") : plans;
      const open = reach.daemon(folder);
      const payloads = yield* Effect.scoped(Effect.flatMap(open, payloadsFor));
      const samples: Array<Sample> = [];
      for (const [plan, make] of Object.entries(hard)) {
        progress(samples.length, Object.keys(hard).length + 1);
        const documents = [make(payloads)];
        samples.push(sampleOf(plan, ARCHIVE, yield* indexing(open, documents, documents)));
      }
      const unindexed = Object.values(hard).map((make) => make(payloads));
      const backlog = yield* storeAndKill(open, unindexed);
      const replay = yield* indexing(open, [], unindexed);
      samples.push(sampleOf(REPLAY, ARCHIVE, { ...replay, correct: replay.correct && backlog > 0 }));
      return [...samples, ...samples.map((sample, round) => ({ ...sample, operation: SUITE, round }))];
    }),
});
