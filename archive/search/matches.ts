/** How well a window's own words and its author match the query. */
import type { CandidatePool, RankingFeature } from "./steps.js";
import { idf, saturation } from "./weights.js";

/** The best BM25 of an ordinary question, with which `strength` equals `bm25`. */
const USUAL_BEST = 20;

/** By term: how many candidates have it, and how often they have it in all. */
const tally = ({ candidates, frequencies, terms }: CandidatePool): Record<"holders" | "occurrences", Int32Array> => {
  const holders = new Int32Array(terms);
  const occurrences = new Int32Array(terms);
  for (const { row } of candidates) {
    for (let term = 0; term < terms; term++) {
      const frequency = frequencies[row + term] ?? 0;
      holders[term] = (holders[term] ?? 0) + Number(frequency > 0);
      occurrences[term] = (occurrences[term] ?? 0) + frequency;
    }
  }
  return { holders, occurrences };
};

/** Fills `values` with the terms' scores, each times a factor, as a share of the best such sum. */
const reweigh = (
  { candidates, termScores, terms }: CandidatePool,
  factors: Float64Array,
  values: Float64Array,
): void => {
  let best = Number.MIN_VALUE;
  let at = 0;
  for (const { row } of candidates) {
    let sum = 0;
    for (let term = 0; term < terms; term++) sum += (termScores[row + term] ?? 0) * (factors[term] ?? 0);
    values[at++] = sum;
    best = Math.max(best, sum);
  }
  for (at = 0; at < values.length; at++) values[at] = (values[at] ?? 0) / best;
};

export const textFeature: RankingFeature = {
  name: "text",
  measure: ({ view, plan: { clauses } }, pool) => {
    const { candidates, frequencies, terms, unit } = pool;
    const values = pool.measures("bm25", "strength", "anyLength", "words", "distinctive", "topical");
    const weights = Float64Array.from(clauses, ({ weight }) => weight);
    const idfs = Float64Array.from(clauses, ({ count }) => idf(view.windows, count));
    /** How much of a word each term is worth, however rare it is. */
    const shares = weights.map((weight, term) => (clauses[term]?.field === "text" ? weight / (idfs[term] ?? 1) : 0));
    const allShares = shares.reduce((sum, share) => sum + share, Number.MIN_VALUE);

    const { holders, occurrences } = tally(pool);
    // A term that most candidates have does not tell them apart, however rare it is in the store.
    const distinctness = idfs.map((inStore, term) => idf(candidates.length, holders[term] ?? 0) / inStore);
    reweigh(pool, distinctness, values.distinctive);
    // A text repeats what it is about, and says the words of a question's frame once.
    const repetition = idfs.map((_, term) => Math.log(((occurrences[term] ?? 0) + 1) / ((holders[term] ?? 0) + 1)));
    reweigh(pool, repetition, values.topical);

    let at = 0;
    for (const { row, bm25 } of candidates) {
      let unnormalised = 0;
      let held = 0;
      for (let term = 0; term < terms; term++) {
        const frequency = frequencies[row + term] ?? 0;
        if (frequency === 0) continue;
        unnormalised += (weights[term] ?? 0) * saturation(frequency, 1);
        held += shares[term] ?? 0;
      }
      values.bm25[at] = bm25 / unit;
      // Where the best match is strong, a difference in BM25 says more.
      values.strength[at] = bm25 / Math.sqrt(unit * USUAL_BEST);
      values.anyLength[at] = unnormalised / unit;
      values.words[at++] = held / allShares;
    }
    return values;
  },
};

export const authorFeature: RankingFeature = {
  name: "author",
  measure: (_, pool) => {
    const values = pool.measures("named");
    let at = 0;
    for (const { isByNamed } of pool.candidates) values.named[at++] = Number(isByNamed);
    return values;
  },
};
