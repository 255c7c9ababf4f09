/**
 * What a match is worth: Okapi BM25 (Robertson and Zaragoza, 2009), by which windows are proposed, and the fitted weights
 * by which they are then ranked. One set of weights serves all data.
 */
import hybrid from "./hybrid-weights.json" with { type: "json" };
import fitted from "./ranking-weights.json" with { type: "json" };

/** By the name of a feature or a reranker, and then of its value. */
export type RankingWeights = Readonly<Record<string, Readonly<Record<string, number>>>>;

/** `npm run fit:ranking` writes them. */
export const RANKING_WEIGHTS: RankingWeights = fitted;
/** Those of a search in which the models take part. `npm run fit:ranking -- FOLDER --models` writes them. */
export const HYBRID_WEIGHTS: RankingWeights = hybrid;

export const K1 = 1.2;
/** Below the usual 0.75, because a one-line message is not that much more about a word than a paragraph is. */
export const B = 0.6;

/** The inverse document frequency of a term that `count` of the `windows` hold. It is never negative. */
export const idf = (windows: number, count: number): number => Math.log(1 + (windows - count + 0.5) / (count + 0.5));

/** From 0 to K1 + 1. `relativeLength` is the length over the average one. */
export const saturation = (frequency: number, relativeLength: number): number =>
  (frequency * (K1 + 1)) / (frequency + K1 * (1 - B + B * relativeLength));

/** Times the IDF of a name that the query has, when windows are proposed. */
export const WEIGHTS = {
  /** For a document by that author. */
  author: 1,
  /** That name in the text mostly addresses the person, so someone else wrote it. */
  nameInText: 0.2,
} as const;

/** How many of the best windows have their neighbours proposed, and later their text read. */
export const HEAD = 20;
