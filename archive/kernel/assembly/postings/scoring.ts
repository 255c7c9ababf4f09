/**
 * Scores one stretch of windows. Some terms _propose_ windows by adding their scores to an array of sums. Those that
 * may still reach the threshold become the _contenders_, which are looked up in the lists of the other terms.
 *
 * A posting scores most × frequency ÷ (frequency + base + perWord × length).
 */
import { frequencyAt, positionOf, unpackFrequencies } from "./blocks";
import { SLOT_FREQUENCIES, STRETCH } from "./layout";

/** Of each window of the stretch, in words. */
export const LENGTHS: usize = memory.data(2 * STRETCH, 16);
const SUMS: usize = memory.data(8 * STRETCH, 16);
/** A byte for every `GROUP` sums, set if any of them is not 0. */
const GROUP = 8;
const TOUCHED: usize = memory.data(STRETCH / GROUP, 16);

/** Ascending. */
export const CONTENDER_WINDOWS: usize = memory.data(4 * (STRETCH + 1), 16);
export const CONTENDER_SCORES: usize = memory.data(8 * (STRETCH + 1), 16);

function scoreAt(frequency: f64, place: i32, most: f64, base: f64, perWord: f64): f64 {
  return (most * frequency) / (frequency + base + perWord * f64(i32(load<u16>(2 * place, LENGTHS))));
}

/** Adds the scores of a slot's postings in the stretch from `start` up to `end`. */
export function propose(slot: usize, count: i32, start: i32, end: i32, most: f64, base: f64, perWord: f64): void {
  unpackFrequencies(slot, count);
  let at = slot + 4 * (load<i32>(slot) >= start ? 0 : positionOf(slot, count, start));
  const stop = slot + 4 * (load<i32>(slot + 4 * count - 4) < end ? count : positionOf(slot, count, end));
  const mosts = f64x2.splat(most);
  const bases = f64x2.splat(base);
  const perWords = f64x2.splat(perWord);
  for (; at + 4 < stop; at += 8) {
    const one = u32(load<i32>(at) - start);
    const other = u32(load<i32>(at, 4) - start);
    const lengths = i32x4.replace_lane(i32x4.splat(load<u16>(2 * one, LENGTHS)), 1, load<u16>(2 * other, LENGTHS));
    const frequencies = f64x2.convert_low_i32x4_s(v128.load64_zero(at, SLOT_FREQUENCIES));
    const norms = f64x2.add(f64x2.add(frequencies, bases), f64x2.mul(perWords, f64x2.convert_low_i32x4_s(lengths)));
    const before = v128.load64_lane(8 * other, v128.load64_zero(8 * one, SUMS), 1, SUMS);
    const sums = f64x2.add(before, f64x2.div(f64x2.mul(mosts, frequencies), norms));
    v128.store64_lane(8 * one, sums, 0, SUMS);
    v128.store64_lane(8 * other, sums, 1, SUMS);
    store<u8>(one / GROUP, 1, TOUCHED);
    store<u8>(other / GROUP, 1, TOUCHED);
  }
  if (at >= stop) return;
  const last = load<i32>(at) - start;
  store<f64>(
    8 * last,
    load<f64>(8 * last, SUMS) + scoreAt(load<i32>(at, SLOT_FREQUENCIES), last, most, base, perWord),
    SUMS,
  );
  store<u8>(last / GROUP, 1, TOUCHED);
}

/** Bit i is set if the sum i of a group has `least`. */
function reaching(sums: usize, least: v128): i32 {
  const low = i32x4.shuffle(f64x2.ge(v128.load(sums), least), f64x2.ge(v128.load(sums, 16), least), 0, 2, 4, 6);
  const high = i32x4.shuffle(f64x2.ge(v128.load(sums, 32), least), f64x2.ge(v128.load(sums, 48), least), 0, 2, 4, 6);
  return i32x4.bitmask(low) | (i32x4.bitmask(high) << 4);
}

/** Makes contenders of the proposed windows that have `least`, gives their number, and clears the sums. */
export function takeProposed(start: i32, end: i32, least: f64): i32 {
  const leasts = f64x2.splat(max(least, f64.MIN_NORMAL_VALUE));
  const zero = i32x4.splat(0);
  let count = 0;
  for (let groups = 0; groups * GROUP < end - start; groups += 16) {
    let touched = i8x16.bitmask(i8x16.ne(v128.load(groups, TOUCHED), zero));
    v128.store(groups, zero, TOUCHED);
    for (; touched !== 0; touched &= touched - 1) {
      const first = GROUP * (groups + ctz(touched));
      const sums = SUMS + 8 * first;
      for (let bits = inline.always(reaching(sums, leasts)); bits !== 0; bits &= bits - 1) {
        store<i32>(4 * count, start + first + ctz(bits), CONTENDER_WINDOWS);
        store<f64>(8 * count++, load<f64>(sums + 8 * ctz(bits)), CONTENDER_SCORES);
      }
      v128.store(sums, zero);
      v128.store(sums, zero, 16);
      v128.store(sums, zero, 32);
      v128.store(sums, zero, 48);
    }
  }
  return count;
}

/**
 * Adds a term's scores to the contenders from `first` up to `stop`, as far as the slot's block reaches, and `absent` to
 * those that it lacks. Gives the first contender beyond the block.
 */
export function lookUp(
  slot: usize,
  count: i32,
  start: i32,
  first: i32,
  stop: i32,
  absent: f64,
  most: f64,
  base: f64,
  perWord: f64,
): i32 {
  const lastWindow = load<i32>(slot + 4 * count - 4);
  let at = first;
  for (; at < stop; at++) {
    const window = load<i32>(4 * at, CONTENDER_WINDOWS);
    if (window > lastWindow) break;
    const position = inline.always(positionOf(slot, count, window));
    const frequency = inline.always(frequencyAt(slot, position));
    const score = inline.always(scoreAt(frequency, window - start, most, base, perWord));
    // A select of floats would be compiled to a branch, which no processor can predict here.
    const added = select<i64>(
      reinterpret<i64>(score),
      reinterpret<i64>(absent),
      load<i32>(slot + 4 * position) === window,
    );
    store<f64>(8 * at, load<f64>(8 * at, CONTENDER_SCORES) + reinterpret<f64>(added), CONTENDER_SCORES);
  }
  return at;
}

/** Keeps those of the first `count` contenders that have `least`, and gives their number. */
export function keepContenders(count: i32, least: f64): i32 {
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const score = load<f64>(8 * at, CONTENDER_SCORES);
    store<i32>(4 * kept, load<i32>(4 * at, CONTENDER_WINDOWS), CONTENDER_WINDOWS);
    store<f64>(8 * kept, score, CONTENDER_SCORES);
    kept += i32(score >= least);
  }
  return kept;
}
