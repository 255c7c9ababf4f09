/**
 * The format of write-ahead logs and manifests. A record is cut into fragments that never cross a block of 32 KiB, and
 * each fragment has a checksum, a length and a type.
 */
import { Cursor, maskedCrc } from "./encoding.js";
import type { HeldFile } from "./snapshot.js";

const BLOCK_BYTES = 32 * 1024;
const HEADER_BYTES = 7;
const [WHOLE, FIRST, MIDDLE, LAST] = [1, 2, 3, 4];

interface Fragment {
  readonly at: number;
  readonly type: number;
  /** Valid until the next fragment is read. */
  readonly payload: Buffer;
  /** Bytes that are no fragment lie between the one before and this one. */
  readonly followsGap: boolean;
}

const isSound = (block: Buffer, at: number, end: number): boolean =>
  block.readUInt32LE(at) === maskedCrc([block.subarray(at + HEADER_BYTES - 1, end)]);

/** Every fragment whose checksum holds, those after damage included. */
function* fragmentsOf(file: HeldFile): Generator<Fragment> {
  const reused = Buffer.allocUnsafe(BLOCK_BYTES);
  let followsGap = false;
  for (let base = 0; base < file.size; base += BLOCK_BYTES) {
    const block = file.read(base, BLOCK_BYTES, reused);
    for (let at = 0; at + HEADER_BYTES <= block.length; ) {
      const [end, type] = [at + HEADER_BYTES + block.readUInt16LE(at + 4), block[at + 6] ?? 0];
      const isFragment: boolean = type >= WHOLE && type <= LAST && end <= block.length && isSound(block, at, end);
      if (isFragment) yield { at: base + at, type, payload: block.subarray(at + HEADER_BYTES, end), followsGap };
      followsGap = !isFragment;
      at = isFragment ? end : at + 1;
    }
  }
}

/** A record, or as much of one as lies between two damaged places. */
export interface LogRecord {
  readonly bytes: Buffer;
  readonly hasStart: boolean;
  readonly hasEnd: boolean;
  /** It and all before it in the file are whole. */
  readonly isSound: boolean;
  /** The offset after it. */
  readonly end: number;
}

/** With `longest`, only the start of each record is kept. */
export function* recordsOf(file: HeldFile, longest: number = Number.POSITIVE_INFINITY): Generator<LogRecord> {
  let parts: Array<Buffer> = [];
  let [kept, end, hasStart, isBroken] = [0, 0, false, false];
  const take = (hasEnd: boolean): LogRecord => {
    isBroken ||= !hasStart || !hasEnd;
    const record = { bytes: Buffer.concat(parts), hasStart, hasEnd, isSound: !isBroken, end };
    [parts, kept] = [[], 0];
    return record;
  };
  for (const { at, type, payload, followsGap } of fragmentsOf(file)) {
    const starts = type === WHOLE || type === FIRST;
    if (parts.length > 0 && (starts || followsGap)) yield take(false);
    isBroken ||= followsGap;
    if (parts.length === 0) hasStart = starts;
    parts.push(Buffer.from(payload.subarray(0, Math.max(0, Math.min(payload.length, longest - kept)))));
    kept += payload.length;
    end = at + HEADER_BYTES + payload.length;
    if (type === WHOLE || type === LAST) yield take(true);
  }
  if (parts.length > 0) yield take(false);
}

/**
 * Whether what follows the last sound record can be a write that was cut short. It cannot if sound fragments come after
 * a gap, or if the file ends exactly where the broken fragment does.
 */
export const mayBeTorn = (file: HeldFile, soundBytes: number): boolean => {
  let next = soundBytes;
  for (const { at, payload, followsGap } of fragmentsOf(file)) {
    if (followsGap) return false;
    next = Math.max(next, at + HEADER_BYTES + payload.length);
  }
  const room = BLOCK_BYTES - (next % BLOCK_BYTES);
  const rest = file.read(room < HEADER_BYTES ? next + room : next, BLOCK_BYTES + 1);
  if (rest.length <= HEADER_BYTES) return true;
  return HEADER_BYTES + rest.readUInt16LE(4) !== rest.length && !isSound(rest, 0, rest.length);
};

/** The bytes that add a record to a file of `size` bytes. */
export const framed = (record: Buffer, size: number): Buffer => {
  const parts: Array<Buffer> = [];
  let room = BLOCK_BYTES - (size % BLOCK_BYTES);
  if (room < HEADER_BYTES) parts.push(Buffer.alloc(room));
  for (const rest = new Cursor(record); rest.hasMore; room = BLOCK_BYTES) {
    if (room < HEADER_BYTES) continue;
    const isFirst = parts.every((part) => part.length < HEADER_BYTES);
    const payload = rest.slice(Math.min(room - HEADER_BYTES, record.length - rest.at));
    const fragment = Buffer.concat([Buffer.alloc(HEADER_BYTES), payload]);
    fragment.writeUInt16LE(payload.length, 4);
    fragment[6] = rest.hasMore ? (isFirst ? FIRST : MIDDLE) : isFirst ? WHOLE : LAST;
    fragment.writeUInt32LE(maskedCrc([fragment.subarray(HEADER_BYTES - 1)]));
    parts.push(fragment);
  }
  return Buffer.concat(parts);
};

/** A record of a write-ahead log is a batch: the sequence number of its first change, how many it has, and those. */
export const BATCH_HEADER_BYTES = 12;

export interface LogExtent {
  /** The length of the file's sound beginning. */
  readonly soundBytes: number;
  /** RocksDB's sequence numbers in that part: the first, and the one after the last. Undefined if it is empty. */
  readonly sequences: readonly [first: number, next: number] | undefined;
  /** Whole records follow a broken one. */
  readonly hasHole: boolean;
}

export const extentOf = (log: HeldFile): LogExtent => {
  let extent: LogExtent = { soundBytes: 0, sequences: undefined, hasHole: false };
  for (const { bytes, isSound, hasStart, hasEnd, end } of recordsOf(log, BATCH_HEADER_BYTES)) {
    if (!hasStart || !hasEnd) continue;
    if (!isSound) return { ...extent, hasHole: true };
    const first = Number(bytes.readBigUInt64LE());
    extent = { ...extent, soundBytes: end, sequences: [extent.sequences?.[0] ?? first, first + bytes.readUInt32LE(8)] };
  }
  return extent;
};
