/** The parts of BM25, and arithmetic on columns of scores. */

const K1 = 1.2;
const USUAL_UNIT_TERMS = 120;

export const addTo = (values: Float64Array, at: number, amount: number): void => {
  values[at] = (values[at] ?? 0) + amount;
};

export const raise = (values: Float64Array, at: number, least: number): void => {
  if (least > (values[at] ?? 0)) values[at] = least;
};

export const greatest = (values: Float64Array): number => {
  let most = 0;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at] ?? 0);
  return most;
};

/** A column with a value for each of `length` places. True counts as 1. */
export const columnOf = (length: number, value: (at: number) => number | boolean): Float64Array => {
  const values = new Float64Array(length);
  for (let at = 0; at < length; at++) values[at] = Number(value(at));
  return values;
};

/** Each as a share of `best`, up to `most`. */
export const relative = (values: Float64Array, best: number = greatest(values), most = 1): Float64Array => {
  const shares = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++) shares[at] = Math.min((values[at] ?? 0) / (best || 1), most);
  return shares;
};

/** The logarithm of one more than each. */
export const logOf = (values: Float64Array): Float64Array => {
  const logs = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++) if (values[at]) logs[at] = Math.log1p(values[at] ?? 0);
  return logs;
};

/** The places of the greatest values above zero, the greatest first, and of equal ones the earliest. */
export const placesOfBest = (values: Float64Array, count: number): Array<number> => {
  const places: Array<number> = [];
  let least = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0;
    if (!(value > least)) continue;
    let to = Math.min(places.length, count - 1);
    for (; to > 0 && (values[places[to - 1] ?? 0] ?? 0) < value; to--) places[to] = places[to - 1] ?? 0;
    places[to] = at;
    if (places.length === count) least = values[places[count - 1] ?? 0] ?? 0;
  }
  return places;
};

/** The negative logarithm of each value's rank, which counts up to `last`. Equal values share a rank. */
export const logRanks = (values: Float64Array, last: number): Float64Array => {
  const ranks = new Float64Array(values.length).fill(-Math.log(last));
  const best = placesOfBest(values, last);
  for (const at of best) ranks[at] = -Math.log(1 + best.findIndex((other) => values[other] === values[at]));
  return ranks;
};

/** BM25's inverse document frequency, of a term that `df` of `all` texts hold. */
export const idf = (df: number, all: number): number => Math.log(1 + (all - df + 0.5) / (df + 0.5));

/** BM25's factor for a count in a text of `relativeLength` times the usual length. */
export const saturatedTf = (count: number, relativeLength: number, b = 0.75): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

export const unitTf = (count: number, length: number): number => saturatedTf(count, length / USUAL_UNIT_TERMS);
