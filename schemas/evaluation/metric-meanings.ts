/** What each metric means, for the manual and for a release's results. */
import type { MetricFamily, SERVICE_METRICS } from "./metric-names.js";

type SearchMetricStem =
  MetricFamily | (typeof SERVICE_METRICS)[number] | "mrr" | "map" | "abstention" | "reported" | "scored";

/** By a metric's name up to the cut-off or the colon. */
export const SEARCH_METRIC_MEANINGS: Readonly<Record<SearchMetricStem, string>> = {
  recall: "the share of a question's expected items that are among the first k hits",
  precision: "the share of the first k places that hold an expected item",
  hit: "the share of questions with an expected item among the first k hits",
  ndcg: "how near the first k hits are to the best order, from 0 to 1",
  mrr: "1 divided by the rank of the first right hit; 1 is best",
  map: "the mean precision at the ranks of the expected items",
  "recall-all": "the share of questions with all their expected items among the first k hits",
  "ndcg-any": "LongMemEval's nDCG of the first k hits, which has no grades and no discount at rank 2",
  "answer-hit": "the share of questions whose answer is in one of the first k hits",
  "snippet-hit": "the share of questions whose answer shows in the snippet of one of the first k hits",
  "session-hit": "the share of questions with a right session among the first k",
  "session-recall-all": "the share of questions with all their right sessions among the first k",
  "session-ndcg-any": "LongMemEval's nDCG of the first k sessions",
  forbidden: "the share of questions that got a forbidden document among the first k hits; 0 is best",
  abstention: "the share of unanswerable questions for which nothing was returned",
  "returned-tokens": "the tokens in the first k hits",
  "error-rate": "the share of questions that ended in an error or a timeout",
  "latency-p50-ms": "the median time for an answer, in milliseconds",
  "latency-p95-ms": "the time within which 95% of the answers came, in milliseconds",
  reported: "a figure that the backend reports of itself",
  scored: "a figure of the team's own scorer",
};

export const METRIC_MEANINGS: Readonly<Record<string, string>> = {
  ...SEARCH_METRIC_MEANINGS,
  "file-hit": "the share of tasks with a file that the fix changed among the first k",
  "file-recall": "the share of the files that the fix changed that are among the first k",
};
