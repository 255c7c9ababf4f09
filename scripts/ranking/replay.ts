/**
 * Ranks recorded pools by other weights, which is many times faster than searching again. It follows the ranking up to
 * its rules. Variety and the choice of passages need the texts, so they are left out.
 */
import { Array as Arrays } from "effect";
import { HEAD, type RankingWeights } from "../../archive/search/weights.js";
import { dot } from "../fitting/softmax.js";
import { hitsWanted, metricsOf, type StoredDataset } from "./datasets.js";
import type { RankingFit, Recording } from "./model.js";

export const replayedMetrics = ({ metrics }: StoredDataset): ReadonlyArray<string> =>
  metrics.filter((metric) => !metric.startsWith("snippet-"));

/** The recording must be of a fit that reranks all. */
export const replay = (
  fit: RankingFit,
  { dataset, cases }: Recording,
  weights: RankingWeights,
): ReadonlyArray<number> => {
  const [features, rerankers] = [fit.vectorOf(weights, fit.steps.features), fit.vectorOf(weights, fit.steps.rerankers)];
  const answered = cases.map(({ question, windows }) => {
    const hits = windows.map((window) => ({ ...window, score: dot(features, window.row) }));
    hits.sort((one, other) => other.score - one.score);
    const gains = hits.slice(0, HEAD).map(({ row }) => dot(rerankers, row));
    const least = Math.min(0, ...gains);
    for (const [at, hit] of hits.slice(0, HEAD).entries()) hit.score += (gains[at] ?? 0) - least;
    hits.sort((one, other) => other.grade - one.grade || other.score - one.score);
    const seen = new Set<string | undefined>();
    const bestOfEachDocument = hits.filter(({ documentId }) => !seen.has(documentId) && seen.add(documentId));
    return { question, observed: Arrays.take(bestOfEachDocument, hitsWanted(dataset)) };
  });
  return metricsOf(replayedMetrics(dataset), answered);
};
