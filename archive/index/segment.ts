/**
 * A segment, an immutable part of the index: numbered blocks in the store, and a header that stays in memory. The
 * header holds what the segment knows of each of its windows, as packed columns. Windows are in the order of admission,
 * and the labels that many of them share are kept once, as a group.
 */
import type { Relation } from "../../schemas/document.js";
import type { DictionaryIndex, DictionaryWriter } from "./dictionary.js";
import { type PackedColumn, packColumn, valueAt } from "./packed-column.js";
import { anchorId, type TermId } from "./term-ids.js";

export interface WindowColumns {
  /** Of windows. */
  readonly count: number;
  readonly time: PackedColumn;
  readonly sequence: PackedColumn;
  /** The window's byte range in its document. */
  readonly start: PackedColumn;
  readonly size: PackedColumn;
  readonly group: PackedColumn;
  /** In words, for BM25. */
  readonly length: Uint16Array;
  readonly flags: Uint8Array;
  /** `LABELS` ids for each group. */
  readonly labels: Float64Array;
}

export const timeAt = (columns: WindowColumns, window: number): number => valueAt(columns.time, window);

/** 0, which no version has, outside the segment. */
export const sequenceAt = (columns: WindowColumns, window: number): number =>
  window >= 0 && window < columns.count ? valueAt(columns.sequence, window) >>> 0 : 0;

export const startAt = (columns: WindowColumns, window: number): number => valueAt(columns.start, window) >>> 0;

export const sizeAt = (columns: WindowColumns, window: number): number => valueAt(columns.size, window) | 0;

export const groupAt = (columns: WindowColumns, window: number): number => valueAt(columns.group, window) | 0;

export const sequencesOf = (columns: WindowColumns): Uint32Array =>
  new Uint32Array(columns.count).map((_, window) => sequenceAt(columns, window));

/** The offsets of a group's labels. A group without a parent session, a role or an agent has 0 there. */
export const PROJECT = 0;
export const SESSION = 1;
export const PARENT = 2;
export const KIND = 3;
export const ROLE = 4;
export const AGENT = 5;
export const LABELS = 6;

export const labelOf = (columns: WindowColumns, window: number, label: number): TermId =>
  columns.labels[groupAt(columns, window) * LABELS + label] ?? 0;

/** One number for a session of a project, since two projects may use one session id. */
export const sessionKey = (project: TermId, session: TermId): number => project + 3 * session;

export const sessionOf = (columns: WindowColumns, window: number): number => {
  const first = groupAt(columns, window) * LABELS;
  return sessionKey(columns.labels[first + PROJECT] ?? 0, columns.labels[first + SESSION] ?? 0);
};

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

/** The columns before they are packed. */
export interface PlainColumns extends Pick<WindowColumns, "length" | "flags"> {
  readonly time: Float64Array;
  readonly sequence: Uint32Array;
  readonly start: Uint32Array;
  readonly group: Uint32Array;
  readonly size: Uint16Array;
}

/** The value of each column for one window. */
export type WindowRow = Readonly<Record<keyof PlainColumns, number>>;

/** Copies the first `count` windows. */
export const packColumns = (plain: PlainColumns, count: number, labels: Float64Array): WindowColumns => ({
  count,
  time: packColumn(plain.time.subarray(0, count)),
  sequence: packColumn(plain.sequence.subarray(0, count)),
  start: packColumn(plain.start.subarray(0, count)),
  size: packColumn(plain.size.subarray(0, count)),
  group: packColumn(plain.group.subarray(0, count)),
  length: plain.length.slice(0, count),
  flags: plain.flags.slice(0, count),
  labels,
});

export class ColumnsWriter {
  count = 0;
  readonly arrays: PlainColumns;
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
    const columns = packColumns(this.arrays, this.count, Float64Array.from(this.labels));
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

export const windowCount = (segment: Segment): number => segment.columns.count;

export const blockCount = (segment: Segment): number => (segment.dictionary.blocks.at(-1) ?? -1) + 1;
