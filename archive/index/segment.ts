/** An immutable part of the index: numbered blocks in the store, and a header that is loaded whole. */
import type { Columns } from "./columns.js";
import type { DictionaryIndex, DictionaryWriter } from "./dictionary.js";

export interface Segment {
  readonly id: number;
  /** The size of its blocks. */
  readonly bytes: number;
  readonly columns: Columns;
  readonly dictionary: DictionaryIndex;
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
  columns: Columns,
): Promise<Segment> => {
  const dictionary = writer.finish();
  await flushBlocks(store, id, writer);
  return { id, bytes: writer.totalBytes, columns, dictionary };
};

export const windowCount = (segment: Segment): number => segment.columns.sequence.length;

export const blockCount = (segment: Segment): number => (segment.dictionary.blocks.at(-1) ?? -1) + 1;

/** Four counts and then the arrays, widest first so that each is aligned. Little-endian, like every supported host. */
export const encodeHeader = ({ bytes, columns, dictionary }: Segment): Uint8Array => {
  const { time, labels, sequence, start, group, size, length, flags } = columns;
  const counts = Float64Array.of(bytes, time.length, labels.length, dictionary.blocks.length);
  const arrays = [
    counts,
    time,
    labels,
    dictionary.firstIds,
    dictionary.blocks,
    sequence,
    start,
    group,
    size,
    length,
    flags,
  ];
  return Buffer.concat(arrays.map((array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength)));
};

interface ArrayType<A> {
  new (buffer: ArrayBufferLike, offset: number, length: number): A;
  readonly BYTES_PER_ELEMENT: number;
}

export const decodeHeader = (id: number, header: Uint8Array): Segment => {
  let at = header.byteOffset;
  const next = <A>(Type: ArrayType<A>, count: number): A => {
    const array = new Type(header.buffer, at, count);
    at += count * Type.BYTES_PER_ELEMENT;
    return array;
  };
  const [bytes = 0, windows = 0, labelCount = 0, blocks = 0] = next(Float64Array, 4);
  const time = next(Float64Array, windows);
  const labels = next(Float64Array, labelCount);
  const dictionary = { firstIds: next(Float64Array, blocks), blocks: next(Uint32Array, blocks) };
  const columns = {
    time,
    labels,
    sequence: next(Uint32Array, windows),
    start: next(Uint32Array, windows),
    group: next(Uint32Array, windows),
    size: next(Uint16Array, windows),
    length: next(Uint16Array, windows),
    flags: next(Uint8Array, windows),
  };
  return { id, bytes, columns, dictionary };
};
