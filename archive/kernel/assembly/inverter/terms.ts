/**
 * The terms that the inverter has met, numbered in that order, and their ids as `archive/index/term-ids.ts` defines them.
 * A term's row holds its id with two flags above it, its latest posting plus one, and a count for sorting.
 */
import { TERM_BYTES, TERM_SLOT_BITS, TERM_SLOTS, TERMS } from "./layout";

const PAIR_IDS: u32 = 1 << 15;
const TEXT_FIELD: u32 = 1;
const ID_MASK: u64 = 0xffff_ffff_ffff;

/** The offsets in a row. */
export const FLAGS: usize = 7;
export const LATEST: usize = 8;
export const COUNT: usize = 12;

/** It has only letters, and as many as a word may have. */
export const SPELLED: u8 = 1;
/** It was met as a plain word or a stem. */
export const WORD: u8 = 2;

/** The id of a pair of words is its own number. */
export let termCount: u32 = PAIR_IDS + 1;

export function rowOf(term: u32): usize {
  return TERMS + usize(term) * TERM_BYTES;
}

export function idOf(term: u32): u64 {
  return term <= PAIR_IDS ? u64(term) : load<u64>(rowOf(term)) & ID_MASK;
}

export function flag(term: u32, bit: u8): void {
  store<u8>(rowOf(term), load<u8>(rowOf(term), FLAGS) | bit, FLAGS);
}

export function hasFlag(term: u32, bit: u8): bool {
  return (load<u8>(rowOf(term), FLAGS) & bit) !== 0;
}

/** The number of a term, which is added if it is new. */
export function termWithId(id: u64): u32 {
  if (id <= PAIR_IDS) return u32(id);
  let probe = u32(id);
  while (true) {
    const slot: usize = (probe++ & ((1 << TERM_SLOT_BITS) - 1)) << 2;
    const term = load<u32>(slot, TERM_SLOTS);
    if (term === 0) {
      store<u32>(slot, termCount, TERM_SLOTS);
      store<u64>(rowOf(termCount), id);
      return termCount++;
    }
    if ((load<u64>(rowOf(term)) & ID_MASK) === id) return term;
  }
}

/** No term may have postings. */
export function clearTerms(): void {
  memory.fill(TERM_SLOTS, 0, 4 << TERM_SLOT_BITS);
  termCount = PAIR_IDS + 1;
}

function scramble(value: u32): u32 {
  const once = (value ^ (value >> 16)) * 0x85ebca6b;
  const twice = (once ^ (once >> 13)) * 0xc2b2ae35;
  return twice ^ (twice >> 16);
}

function join(high: u32, low: u32): u64 {
  const upper = inline.always(scramble(high + inline.always(scramble(low)))) >> 16;
  return (u64(upper) << 32) | u64(inline.always(scramble(low ^ inline.always(scramble(high)))));
}

/** For ASCII text. */
export function textId(text: usize, size: usize): u64 {
  let high = scramble(TEXT_FIELD);
  let low = scramble(high + u32(size));
  for (let at = text; at < text + size; at++) {
    const code = u32(load<u8>(at));
    high = (high ^ code) * 0x9e3779b1;
    high ^= high >> 15;
    low = ((low + code) * 0x01000193) ^ (low >> 19);
  }
  return join(high, low);
}

export function anchorId(left: u64, right: u64): u64 {
  const high = inline.always(scramble(u32(left >> 16))) + u32(right >> 16);
  return join(high, inline.always(scramble(u32(left) + 5)) ^ u32(right));
}

export function pairId(left: u64, right: u64): u32 {
  return 1 + (((u32(left) * 0x9e3779b1) ^ u32(right)) >> 17);
}
