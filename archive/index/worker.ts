/** The entry point of the thread that inverts and merges, so that writes and searches never wait for either. */
import { parentPort, workerData } from "node:worker_threads";
import { DAEMON_MIB, watchBuffers } from "../daemon/memory.js";
import { digestSegment, mergeSegments } from "./merge.js";
import type { BlockStore } from "./segment.js";
import { SegmentBuilder } from "./segment-builder.js";
import { connect, type WorkerCalls } from "./thread-calls.js";

if (parentPort === null) throw new Error("the index worker must run in a worker thread");

if (globalThis.gc) watchBuffers(globalThis.gc, DAEMON_MIB);

let lastId = Number(workerData);
const nextId = (): number => ++lastId;

const store: BlockStore = {
  read: (...parameters) => owner.call("read", ...parameters),
  write: (...parameters) => owner.call("write", ...parameters),
};
/** Made on first use, since its buffers take a seventh of the daemon's memory. */
let builder: SegmentBuilder | undefined;
let isBuilding = false;

/** A merge of more windows needs the memory that an idle builder holds. */
const LARGE_MERGE_WINDOWS = 100_000;

const LARGE_PIECE_BYTES = 2 * 1024 * 1024;

/** The store's thread answers a large call with large buffers of its own, so this thread's must be gone by then. */
const afterCollecting = <A>(result: A): A => {
  globalThis.gc?.();
  return result;
};

const calls: WorkerCalls = {
  add: (pieces) => {
    isBuilding = true;
    builder ??= new SegmentBuilder(store, nextId);
    const adding = builder.add(pieces);
    return pieces.some(({ text }) => text.length > LARGE_PIECE_BYTES) ? adding.then(afterCollecting) : adding;
  },
  seal: async () => {
    const built = (await builder?.seal()) ?? { segments: [], shortfalls: [] };
    isBuilding = false;
    return built;
  },
  merge: (inputs) => {
    const isLarge = inputs.reduce((sum, { keep }) => sum + keep.length, 0) > LARGE_MERGE_WINDOWS;
    if (isLarge && !isBuilding) {
      builder = undefined;
      globalThis.gc?.();
    }
    const merging = mergeSegments(store, nextId(), inputs);
    return isLarge ? merging.then(afterCollecting) : merging;
  },
  digest: (input) => digestSegment(store, input),
};

const owner = connect<WorkerCalls, BlockStore>(parentPort, calls, ["seal", "merge"]);
