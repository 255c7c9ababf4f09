/** The entry point of the thread that inverts and merges, so that writes and searches never wait for either. */
import { parentPort, workerData } from "node:worker_threads";
import { digestSegment } from "./digest.js";
import { mergeSegments } from "./merge.js";
import type { BlockStore } from "./segment.js";
import { SegmentBuilder } from "./segment-builder.js";
import { connect, type WorkerCalls } from "./thread-calls.js";

if (parentPort === null) throw new Error("the index worker must run in a worker thread");

let lastId = Number(workerData);
const nextId = (): number => ++lastId;

const store: BlockStore = {
  read: (...parameters) => owner.call("read", ...parameters),
  write: (...parameters) => owner.call("write", ...parameters),
};
const builder = new SegmentBuilder(store, nextId);

const owner = connect<WorkerCalls, BlockStore>(parentPort, {
  add: (pieces) => builder.add(pieces),
  seal: () => builder.seal(),
  merge: (inputs) => mergeSegments(store, nextId(), inputs),
  digest: (input) => digestSegment(store, input),
});
