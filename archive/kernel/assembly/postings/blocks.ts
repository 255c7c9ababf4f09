/**
 * Bit packing in four lanes, after SIMD-BP128 (Lemire and Boytsov, 2015): value i lies in lane i mod 4, so one
 * instruction moves four values.
 */
import {
  BLOCK,
  ENTRY_BYTES,
  FREQUENCY_BITS,
  GAP_BITS,
  LAST_WINDOW,
  MAX_FREQUENCY,
  OFFSET,
  PADDED_SPACING,
  PADDING,
  SLOT_BYTES,
  SLOT_COUNT,
  SLOT_FREQUENCIES,
  SLOT_FREQUENCIES_AT,
  SLOT_FREQUENCY_BITS,
  SPACING,
} from "./layout";

/** A slot holds one cursor's decoded block, and the bytes that it is decoded from. */
export const SLOTS: usize = memory.data(SLOT_COUNT * SLOT_BYTES, 16);

/** A block to be packed: its windows, its frequencies and its windows' lengths, each as `BLOCK` integers. */
export const STAGED: usize = memory.data(3 * 4 * BLOCK, 16);
const STAGED_FREQUENCIES: usize = STAGED + 4 * BLOCK;
const STAGED_LENGTHS: usize = STAGED + 8 * BLOCK;

/** The result of packing: the block's entry in the table, and then its bytes. */
export const PACKED: usize = memory.data(ENTRY_BYTES + 8 * BLOCK, 16);

function pack(values: usize, count: i32, bits: i32, to: usize): usize {
  let out = to;
  let word = i32x4.splat(0);
  let used = 0;
  for (let at = 0; at < count; at += 4) {
    const four = v128.load(values + 4 * at);
    word = v128.or(word, i32x4.shl(four, used));
    used += bits;
    if (used < 32) continue;
    v128.store(out, word);
    out += 16;
    used -= 32;
    word = i32x4.shr_u(four, bits - used);
  }
  if (used === 0) return out;
  v128.store(out, word);
  return out + 16;
}

/** Packs the first `count` staged postings, which follow the window `previous`. Gives the size of the block. */
export function packBlock(count: i32, previous: i32, offset: i32): i32 {
  let last = previous;
  let gaps = 0;
  let repeats = 0;
  let maxFrequency = 0;
  let spacing: f32 = 0xffff;
  let paddedSpacing: f32 = 0xffff;
  for (let at = 0; at < 4 * count; at += 4) {
    const window = load<i32>(STAGED + at);
    const frequency = load<i32>(STAGED_FREQUENCIES + at);
    const length = load<i32>(STAGED_LENGTHS + at);
    store<i32>(STAGED + at, window - last - 1);
    store<i32>(STAGED_FREQUENCIES + at, frequency - 1);
    gaps |= window - last - 1;
    repeats |= frequency - 1;
    last = window;
    maxFrequency = max(maxFrequency, frequency);
    const own = f32(length) / f32(frequency);
    const padded = f32(length + PADDING) / f32(frequency);
    if (own < spacing) spacing = own;
    if (padded < paddedSpacing) paddedSpacing = padded;
  }
  for (let at = count; at % 4 !== 0; at++) {
    store<i32>(STAGED + 4 * at, 0);
    store<i32>(STAGED_FREQUENCIES + 4 * at, 0);
  }
  const gapBits = 32 - clz(gaps);
  const frequencyBits = 32 - clz(repeats);
  store<i32>(PACKED + LAST_WINDOW, last);
  store<i32>(PACKED + OFFSET, offset);
  store<u16>(PACKED + MAX_FREQUENCY, maxFrequency);
  store<u16>(PACKED + SPACING, i32(spacing));
  store<u16>(PACKED + PADDED_SPACING, i32(paddedSpacing));
  store<u8>(PACKED + GAP_BITS, gapBits);
  store<u8>(PACKED + FREQUENCY_BITS, frequencyBits);
  const block = PACKED + ENTRY_BYTES;
  return i32(pack(STAGED_FREQUENCIES, count, frequencyBits, pack(STAGED, count, gapBits, block)) - block);
}

/** Four values from a bit of the lanes. It reads one word too far, since that costs less than a branch. */
function fourAt(packed: usize, bit: i32, mask: v128): v128 {
  const word = packed + ((bit >> 5) << 4);
  const low = i32x4.shr_u(v128.load(word), bit);
  const high = i32x4.shl(i32x4.shl(v128.load(word, 16), 1), ~bit);
  return v128.and(v128.or(low, high), mask);
}

/** Decodes into a slot the windows of the block whose bytes lie at `packed`. Its frequencies stay packed until needed. */
export function unpackBlock(
  slot: usize,
  packed: usize,
  count: i32,
  previous: i32,
  gapBits: i32,
  frequencyBits: i32,
): void {
  const vectors = (count + 3) >> 2;
  store<usize>(slot, packed + (((vectors * gapBits + 31) >> 5) << 4), SLOT_FREQUENCIES_AT);
  store<i32>(slot, frequencyBits, SLOT_FREQUENCY_BITS);
  const mask = i32x4.splat((1 << gapBits) - 1);
  // Neither is a constant, which V8 would build again in every turn of the loop.
  const zero = i32x4.splat(count >> 31);
  const ones = i32x4.splat(1 - (count >> 31));
  let last = i32x4.splat(previous);
  for (let at = slot, bit = 0, end = slot + 16 * vectors; at < end; at += 16, bit += gapBits) {
    let sums = i32x4.add(inline.always(fourAt(packed, bit, mask)), ones);
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 3, 4, 5, 6));
    sums = i32x4.add(sums, i32x4.shuffle(zero, sums, 2, 3, 4, 5));
    v128.store(at, i32x4.add(sums, last));
    last = i32x4.add(last, i32x4.shuffle(sums, sums, 3, 3, 3, 3));
  }
}

/** Decodes into a slot the frequencies of all its `count` postings, unless they are there already. */
export function unpackFrequencies(slot: usize, count: i32): void {
  const packed = load<usize>(slot, SLOT_FREQUENCIES_AT);
  if (packed === 0) return;
  store<usize>(slot, 0, SLOT_FREQUENCIES_AT);
  const bits = load<i32>(slot, SLOT_FREQUENCY_BITS);
  const mask = i32x4.splat((1 << bits) - 1);
  const ones = i32x4.splat(1 - (count >> 31));
  for (let at = slot, bit = 0, end = slot + 4 * count; at < end; at += 16, bit += bits)
    v128.store(at, i32x4.add(inline.always(fourAt(packed, bit, mask)), ones), SLOT_FREQUENCIES);
}

/** The frequency of one of a slot's postings. */
export function frequencyAt(slot: usize, position: i32): i32 {
  const packed = load<usize>(slot, SLOT_FREQUENCIES_AT);
  if (packed === 0) return load<i32>(slot + 4 * position, SLOT_FREQUENCIES);
  const bits = load<i32>(slot, SLOT_FREQUENCY_BITS);
  const bit = (position >> 2) * bits;
  const word = packed + ((bit >> 5) << 4) + 4 * (position & 3);
  const both = u64(load<u32>(word)) | (u64(load<u32>(word, 16)) << 32);
  return (i32(both >> (bit & 31)) & ((1 << bits) - 1)) + 1;
}

/** How many of the `count` windows in a slot lie before `window`: a binary search without branches. */
export function positionOf(slot: usize, count: i32, window: i32): i32 {
  let at = 0;
  for (let left = count; left > 1; left -= left >> 1)
    at += (left >> 1) & -i32(load<i32>(slot + 4 * (at + (left >> 1) - 1)) < window);
  return at + i32(load<i32>(slot + 4 * at) < window);
}
