/**
 * A segment, an immutable part of the index: numbered blocks in the store, and a header that stays in memory. The
 * header holds what the segment knows of each of its windows, as packed columns. Windows are in the order of admission,
 * and the labels that many of them share are kept once, as a group.
 */
import type { Relation } from "../../schemas/document.js";
import type { DictionaryIndex, DictionaryWriter } from "./dictionary.js";
import { anchorId, type TermId } from "./term-ids.js";

export interface WindowColumns {
  readonly time: Float64Array;
  readonly sequence: Uint32Array;
  /** The window's byte range in its document. */
  readonly start: Uint32Array;
  readonly group: Uint32Array;
  readonly size: Uint16Array;
  /** In words, for BM25. */
  readonly length: Uint16Array;
  readonly flags: Uint8Array;
  /** `LABELS` ids for each group. */
  readonly labels: Float64Array;
}

/** The offsets of a group's labels. A group without a parent session, a role or an agent has 0 there. */
export const PROJECT = 0;
export const SESSION = 1;
export const PARENT = 2;
export const KIND = 3;
export const ROLE = 4;
export const AGENT = 5;
export const LABELS = 6;

export const labelOf = (columns: WindowColumns, window: number, label: number): TermId =>
  columns.labels[(columns.group[window] ?? 0) * LABELS + label] ?? 0;

/** One number for a session of a project, since two projects may use one session id. */
export const sessionKey = (project: TermId, session: TermId): number => project + 3 * session;

export const sessionOf = (columns: WindowColumns, window: number): number =>
  sessionKey(labelOf(columns, window, PROJECT), labelOf(columns, window, SESSION));

/**
 * The bits of the `flags` column, which are the same for every window of a document. A relation's bit says that a message
 * of the document could have it, going by who spoke. Its text is classified only when a search asks.
 */
export const RELATION_BITS: Readonly<Record<Relation, number>> = {
  question: 2,
  request: 4,
  correction: 8,
  answer: 16,
  decision: 32,
};
/** The document ends with a question mark, so the answer is likely in the next one. */
export const ASKS = 1;
/** The document has an author. */
export const AUTHORED = 64;

/** The value of each column for one window. */
export type WindowRow = Readonly<Record<Exclude<keyof WindowColumns, "labels">, number>>;

export class ColumnsWriter {
  count = 0;
  readonly arrays: Omit<WindowColumns, "labels">;
  /** By a hash of their labels. */
  private readonly groups = new Map<number, number>();
  private labels: Array<TermId> = [];

  constructor(capacity: number) {
    this.arrays = {
      time: new Float64Array(capacity),
      sequence: new Uint32Array(capacity),
      start: new Uint32Array(capacity),
      group: new Uint32Array(capacity),
      size: new Uint16Array(capacity),
      length: new Uint16Array(capacity),
      flags: new Uint8Array(capacity),
    };
  }

  group(labels: ReadonlyArray<TermId>): number {
    const key = labels.reduce(anchorId, 0);
    const known = this.groups.get(key);
    if (known !== undefined && labels.every((label, at) => label === this.labels[known * LABELS + at])) return known;
    const group = this.labels.length / LABELS;
    this.labels.push(...labels);
    this.groups.set(key, group);
    return group;
  }

  add(row: WindowRow): number {
    const { arrays, count } = this;
    arrays.time[count] = row.time;
    arrays.sequence[count] = row.sequence;
    arrays.start[count] = row.start;
    arrays.group[count] = row.group;
    arrays.size[count] = row.size;
    arrays.flags[count] = row.flags;
    arrays.length[count] = row.length;
    return this.count++;
  }

  /** A copy of what was added. The writer starts again. */
  take(): WindowColumns {
    const { arrays, count } = this;
    const columns = {
      time: arrays.time.slice(0, count),
      sequence: arrays.sequence.slice(0, count),
      start: arrays.start.slice(0, count),
      group: arrays.group.slice(0, count),
      size: arrays.size.slice(0, count),
      length: arrays.length.slice(0, count),
      flags: arrays.flags.slice(0, count),
      labels: Float64Array.from(this.labels),
    };
    this.count = 0;
    this.groups.clear();
    this.labels = [];
    return columns;
  }
}

export interface Segment {
  readonly id: number;
  /** The size of its blocks. */
  readonly bytes: number;
  readonly columns: WindowColumns;
  readonly dictionary: DictionaryIndex;
  /** Only if it is of an earlier format. */
  readonly format?: number;
}

/** How the worker reaches the blocks, which only the store's thread can read and write. */
export interface BlockStore {
  readonly read: (segment: number, first: number, count: number) => Promise<ReadonlyArray<Uint8Array>>;
  readonly write: (segment: number, first: number, blocks: ReadonlyArray<Uint8Array>) => Promise<void>;
}

/** Blocks go to the store in batches of about this size. */
export const WRITE_BYTES = 256 * 1024;

export const flushBlocks = (store: BlockStore, id: number, dictionary: DictionaryWriter): Promise<void> => {
  const { first, blocks } = dictionary.takeBlocks();
  return store.write(id, first, blocks);
};

export const finishSegment = async (
  store: BlockStore,
  id: number,
  writer: DictionaryWriter,
  columns: WindowColumns,
): Promise<Segment> => {
  const dictionary = writer.finish();
  await flushBlocks(store, id, writer);
  return { id, bytes: writer.totalBytes, columns, dictionary };
};

export const windowCount = (segment: Segment): number => segment.columns.sequence.length;

export const blockCount = (segment: Segment): number => (segment.dictionary.blocks.at(-1) ?? -1) + 1;

/** Five counts and then the arrays, widest first so that each is aligned. Little-endian, like every supported host. */
export const encodeHeader = ({ bytes, columns, dictionary }: Segment): Uint8Array => {
  const { time, labels, sequence, start, group, size, length, flags } = columns;
  const counts = Float64Array.of(bytes, time.length, labels.length, dictionary.blocks.length, dictionary.words.length);
  const { firstIds, blocks, words } = dictionary;
  const arrays = [counts, time, labels, firstIds, blocks, words, sequence, start, group, size, length, flags];
  return Buffer.concat(arrays.map((array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength)));
};

interface ArrayType<A> {
  new (buffer: ArrayBufferLike, offset: number, length: number): A;
  readonly BYTES_PER_ELEMENT: number;
}

/** What differs between the headers of the formats. */
export interface HeaderLayout {
  /** For each group. Those that are lacking read as 0. */
  readonly labels: number;
  readonly hasWords: boolean;
}

const widened = (labels: Float64Array, width: number): Float64Array => {
  if (width === LABELS) return labels;
  const wide = new Float64Array((labels.length / width) * LABELS);
  for (let group = 0; group * width < labels.length; group++)
    wide.set(labels.subarray(group * width, (group + 1) * width), group * LABELS);
  return wide;
};

export const decodeHeader = (id: number, header: Uint8Array, layout: HeaderLayout): Segment => {
  let at = header.byteOffset;
  const next = <A>(Type: ArrayType<A>, count: number): A => {
    const array = new Type(header.buffer, at, count);
    at += count * Type.BYTES_PER_ELEMENT;
    return array;
  };
  const [bytes = 0, windows = 0, labelCount = 0, blocks = 0, words = 0] = next(Float64Array, layout.hasWords ? 5 : 4);
  const time = next(Float64Array, windows);
  const labels = widened(next(Float64Array, labelCount), layout.labels);
  const dictionary = {
    firstIds: next(Float64Array, blocks),
    blocks: next(Uint32Array, blocks),
    words: next(Uint32Array, words),
  };
  const columns = {
    time,
    sequence: next(Uint32Array, windows),
    start: next(Uint32Array, windows),
    group: next(Uint32Array, windows),
    size: next(Uint16Array, windows),
    length: next(Uint16Array, windows),
    flags: next(Uint8Array, windows),
    labels,
  };
  return { id, bytes, columns, dictionary };
};
