/**
 * What a match is worth: Okapi BM25 (Robertson and Zaragoza, 2009) for the words of a window's own text, and the weight
 * of every other signal relative to that. One set of weights serves all data.
 */

export const K1 = 1.2;
/** Below the usual 0.75, because a one-line message is not that much more about a word than a paragraph is. */
export const B = 0.6;

/** The inverse document frequency of a term that `count` of the `windows` hold. It is never negative. */
export const idf = (windows: number, count: number): number => Math.log(1 + (windows - count + 0.5) / (count + 0.5));

/** From 0 to K1 + 1. `relativeLength` is the length over the average one. */
export const saturation = (frequency: number, relativeLength: number): number =>
  (frequency * (K1 + 1)) / (frequency + K1 * (1 - B + B * relativeLength));

/** No less than the saturation of any posting with at most this frequency and at least this length per occurrence. */
export const saturationBound = (maxFrequency: number, minRelativeSpacing: number): number =>
  (K1 + 1) / (1 + (K1 * (1 - B)) / maxFrequency + K1 * B * minRelativeSpacing);

export const WEIGHTS = {
  /** Times the IDF of the author's name, for a document by someone whom the query names. */
  author: 1,
  /** That name in the text mostly addresses the person, so someone else wrote it. */
  nameInText: 0.2,
  /** The share of a term's score that a turn lends to the turns around it, by their distance from it. */
  lentToNext: 0.5,
  lentToAnswer: 0.8,
  lentToPrevious: 0.45,
  lentTwoAway: 0.4,
  /** The share of a window's own score for a term that is set against what it is lent for that term. */
  ownOffset: 0.5,
  /** Times BM25 of the whole session as one text. */
  session: 0.5,
  /** The share of its score that a message loses for ending in a question: it seldom is the evidence. */
  question: 0.1,
  /** Times the lesser weight of two words that follow each other in the query and stand close in the text. */
  proximity: 0.7,
  /** Times the IDF of a literal that is not decisive, when the text holds it as written. */
  literal: 1,
} as const;

/** How many of the best windows have their neighbours proposed, and later their text read. */
export const HEAD = 20;
