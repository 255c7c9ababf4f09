/** Okapi BM25 (Robertson and Zaragoza, 2009), with an inverse document frequency that is never negative. */
import type { TermPostings } from "../index/lookup.js";

export const K1 = 1.2;
/** Below the usual 0.75, because a one-line message is not that much more about a word than a paragraph is. */
export const B = 0.6;

export const rarity = (windows: number, count: number): number => Math.log(1 + (windows - count + 0.5) / (count + 0.5));

/** From 0 to K1 + 1. `relativeLength` is the length over the average one. */
export const saturation = (frequency: number, relativeLength: number): number =>
  (frequency * (K1 + 1)) / (frequency + K1 * (1 - B + B * relativeLength));

/** No less than the saturation of any posting with at most this frequency and at least this length per occurrence. */
export const saturationBound = (maxFrequency: number, minRelativeSpacing: number): number =>
  (K1 + 1) / (1 + (K1 * (1 - B)) / maxFrequency + K1 * B * minRelativeSpacing);

/** One term of a query. A match in the text is worth the weight times its saturation; any other, the weight. */
export interface Clause extends TermPostings {
  readonly field: "text" | "author" | "date";
  readonly weight: number;
}
