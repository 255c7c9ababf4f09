/** The retrieval metrics of one case, and their means. docs/metrics.md defines them; they follow trec_eval. */
import type { CaseRecord, ObservedHit, Rule, Total } from "../schemas/evaluation/records.js";
import type { Gold } from "../schemas/evaluation/suite.js";

/**
 * Evidence longer than this may fit no window, so a hit need only hold `LONG_GOLD_PART` bytes of it. Both are fixed
 * sizes, so that no backend can change what counts by changing its windows.
 */
const LONG_GOLD = 2048;
const LONG_GOLD_PART = 1024;

const holds = (hit: ObservedHit, gold: Gold): boolean => {
  if (hit.start === undefined || hit.end === undefined) return true;
  if (gold.start === undefined || gold.end === undefined) return true;
  const length = gold.end - gold.start;
  const overlap = Math.min(hit.end, gold.end) - Math.max(hit.start, gold.start);
  return overlap >= (length > LONG_GOLD ? LONG_GOLD_PART : length);
};

/** Gives the rank, from 1, of the first hit that matches a gold item, or infinity. */
export const firstRanks = (hits: ReadonlyArray<ObservedHit>): ((gold: Gold) => number) => {
  const byDocument = new Map<string, Array<{ readonly hit: ObservedHit; readonly rank: number }>>();
  for (const [at, hit] of hits.entries()) {
    const ranked = byDocument.get(hit.documentId) ?? [];
    ranked.push({ hit, rank: at + 1 });
    byDocument.set(hit.documentId, ranked);
  }
  return (gold) =>
    byDocument.get(gold.documentId)?.find(({ hit }) => holds(hit, gold))?.rank ?? Number.POSITIVE_INFINITY;
};

export type Metrics = Record<string, number>;

const CUTOFFS = [1, 3, 5, 10, 100] as const;
const AT_CUTOFFS = ["recall", "precision", "hit", "ndcg"] as const;

type RankingMetric = `${(typeof AT_CUTOFFS)[number]}@${(typeof CUTOFFS)[number]}` | "mrr" | "map" | "session-hit@1";

/** In the order in which reports list them. */
export const RANKING_METRICS: ReadonlyArray<RankingMetric> = [
  ...AT_CUTOFFS.flatMap((family) => CUTOFFS.map((k) => `${family}@${k}` as const)),
  "mrr",
  "map",
  "session-hit@1",
];

/** The same, for looking up any name. */
export const METRIC_NAMES: ReadonlyArray<string> = RANKING_METRICS;

export interface MetricOptions {
  /** The lowest grade that counts as relevant; 1 if absent. nDCG uses the grades themselves and ignores it. */
  readonly minRelevance?: number;
}

type Ranking = Pick<CaseRecord, "expected" | "expectedSessions" | "observed" | "error">;

interface RankedGold {
  readonly grade: number;
  /** From 1; infinite if no hit matches. */
  readonly rank: number;
}

const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

const discountedGain = (gold: ReadonlyArray<RankedGold>, k: number): number =>
  gold.reduce((sum, { grade, rank }) => (rank <= k ? sum + grade / Math.log2(rank + 1) : sum), 0);

/** `found` is ascending. A rank that holds several gold items is one useful hit. */
const sumOfPrecisions = (found: ReadonlyArray<number>): number => {
  let usefulHits = 0;
  let sum = 0;
  for (const [at, rank] of found.entries()) {
    if (rank !== found[at - 1]) usefulHits += 1;
    sum += usefulHits / rank;
  }
  return sum;
};

export const caseMetrics = (record: Ranking, { minRelevance = 1 }: MetricOptions = {}): Metrics => {
  const hits = record.error === null ? record.observed : [];
  const rankOf = firstRanks(hits);
  const gold = record.expected.map((item): RankedGold => ({ grade: item.relevance ?? 1, rank: rankOf(item) }));

  const relevant = gold.filter(({ grade }) => grade >= minRelevance).map(({ rank }) => rank);
  const found = relevant.filter(Number.isFinite).sort((a, b) => a - b);
  const foundBy = (k: number): Array<number> => found.filter((rank) => rank <= k);

  const gaining = gold.filter(({ grade }) => grade > 0);
  const ideal = gaining.toSorted((a, b) => b.grade - a.grade).map(({ grade }, at) => ({ grade, rank: at + 1 }));

  const metrics: Metrics = {};
  for (const k of CUTOFFS) metrics[`recall@${k}`] = share(foundBy(k).length, relevant.length);
  for (const k of CUTOFFS) metrics[`precision@${k}`] = new Set(foundBy(k)).size / k;
  for (const k of CUTOFFS) metrics[`hit@${k}`] = Number(foundBy(k).length > 0);
  // One hit that holds several gold items beats the ideal ranking, which gives each a rank of its own.
  for (const k of CUTOFFS) {
    metrics[`ndcg@${k}`] = Math.min(1, share(discountedGain(gaining, k), discountedGain(ideal, k)));
  }
  metrics.mrr = share(1, found[0] ?? 0);
  metrics.map = share(sumOfPrecisions(found), relevant.length);
  if (record.expectedSessions.length > 0) {
    metrics["session-hit@1"] = Number(record.expectedSessions.some((session) => session === hits[0]?.session));
  }
  return metrics;
};

/**
 * Totals over a stream of cases, in constant memory. A metric is taken over the cases that have it, as a mean unless
 * its rule says otherwise.
 */
export class MetricTotals {
  readonly #seen = new Map<string, { sum: number; max: number; cases: number }>();
  readonly #totals = new Map<string, Total>();

  add(metrics: Readonly<Metrics>, rules: ReadonlyArray<Rule> = []): this {
    for (const { metric, total } of rules) this.#totals.set(metric, total);
    for (const [name, value] of Object.entries(metrics)) {
      const { sum, max, cases } = this.#seen.get(name) ?? { sum: 0, max: value, cases: 0 };
      this.#seen.set(name, { sum: sum + value, max: Math.max(max, value), cases: cases + 1 });
    }
    return this;
  }

  /** Empty before the first case: a mean of nothing is absent, never NaN. */
  rows(): Array<{ readonly metric: string; readonly value: number; readonly cases: number }> {
    return Array.from(this.#seen, ([metric, { sum, max, cases }]) => {
      const value = { mean: sum / cases, sum, max }[this.#totals.get(metric) ?? "mean"];
      return { metric, value, cases };
    });
  }

  values(): Metrics {
    return Object.fromEntries(this.rows().map(({ metric, value }) => [metric, value]));
  }
}
