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

/** Each as a share of the greatest. */
export const relative = (values: Float64Array): Float64Array => {
  const best = greatest(values) || 1;
  return values.map((value) => value / best);
};

/** The places of the greatest values above zero, the greatest first. */
export const placesOfBest = (values: Float64Array, count: number): Array<number> => {
  const least = values.toSorted()[Math.max(0, values.length - count)] ?? 0;
  const places: Array<number> = [];
  values.forEach((value, at) => {
    if (value > 0 && value >= least) places.push(at);
  });
  return places.sort((a, b) => (values[b] ?? 0) - (values[a] ?? 0)).slice(0, count);
};

/** BM25's inverse document frequency, of a term that `df` of `all` texts hold. */
export const idf = (df: number, all: number): number => Math.log(1 + (all - df + 0.5) / (df + 0.5));

/** BM25's factor for a count in a text of `relativeLength` times the usual length. */
export const saturatedTf = (count: number, relativeLength: number, b = 0.75): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - b + b * relativeLength));

export const unitTf = (count: number, length: number): number => saturatedTf(count, length / USUAL_UNIT_TERMS);
