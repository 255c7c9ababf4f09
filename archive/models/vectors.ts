/** A text's vector, as it is stored: a byte for each dimension. */
import { type KernelExports, loadKernel } from "../kernel/load.js";

export const DIMENSIONS = 384;

export type Vector = Int8Array;

/** No component of the embedder's unit vectors is much above 127 / 400. */
const SCALE = 400;

export const toVector = (unit: Float32Array): Vector =>
  Int8Array.from(unit, (value) => Math.max(-127, Math.min(127, Math.round(value * SCALE))));

const kernel = loadKernel<KernelExports & { readonly dotProduct: (dimensions: number) => number }>("products");
const operands = new Int8Array(kernel.memory.buffer);

export const cosine = (one: Vector, other: Vector): number => {
  operands.set(one);
  operands.set(other, DIMENSIONS);
  return kernel.dotProduct(DIMENSIONS) / (SCALE * SCALE);
};

const sum = new Int32Array(DIMENSIONS);

/** The cosine to the mean of some vectors, which stands for their texts as a whole. */
export const cosineToMean = (one: Vector, others: ReadonlyArray<Vector>): number => {
  sum.fill(0);
  for (const other of others) for (let at = 0; at < DIMENSIONS; at++) sum[at] = (sum[at] ?? 0) + (other[at] ?? 0);
  let product = 0;
  let square = 0;
  for (let at = 0; at < DIMENSIONS; at++) {
    const total = sum[at] ?? 0;
    product += (one[at] ?? 0) * total;
    square += total * total;
  }
  return product / (SCALE * Math.sqrt(square) || 1);
};
