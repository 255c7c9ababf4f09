/**
 * Whether paired differences are more than chance: Fisher's randomisation test, which flips their signs at random, and
 * the interval that inverts it, from the means of random halves (Hartigan 1969). One draw serves both.
 */
import { type Interval, percentile, sum, xorshift } from "./statistics.js";

/** Cases with the same difference are counted, so the work grows with the distinct values. */
export interface Difference {
  readonly value: number;
  readonly cases: number;
}

interface PairedTest {
  /** Two-sided. */
  readonly p: number;
  /** Of the mean difference, at 95%. */
  readonly interval: Interval | undefined;
}

export const SIGNIFICANCE = 0.05;

const DRAWS = 10_000;

/** Up to this many changed cases, every assignment of signs is tried. */
const MOST_EXACT = 16;

/** Five pairs can reach no p below 1/16, so they bound nothing at 95%. */
const FEWEST_FOR_INTERVAL = 6;

const WORD_BITS = 32;

const bitsSet = (word: number): number => {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
};

const heads = (tosses: number, next: () => number): number => {
  let count = 0;
  for (let left = tosses; left > 0; left -= WORD_BITS) count += bitsSet(next() >>> Math.max(WORD_BITS - left, 0));
  return count;
};

const everySubsetSum = (differences: ReadonlyArray<Difference>): ReadonlyArray<number> =>
  differences
    .flatMap(({ value, cases }) => new Array<number>(cases).fill(value))
    .reduce((sums, value) => sums.concat(sums.map((part) => part + value)), [0]);

/** The same differences and seed give the same result, in whatever order they come. */
export const pairedTest = (differences: ReadonlyArray<Difference>, seed: number): PairedTest => {
  const ordered = differences.toSorted((a, b) => a.value - b.value);
  const changed = ordered.filter(({ value }) => value !== 0);
  const count = (some: ReadonlyArray<Difference>): number => sum(some.map(({ cases }) => cases));
  const hasInterval = count(ordered) >= FEWEST_FOR_INTERVAL;
  if (changed.length === 0) return { p: 1, interval: hasInterval ? [0, 0] : undefined };

  const next = xorshift(seed);
  const [sums, means]: [Array<number>, Array<number>] = [[], []];
  for (let draw = 0; draw < DRAWS; draw++) {
    let [part, size] = [0, 0];
    for (const { value, cases } of ordered) {
      const chosen = heads(cases, next);
      part += chosen * value;
      size += chosen;
    }
    sums.push(part);
    if (size > 0) means.push(part / size);
  }

  const total = sum(changed.map(({ value, cases }) => value * cases));
  const tie = 1e-9 * sum(changed.map(({ value, cases }) => Math.abs(value) * cases));
  const asExtreme = (flipped: ReadonlyArray<number>): number =>
    flipped.filter((part) => Math.abs(total - 2 * part) >= Math.abs(total) - tie).length;
  const p =
    count(changed) <= MOST_EXACT
      ? asExtreme(everySubsetSum(changed)) / 2 ** count(changed)
      : (asExtreme(sums) + 1) / (DRAWS + 1);
  const [low, high] = [percentile(means, 2.5), percentile(means, 97.5)];
  return { p, interval: hasInterval && low !== undefined && high !== undefined ? [low, high] : undefined };
};
