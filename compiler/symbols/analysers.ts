/** Analyses many files: on worker threads where that pays for starting them, and otherwise in this one. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { Effect, Queue, type Scope } from "effect";
import type { AnalysisOutcome } from "../../schemas/compiler/analysis.js";
import type { GitError } from "../../schemas/compiler/code.js";
import { packagePath } from "../../schemas/package.js";
import type { Tree, TreeEntry } from "../repository/tree.js";
import { analyse } from "./analysis.js";

type Analyser = (path: string, bytes: Uint8Array) => Promise<AnalysisOutcome>;

/** A new thread compiles all its code again, which costs about as much as analysing a quarter of this. */
const BYTES_A_THREAD = 2 * 1024 * 1024;
/** Each takes about 70 MiB. */
const MOST_THREADS = 3;
const BATCH_BYTES = 512 * 1024;
/** So that a thread has work while its next batch is read. */
const BATCHES_A_THREAD = 3;

const thread: Effect.Effect<Analyser, never, Scope.Scope> = Effect.map(
  Effect.acquireRelease(
    Effect.sync(() => new Worker(packagePath("dist", "analysis-worker.js"), { execArgv: [] })),
    (worker) => Effect.promise(() => worker.terminate()),
  ),
  (worker) => {
    const waiting: Array<(outcome: AnalysisOutcome) => void> = [];
    const failed = new Promise<never>((_, reject) => worker.once("error", reject));
    worker.on("message", (outcome) => waiting.shift()?.(outcome));
    return (path, bytes) => {
      // A copy, since a view would be sent with all of its buffer.
      worker.postMessage({ path, bytes: new Uint8Array(bytes) });
      return Promise.race([failed, new Promise<AnalysisOutcome>((resolve) => waiting.push(resolve))]);
    };
  },
);

const inBatches = (entries: ReadonlyArray<TreeEntry>): Array<Array<TreeEntry>> => {
  const batches: Array<Array<TreeEntry>> = [];
  let room = 0;
  for (const entry of entries) {
    if (room <= 0) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(entry);
    room -= entry.size;
  }
  return batches;
};

/** `keep` is given each outcome, in no fixed order. A file that cannot be read has none. */
export const analyseFiles = (
  entries: ReadonlyArray<TreeEntry>,
  read: Tree["read"],
  keep: (entry: TreeEntry, outcome: AnalysisOutcome) => void,
): Effect.Effect<void, GitError> =>
  Effect.gen(function* () {
    const bytes = entries.reduce((sum, { size }) => sum + size, 0);
    const threads = Math.min(Math.floor(bytes / BYTES_A_THREAD), availableParallelism(), MOST_THREADS);
    const analysers = threads < 2 ? [analyse] : yield* Effect.replicateEffect(thread, threads);
    const free = yield* Queue.unbounded<Analyser>();
    for (let turn = 0; turn < BATCHES_A_THREAD; turn++) yield* free.offerAll(analysers);
    yield* Effect.forEach(
      inBatches(entries),
      (batch) =>
        Effect.gen(function* () {
          const contents = yield* read(batch);
          const analyser = yield* free.take;
          yield* Effect.promise(() =>
            Promise.all(
              batch.map(async (entry, at) => contents[at] && keep(entry, await analyser(entry.path, contents[at]))),
            ),
          );
          yield* free.offer(analyser);
        }),
      { concurrency: analysers.length * BATCHES_A_THREAD, discard: true },
    );
  }).pipe(Effect.scoped);
