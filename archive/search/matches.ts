/** How well a window's own words and its author match the query. */
import type { CandidateWindow, RankingFeature } from "./steps.js";
import { idf, saturation } from "./weights.js";

/** The best BM25 of an ordinary question, with which `strength` equals `bm25`. */
const USUAL_BEST = 20;

export const textFeature: RankingFeature = {
  name: "text",
  measure: ({ view, plan: { clauses } }, { candidates, unit }) => {
    const idfs = clauses.map(({ count }) => idf(view.windows, count));
    /** How much of a word each term is worth, however rare it is. */
    const shares = clauses.map(({ field, weight }, term) => (field === "text" ? weight / (idfs[term] ?? 1) : 0));
    const [holders, occurrences] = [new Float64Array(clauses.length), new Float64Array(clauses.length)];
    for (const { frequencies } of candidates) {
      for (let term = 0; term < clauses.length; term++) {
        holders[term] = (holders[term] ?? 0) + Math.sign(frequencies[term] ?? 0);
        occurrences[term] = (occurrences[term] ?? 0) + (frequencies[term] ?? 0);
      }
    }
    /** The terms' scores, each times a factor, as a share of the best such sum. */
    const reweighted = (factors: ReadonlyArray<number>): ((candidate: CandidateWindow) => number) => {
      const sumOf = ({ termScores }: CandidateWindow): number => {
        let sum = 0;
        for (let term = 0; term < factors.length; term++) sum += (termScores[term] ?? 0) * (factors[term] ?? 0);
        return sum;
      };
      const best = candidates.reduce((most, candidate) => Math.max(most, sumOf(candidate)), Number.MIN_VALUE);
      return (candidate) => sumOf(candidate) / best;
    };
    // A term that most candidates have does not tell them apart, however rare it is in the store.
    const distinctive = reweighted(idfs.map((inStore, term) => idf(candidates.length, holders[term] ?? 0) / inStore));
    // A text repeats what it is about, and says the words of a question's frame once.
    const topical = reweighted(
      clauses.map((_, term) => Math.log(((occurrences[term] ?? 0) + 1) / ((holders[term] ?? 0) + 1))),
    );
    const allShares = shares.reduce((sum, share) => sum + share, Number.MIN_VALUE);

    return (candidate) => {
      let [unnormalised, held] = [0, 0];
      for (let term = 0; term < clauses.length; term++) {
        const frequency = candidate.frequencies[term] ?? 0;
        if (frequency === 0) continue;
        unnormalised += (clauses[term]?.weight ?? 0) * saturation(frequency, 1);
        held += shares[term] ?? 0;
      }
      return {
        bm25: candidate.bm25 / unit,
        // Where the best match is strong, a difference in BM25 says more.
        strength: candidate.bm25 / Math.sqrt(unit * USUAL_BEST),
        anyLength: unnormalised / unit,
        words: held / allShares,
        distinctive: distinctive(candidate),
        topical: topical(candidate),
      };
    };
  },
};

export const authorFeature: RankingFeature = {
  name: "author",
  measure: () => (candidate) => ({ named: Number(candidate.isByNamed) }),
};
