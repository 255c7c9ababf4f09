/** A text's vector, as it is stored: a byte for each dimension. */

export const DIMENSIONS = 384;

export type Vector = Int8Array;

/** No component of the embedder's unit vectors is much above 127 / 400. */
const SCALE = 400;

export const toVector = (unit: Float32Array): Vector =>
  Int8Array.from(unit, (value) => Math.max(-127, Math.min(127, Math.round(value * SCALE))));

export const cosine = (one: Vector, other: Vector): number => {
  let sum = 0;
  for (let at = 0; at < DIMENSIONS; at++) sum += (one[at] ?? 0) * (other[at] ?? 0);
  return sum / (SCALE * SCALE);
};

/** The cosine to the mean of some vectors, which stands for their texts as a whole. */
export const cosineToMean = (one: Vector, others: ReadonlyArray<Vector>): number => {
  const sum = new Int32Array(DIMENSIONS);
  for (const other of others) for (let at = 0; at < DIMENSIONS; at++) sum[at] = (sum[at] ?? 0) + (other[at] ?? 0);
  let [product, square] = [0, 0];
  for (let at = 0; at < DIMENSIONS; at++) {
    product += (one[at] ?? 0) * (sum[at] ?? 0);
    square += (sum[at] ?? 0) ** 2;
  }
  return product / (SCALE * Math.sqrt(square) || 1);
};
