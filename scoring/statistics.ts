/** Statistics of samples. Each is undefined where the samples do not define it, and never NaN. */

export type Interval = readonly [low: number, high: number];

const RESAMPLES = 2000;

const ascending = (values: ReadonlyArray<number>): Float64Array => new Float64Array(values).sort();

export const sum = (values: ReadonlyArray<number>): number => values.reduce((total, value) => total + value, 0);

export const quotient = (dividend: number, divisor: number): number | undefined =>
  divisor > 0 ? dividend / divisor : undefined;

/** By nearest rank: the least sample that `percent` of all are at or below. */
export const percentile = (values: ReadonlyArray<number>, percent: number): number | undefined =>
  ascending(values)[Math.max(Math.ceil((percent * values.length) / 100) - 1, 0)];

export const median = (values: ReadonlyArray<number>): number | undefined => {
  const middle = ascending(values).slice(Math.ceil(values.length / 2) - 1, Math.floor(values.length / 2) + 1);
  return quotient(sum([...middle]), middle.length);
};

/** Marsaglia's xorshift, scrambled by a multiplication: 32 bits a call, and the same for the same seed. */
export const xorshift = (seed: number): (() => number) => {
  let state = 0x2545f491 ^ Math.imul(seed, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.imul(state, 0x2c1b3c6d) >>> 0;
  };
};

/** The 95% percentile bootstrap interval (Efron 1979). One item says nothing about spread, and gives none. */
export const bootstrap = <A>(
  items: ReadonlyArray<A>,
  estimate: (resample: ReadonlyArray<A>) => number | undefined,
): Interval | undefined => {
  if (items.length < 2) return undefined;
  const next = xorshift(0);
  const resample = (): ReadonlyArray<A> =>
    items.map((item) => items[Math.floor((next() / 2 ** 32) * items.length)] ?? item);
  const estimates = Array.from({ length: RESAMPLES }, resample).flatMap((drawn) => estimate(drawn) ?? []);
  const [low, high] = [percentile(estimates, 2.5), percentile(estimates, 97.5)];
  return low === undefined || high === undefined ? undefined : [low, high];
};
