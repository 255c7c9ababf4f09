/** The names of the metrics of search, which docs/reference/metrics.md defines. */
import { Schema } from "effect";
import { suggestion } from "../input-error.js";

/** The most hits that a case records, and so the largest k. */
export const LARGEST_CUTOFF = 100;

const USUAL_CUTOFFS = [1, 3, 5, 10, LARGEST_CUTOFF] as const;

const TREC_FAMILIES = ["recall", "precision", "hit", "ndcg"] as const;

const USUAL_FAMILIES = [
  ...TREC_FAMILIES,
  "answer-hit",
  "snippet-hit",
  "session-hit",
  "session-recall-all",
  "forbidden",
  "returned-tokens",
] as const;

/** The last three are LongMemEval's, and are reported only on request. */
const FAMILIES = [...USUAL_FAMILIES, "recall-all", "ndcg-any", "session-ndcg-any"] as const;

/** A family and a cutoff k make a metric, such as `recall@10`. */
export type MetricFamily = (typeof FAMILIES)[number];

const atUsualCutoffs = <Family extends MetricFamily>(
  families: ReadonlyArray<Family>,
): ReadonlyArray<`${Family}@${(typeof USUAL_CUTOFFS)[number]}`> =>
  families.flatMap((family) => USUAL_CUTOFFS.map((k) => `${family}@${k}` as const));

/** All that a record without a digest is scored on: one of a TREC file, or of a run in format 1. */
export const BASIC_METRICS = [...atUsualCutoffs(TREC_FAMILIES), "mrr", "map", "session-hit@1"] as const;

/** How good a ranking is. A case has those of them that its labels allow. */
export const RANKING_METRICS = [
  ...new Set([...BASIC_METRICS, ...atUsualCutoffs(USUAL_FAMILIES), "abstention"] as const),
] as const;

/** How well a backend serves, whatever it finds. */
export const SERVICE_METRICS = ["error-rate", "latency-p50-ms", "latency-p95-ms"] as const;

/** Those that a run reports unasked, in the order in which it lists them. */
export const METRIC_NAMES: ReadonlyArray<string> = [...RANKING_METRICS, ...SERVICE_METRICS];

/** The few that tables show. */
export const HEADLINE_METRICS: ReadonlyArray<string> = [
  ...["recall@3", "recall@10", "ndcg@10", "mrr"],
  ...["session-hit@1", "answer-hit@3", "forbidden@10", "abstention"],
];

/** What a backend or a scorer may call a figure. It becomes part of gate ids, whose parts dots divide. */
export const FIGURE_NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

/** A figure's metric is one of these and its name. */
export const REPORTED = "reported:";
export const SCORED = "scored:";

export interface AtCutoff {
  readonly family: MetricFamily;
  readonly k: number;
}

export const atCutoff = (name: string): AtCutoff | undefined => {
  const [, stem, digits] = /^(.+)@([1-9]\d*)$/.exec(name) ?? [];
  const family = FAMILIES.find((known) => known === stem);
  return family && Number(digits) <= LARGEST_CUTOFF ? { family, k: Number(digits) } : undefined;
};

const isFigure = (name: string): boolean =>
  [REPORTED, SCORED].some((prefix) => name.startsWith(prefix) && FIGURE_NAME.test(name.slice(prefix.length)));

export const isSearchMetric = (name: string): boolean =>
  METRIC_NAMES.includes(name) || atCutoff(name) !== undefined || isFigure(name);

/** 1 where more is better, -1 where less is, and 0 for a backend's own figure, where nobody can tell. */
export const directionOf = (name: string): 1 | -1 | 0 => {
  if (name.startsWith(REPORTED)) return 0;
  return /^(forbidden@|returned-tokens@|error-rate$|latency-)/.test(name) ? -1 : 1;
};

/** The end of a sentence about a name that is no metric. */
export const metricSuggestion = (name: string): string => {
  const [, stem = name, k] = /^(.*)@(.*)$/s.exec(name) ?? [];
  if (FAMILIES.some((family) => family === stem)) return `it needs a k from 1 to ${LARGEST_CUTOFF}, as in "${stem}@10"`;
  const cutoff = atCutoff(`hit@${k}`)?.k ?? 10;
  const known = [...FAMILIES.map((family) => `${family}@${cutoff}`), ...METRIC_NAMES.filter((one) => !atCutoff(one))];
  return suggestion(name, known);
};

export const MetricName = Schema.String.pipe(
  Schema.filter((name) => isSearchMetric(name) || `"${name}" is no metric; ${metricSuggestion(name)}`, {
    jsonSchema: {},
  }),
);
