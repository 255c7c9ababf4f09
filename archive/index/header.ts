/** A segment's header as it is stored: all that stays in memory. It is little-endian, like every supported host. */
import type { PackedColumn } from "./packed-column.js";
import { LABELS, packColumns, type Segment } from "./segment.js";

/** Each array follows its size in bytes as a double, and is padded to a multiple of that, so that all are aligned. */
const ALIGNMENT = 8;

const padded = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

export const encodeHeader = ({ bytes, columns, dictionary }: Segment): Uint8Array => {
  const { time, sequence, start, size, group, length, flags, labels } = columns;
  const arrays = [
    Float64Array.of(bytes),
    ...[time, sequence, start, size, group].flatMap(({ least, places, bits }) => [least, places, bits]),
    ...[length, flags, labels, dictionary.firstIds, dictionary.blocks, dictionary.words],
  ];
  const header = Buffer.alloc(arrays.reduce((sum, { byteLength }) => sum + ALIGNMENT + padded(byteLength), 0));
  let at = 0;
  for (const { buffer, byteOffset, byteLength } of arrays) {
    header.set(new Uint8Array(buffer, byteOffset, byteLength), header.writeDoubleLE(byteLength, at));
    at += ALIGNMENT + padded(byteLength);
  }
  return header;
};

interface ArrayType<A> {
  new (buffer: ArrayBufferLike, offset: number, length: number): A;
  readonly BYTES_PER_ELEMENT?: number;
}

/** Gives views of a header's arrays, one after another. */
const arraysOf = (header: Uint8Array): (<A>(Type: ArrayType<A>, count: number) => A) => {
  let at = header.byteOffset;
  return (Type, count) => {
    const array = new Type(header.buffer, at, count);
    at += count * (Type.BYTES_PER_ELEMENT ?? 1);
    return array;
  };
};

export const decodeHeader = (id: number, header: Uint8Array): Segment => {
  const take = arraysOf(header);
  const next = <A>(Type: ArrayType<A>): A => {
    const [size = 0] = take(Float64Array, 1);
    const array = take(Type, size / (Type.BYTES_PER_ELEMENT ?? 1));
    take(Uint8Array, padded(size) - size);
    return array;
  };
  const column = (): PackedColumn => ({ least: next(Float64Array), places: next(Uint32Array), bits: next(DataView) });
  const [bytes = 0] = next(Float64Array);
  const packed = { time: column(), sequence: column(), start: column(), size: column(), group: column() };
  const length = next(Uint16Array);
  const columns = { count: length.length, ...packed, length, flags: next(Uint8Array), labels: next(Float64Array) };
  const dictionary = { firstIds: next(Float64Array), blocks: next(Uint32Array), words: next(Uint32Array) };
  return { id, bytes, columns, dictionary };
};

/** Format 1 had no role and no agent. */
const FORMER_LABELS = 4;

/** In format 1, four counts were followed by plain arrays, the widest first. It had no words. */
export const decodeFormerHeader = (id: number, header: Uint8Array): Segment => {
  const next = arraysOf(header);
  const [bytes = 0, windows = 0, labelCount = 0, blocks = 0] = next(Float64Array, 4);
  const time = next(Float64Array, windows);
  const labels = new Float64Array((labelCount / FORMER_LABELS) * LABELS);
  for (let at = 0; at < labels.length; at += LABELS) labels.set(next(Float64Array, FORMER_LABELS), at);
  const dictionary = {
    firstIds: next(Float64Array, blocks).slice(),
    blocks: next(Uint32Array, blocks).slice(),
    words: new Uint32Array(0),
  };
  const plain = {
    time,
    sequence: next(Uint32Array, windows),
    start: next(Uint32Array, windows),
    group: next(Uint32Array, windows),
    size: next(Uint16Array, windows),
    length: next(Uint16Array, windows),
    flags: next(Uint8Array, windows),
  };
  return { id, bytes, columns: packColumns(plain, windows, labels), dictionary };
};
