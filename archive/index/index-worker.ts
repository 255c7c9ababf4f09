/** Owns the worker thread, and serves its reads and writes of blocks. */
import type { Worker } from "node:worker_threads";
import { Context, Effect, Either, Layer } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { startWorker } from "../../text/threads.js";
import { Rocks } from "../store/rocks.js";
import { blockKey, Catalog } from "./catalog.js";
import type { BlockStore } from "./segment.js";
import { connect, type Peer, type WorkerCalls } from "./thread-calls.js";

export class IndexWorker extends Context.Tag("IndexWorker")<
  IndexWorker,
  {
    /** Once a call has failed, so do all later ones, until `reset`. */
    readonly call: <Name extends keyof WorkerCalls>(
      name: Name,
      ...parameters: Parameters<WorkerCalls[Name]>
    ) => Effect.Effect<Awaited<ReturnType<WorkerCalls[Name]>>, StoreError>;
    /** Ends the thread, and with it all that it has not sealed. Calls that are under way fail. */
    readonly reset: Effect.Effect<void>;
  }
>() {}

export const readBlocks = (
  rocks: Rocks["Type"],
  segment: number,
  first: number,
  count: number,
): Effect.Effect<ReadonlyArray<Uint8Array>, StoreError> =>
  rocks.index.get(Array.from({ length: count }, (_, at) => blockKey(segment, first + at))).pipe(
    Effect.filterOrFail(
      (blocks) => blocks.every((block) => block !== null),
      () => rocks.indexDamage(`segment ${segment} of the index lacks a block`),
    ),
  );

const IDLE_MS = 5000;

export const layer: Layer.Layer<IndexWorker, never, Rocks | Catalog> = Layer.scoped(
  IndexWorker,
  Effect.gen(function* () {
    const rocks = yield* Rocks;
    const catalog = yield* Catalog;
    let lastId = Math.max(0, ...catalog.view().segments.map((segment) => segment.id));
    let running: { readonly thread: Worker; readonly peer: Peer<WorkerCalls> } | undefined;

    // A failure of the store ends every call with its own typed error, which would not survive the way there and back.
    const serve = async <A>(work: Effect.Effect<A, StoreError>): Promise<A> => {
      const result = await Effect.runPromise(Effect.either(work));
      if (Either.isLeft(result)) running?.peer.abort(result.left);
      return Either.getOrThrow(result);
    };
    const blocks: BlockStore = {
      read: (segment, first, count) => serve(readBlocks(rocks, segment, first, count)),
      write: (segment, first, values) => {
        lastId = Math.max(lastId, segment);
        return serve(rocks.index.write(values.map((value, at) => [blockKey(segment, first + at), value])));
      },
    };

    /** Started on use and ended when idle: its buffers are a quarter of the process, and searches need none. */
    const start = (): NonNullable<typeof running> => {
      const thread = startWorker("index-worker.js", {
        workerData: lastId,
        resourceLimits: { maxYoungGenerationSizeMb: 3 },
      });
      const peer = connect<BlockStore, WorkerCalls>(thread, blocks, ["add"]);
      thread.on("error", peer.abort);
      return { thread, peer };
    };
    let calls = 0;
    /** It has been given documents that it has not sealed yet. */
    let isHolding = false;
    const end = async (): Promise<void> => {
      const ending = running;
      running = undefined;
      isHolding = false;
      ending?.peer.abort(new Error("the index worker was ended"));
      await ending?.thread.terminate();
    };
    const idle = setTimeout(() => calls === 0 && !isHolding && end(), IDLE_MS).unref();
    yield* Effect.addFinalizer(() => Effect.promise(() => end().finally(() => clearTimeout(idle))));

    const call: IndexWorker["Type"]["call"] = (name, ...parameters) =>
      Effect.tryPromise({
        try: () => {
          running ??= start();
          if (name === "add" || name === "seal") isHolding = name === "add";
          calls++;
          return running.peer.call(name, ...parameters).finally(() => {
            calls--;
            idle.refresh();
          });
        },
        catch: (error) => (error instanceof StoreError ? error : rocks.failed(error)),
      });
    return { call, reset: Effect.promise(end) };
  }),
);
