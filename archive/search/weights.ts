/** How much each signal counts, relative to BM25 over a window's own text. One set serves all data. */
export const WEIGHTS = {
  /** Times the rarity of the author's name, for a document by someone whom the query names. */
  author: 1,
  /** That name in the text mostly addresses the person, so someone else wrote it. */
  nameInText: 0.2,
  /** Times the rarity of each of the day, the month and the year that the query names. */
  date: 2.5,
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
  /** Times the rarity of a literal that is not decisive, when the text holds it as written. */
  literal: 1,
} as const;
