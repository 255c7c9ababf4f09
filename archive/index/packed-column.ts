/**
 * Numbers that are read one at a time and stay in memory, by frame of reference: each block of them keeps its least value,
 * and each value its distance from that in as few bits as the block needs. Neighbouring windows are much alike, so this
 * takes less than half the room of plain arrays.
 */

export interface PackedColumn {
  /** By block. */
  readonly least: Float64Array;
  /** By block: the offset of its distances in `bits`, times 128, plus their width. */
  readonly places: Uint32Array;
  readonly bits: DataView;
}

const BLOCK = 128;
/** One read of four bytes holds so many bits wherever they start. Wider distances take whole words. */
const MOST_BITS = 25;
const WIDTHS = { word: 32, double: 64 };
/** The last read may reach this far past the values. */
const OVERREAD = 4;

const widthOf = (block: ArrayLike<number> & Iterable<number>, least: number): number => {
  let all = 0;
  for (const value of block) {
    const distance = value - least;
    if (distance !== distance >>> 0) return WIDTHS.double;
    all |= distance;
  }
  const width = 32 - Math.clz32(all);
  return width > MOST_BITS ? WIDTHS.word : width;
};

export const packColumn = (values: Float64Array | Uint32Array | Uint16Array): PackedColumn => {
  const blocks = Array.from({ length: Math.ceil(values.length / BLOCK) }, (_, at) =>
    values.subarray(at * BLOCK, (at + 1) * BLOCK),
  );
  const least = Float64Array.from(blocks, (block) => Math.min(...block));
  const places = new Uint32Array(blocks.length);
  let size = 0;
  for (const [at, block] of blocks.entries()) {
    const width = widthOf(block, least[at] ?? 0);
    places[at] = size * 128 + width;
    size += Math.ceil((width * block.length) / 8);
  }
  const bits = new DataView(new ArrayBuffer(size + OVERREAD));
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0;
    const place = places[at >> 7] ?? 0;
    const bit = (at % BLOCK) * (place & 127);
    const byte = (place >>> 7) + (bit >>> 3);
    if ((place & 127) === WIDTHS.double) bits.setFloat64(byte, value, true);
    else bits.setUint32(byte, bits.getUint32(byte, true) | ((value - (least[at >> 7] ?? 0)) << (bit & 7)), true);
  }
  return { least, places, bits };
};

export const valueAt = ({ least, places, bits }: PackedColumn, at: number): number => {
  const place = places[at >> 7] ?? 0;
  const width = place & 127;
  const bit = (at & (BLOCK - 1)) * width;
  const byte = (place >>> 7) + (bit >>> 3);
  if (width === WIDTHS.double) return bits.getFloat64(byte, true);
  const distance =
    width > MOST_BITS ? bits.getUint32(byte, true) : (bits.getInt32(byte, true) >> (bit & 7)) & ((1 << width) - 1);
  return (least[at >> 7] ?? 0) + distance;
};
