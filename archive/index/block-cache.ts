/**
 * The blocks that searches read last. The lists of common words are long and keep being asked for, and RocksDB would
 * read, check and copy them each time. Two generations stand in for an LRU order: what is not used for a whole
 * generation goes. Segments never change, so nothing can be stale.
 */
import type { Segment } from "./segment.js";

const GENERATION_BYTES = 10 * 1024 * 1024;

type Generation = WeakMap<Segment, Map<number, Buffer>>;

let young: Generation = new WeakMap();
let old: Generation = new WeakMap();
let youngBytes = 0;

export const keepBlock = (segment: Segment, block: number, bytes: Buffer): void => {
  if (youngBytes > GENERATION_BYTES) [old, young, youngBytes] = [young, new WeakMap(), 0];
  young.set(segment, (young.get(segment) ?? new Map<number, Buffer>()).set(block, bytes));
  youngBytes += bytes.length;
};

export const keptBlock = (segment: Segment, block: number): Buffer | undefined => {
  const recent = young.get(segment)?.get(block);
  const earlier = recent ? undefined : old.get(segment)?.get(block);
  if (earlier) keepBlock(segment, block, earlier);
  return recent ?? earlier;
};
