/**
 * The blocks that searches read last. The lists of common words are long and keep being asked for, and RocksDB would
 * read, check and copy them each time. They lie in one ring, so that no buffer grows old and waits for a full garbage
 * collection. Segments never change, so nothing can be stale.
 */
import { Effect } from "effect";
import { blockCount, type Segment } from "./segment.js";

const RING_BYTES = 16 * 1024 * 1024;
const LENGTH_BYTES = 4;

let ring: Buffer | undefined;
/** Counts every byte that was ever written or passed over. It starts a lap in, so that place 0 is long gone. */
let end = RING_BYTES + 1;
/** Where each block of a segment was written. */
const places = new WeakMap<Segment, Float64Array>();

/** What `end` was when each running search began. */
const readers = new Set<{ readonly began: number }>();

/**
 * A search is given blocks from the half of the ring that was written last, and may use them until it ends: no more
 * than the other half is written before that.
 */
export const holdingBlocks = <A, E, R>(search: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const reader = { began: end };
    readers.add(reader);
    return Effect.ensuring(
      search,
      Effect.sync(() => readers.delete(reader)),
    );
  });

export const keepBlock = (segment: Segment, block: number, bytes: Buffer): void => {
  const size = LENGTH_BYTES + bytes.length;
  const room = RING_BYTES - (end % RING_BYTES);
  const place = room < size ? end + room : end;
  const [oldest] = readers;
  if (oldest === undefined || place + size > oldest.began + RING_BYTES / 2) return;
  ring ??= Buffer.allocUnsafeSlow(RING_BYTES);
  const known = places.get(segment) ?? new Float64Array(blockCount(segment));
  places.set(segment, known);
  known[block] = place;
  bytes.copy(ring, ring.writeUInt32LE(bytes.length, place % RING_BYTES));
  end = place + size;
};

/** Only for use inside `holdingBlocks`. */
export const keptBlock = (segment: Segment, block: number): Buffer | undefined => {
  const place = places.get(segment)?.[block] ?? 0;
  if (ring === undefined || end - place > RING_BYTES) return undefined;
  const from = (place % RING_BYTES) + LENGTH_BYTES;
  const bytes = ring.subarray(from, from + ring.readUInt32LE(from - LENGTH_BYTES));
  if (end - place <= RING_BYTES / 2) return bytes;
  const copy = Buffer.from(bytes);
  keepBlock(segment, block, copy);
  return copy;
};
