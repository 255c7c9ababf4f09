/** The entry point of the thread that inverts and merges, so that writes and searches never wait for either. */
import { parentPort, workerData } from "node:worker_threads";
import { DAEMON_MIB, watchBuffers } from "../daemon/memory.js";
import { unpackBatch } from "./batch.js";
import { digestSegment, mergeSegments } from "./merge.js";
import type { BlockStore } from "./segment.js";
import { SegmentBuilder } from "./segment-builder.js";
import { connect, type WorkerCalls } from "./thread-calls.js";

if (parentPort === null) throw new Error("the index worker must run in a worker thread");

if (globalThis.gc) watchBuffers(globalThis.gc, DAEMON_MIB);

let lastId = Number(workerData);
const nextId = (): number => ++lastId;

/** The store's thread may be busy with a long write, so work goes on while this many writes of blocks wait for it. */
const WRITES_AT_ONCE = 8;
const writing = new Set<Promise<void>>();

const store: BlockStore = {
  read: (...parameters) => owner.call("read", ...parameters),
  write: async (...parameters) => {
    if (writing.size >= WRITES_AT_ONCE) await Promise.race(writing);
    const written = owner.call("write", ...parameters);
    writing.add(written);
    // One that failed stays, and so fails every later call.
    written.then(
      () => writing.delete(written),
      () => undefined,
    );
  },
};

/** A segment may be published only when its blocks are stored. */
const afterWrites = <A>(result: A): Promise<A> => Promise.all(writing).then(() => result);

/** Made on first use, since its buffers take a seventh of the daemon's memory. */
let builder: SegmentBuilder | undefined;
let isBuilding = false;
let lastTurn: Promise<unknown> = Promise.resolve();

const inTurn = <A>(work: () => Promise<A>): Promise<A> => {
  const done = lastTurn.then(work);
  lastTurn = done;
  return done.then(afterWrites);
};

/** A merge of more windows needs the memory that an idle builder holds. */
const LARGE_MERGE_WINDOWS = 100_000;

const LARGE_BATCH_BYTES = 2 * 1024 * 1024;

/** The store's thread answers a large call with large buffers of its own, so this thread's must be gone by then. */
const afterCollecting = <A>(result: A): A => {
  globalThis.gc?.();
  return result;
};

const calls: WorkerCalls = {
  add: (batch) =>
    inTurn(() => {
      isBuilding = true;
      builder ??= new SegmentBuilder(store, nextId);
      return builder.add(unpackBatch(batch));
    }).then(batch.texts.length > LARGE_BATCH_BYTES ? afterCollecting : undefined),
  seal: () =>
    inTurn(async () => {
      const built = (await builder?.seal()) ?? { segments: [], shortfalls: [] };
      isBuilding = false;
      return built;
    }),
  merge: (inputs) => {
    const isLarge = inputs.reduce((sum, { keep }) => sum + keep.length, 0) > LARGE_MERGE_WINDOWS;
    if (isLarge && !isBuilding) {
      builder = undefined;
      globalThis.gc?.();
    }
    const merging = mergeSegments(store, nextId(), inputs).then(afterWrites);
    return isLarge ? merging.then(afterCollecting) : merging;
  },
  digest: (input) => digestSegment(store, input),
};

const owner = connect<WorkerCalls, BlockStore>(parentPort, calls, ["add", "seal", "merge"]);
