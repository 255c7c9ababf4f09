/** Analyses many files: in this thread, and also on worker threads where that pays for starting them. */
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Effect, type Scope } from "effect";
import type { AnalysisOutcome } from "../../schemas/compiler/analysis.js";
import type { GitError } from "../../schemas/compiler/code.js";
import { startWorker } from "../../text/threads.js";
import type { Tree, TreeEntry } from "../repository/tree.js";
import { analyseBatch, type Batch, type Depth } from "./analysis.js";

type Analyser = (batch: Batch) => Promise<ReadonlyArray<AnalysisOutcome>>;

export interface WantedFile extends TreeEntry {
  readonly depth: Depth;
}

/** Work is counted in bytes that are read for their words. A byte of code takes so many times as long. */
const CODE_COST = 5;
/** A new thread compiles all its code again, which costs about a third as much as this. */
const WORK_A_WORKER = 4 * 1024 * 1024;
/** Each takes about 70 MiB. */
const MOST_WORKERS = 2;
const WORK_A_BATCH = 768 * 1024;
/** So that a worker has something to do while this thread is busy. */
const BATCHES_A_WORKER = 3;

const workOf = ({ size, depth }: WantedFile): number => (depth === "words" ? size : size * CODE_COST);

/** It lets the workers' answers in before each batch. */
const thisThread: Analyser = (batch) => setImmediate(batch).then(analyseBatch);

const workerThread: Effect.Effect<Analyser, never, Scope.Scope> = Effect.map(
  Effect.acquireRelease(
    Effect.sync(() => startWorker("analysis-worker.js")),
    (worker) => Effect.promise(() => worker.terminate()),
  ),
  (worker) => {
    const waiting: Array<(outcomes: ReadonlyArray<AnalysisOutcome>) => void> = [];
    const failed = new Promise<never>((_, reject) => worker.once("error", reject));
    worker.on("message", (outcomes) => waiting.shift()?.(outcomes));
    return (batch) => {
      // Copies, since a view would be sent with all of its buffer.
      worker.postMessage(batch.map((file) => ({ ...file, bytes: new Uint8Array(file.bytes) })));
      return Promise.race([failed, new Promise<ReadonlyArray<AnalysisOutcome>>((resolve) => waiting.push(resolve))]);
    };
  },
);

const inBatches = (files: ReadonlyArray<WantedFile>): Array<Array<WantedFile>> => {
  const batches: Array<Array<WantedFile>> = [];
  let room = 0;
  for (const file of files) {
    if (room <= 0) {
      batches.push([]);
      room = WORK_A_BATCH;
    }
    batches.at(-1)?.push(file);
    room -= workOf(file);
  }
  return batches;
};

/**
 * `keep` is given each outcome, in no fixed order. A file that cannot be read has none. The workers begin with the code
 * and this thread with the rest, so that it may never have to load a parser.
 */
export const analyseFiles = (
  files: ReadonlyArray<WantedFile>,
  read: Tree["read"],
  keep: (file: WantedFile, outcome: AnalysisOutcome) => void,
): Effect.Effect<void, GitError> =>
  Effect.gen(function* () {
    const work = files.reduce((sum, file) => sum + workOf(file), 0);
    const count = Math.min(Math.floor(work / WORK_A_WORKER), availableParallelism() - 1, MOST_WORKERS);
    const workers = yield* Effect.replicateEffect(workerThread, count);
    const batches = inBatches(files.toSorted((a, b) => Number(a.depth === "words") - Number(b.depth === "words")));
    const drain = (analyser: Analyser, next: () => Array<WantedFile> | undefined): Effect.Effect<void, GitError> =>
      Effect.gen(function* () {
        for (let batch = next(); batch !== undefined; batch = next()) {
          const contents = yield* read(batch);
          const found = batch.flatMap((file, at) => (contents[at] ? { file, bytes: contents[at] } : []));
          const outcomes = yield* Effect.promise(() =>
            analyser(found.map(({ file: { path, depth }, bytes }) => ({ path, depth, bytes }))),
          );
          for (const [at, { file }] of found.entries()) if (outcomes[at]) keep(file, outcomes[at]);
        }
      });
    const feeds = workers.flatMap((worker) =>
      Effect.replicate(
        drain(worker, () => batches.shift()),
        BATCHES_A_WORKER,
      ),
    );
    yield* Effect.all([...feeds, drain(thisThread, () => batches.pop())], { concurrency: "unbounded", discard: true });
  }).pipe(Effect.scoped);
