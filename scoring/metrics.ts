/**
 * The metrics of one case, and their totals over many. docs/reference/metrics.md defines them. Those that trec_eval has
 * follow it, and `ndcg-any` follows LongMemEval (Wu et al. 2025).
 */
import {
  type AtCutoff,
  atCutoff,
  BASIC_METRICS,
  type MetricFamily,
  RANKING_METRICS,
} from "../schemas/evaluation/metric-names.js";
import {
  type CaseRecord,
  idsOf,
  type ObservedHit,
  type Rule,
  type TableRow,
  type Total,
} from "../schemas/evaluation/records.js";
import type { Gold } from "../schemas/evaluation/suite.js";
import { checkMetrics } from "./rules.js";
import { percentile, sum } from "./statistics.js";

export { directionOf, isSearchMetric, METRIC_NAMES, RANKING_METRICS } from "../schemas/evaluation/metric-names.js";

/**
 * Evidence longer than this may fit no window, so a hit need only hold `LONG_GOLD_PART` bytes of it. Both are fixed
 * sizes, so that no backend can change what counts by changing its windows.
 */
const LONG_GOLD = 2048;
const LONG_GOLD_PART = 1024;

/** Of a hit that names the gold's document. Its range says nothing about its sources. */
const holds = (hit: ObservedHit, gold: Gold): boolean => {
  if (hit.documentId !== gold.documentId || hit.start === undefined || hit.end === undefined) return true;
  if (gold.start === undefined || gold.end === undefined) return true;
  const length = gold.end - gold.start;
  const overlap = Math.min(hit.end, gold.end) - Math.max(hit.start, gold.start);
  return overlap >= (length > LONG_GOLD ? LONG_GOLD_PART : length);
};

const NEVER = Number.POSITIVE_INFINITY;

/** Gives the rank, from 1, of the first hit that matches a gold item, or infinity. */
export const firstRanks = (hits: ReadonlyArray<ObservedHit>): ((gold: Gold) => number) => {
  const byDocument = new Map<string, Array<{ readonly hit: ObservedHit; readonly rank: number }>>();
  for (const [at, hit] of hits.entries()) {
    for (const id of idsOf(hit)) {
      const ranked = byDocument.get(id) ?? [];
      ranked.push({ hit, rank: at + 1 });
      byDocument.set(id, ranked);
    }
  }
  return (gold) => byDocument.get(gold.documentId)?.find(({ hit }) => holds(hit, gold))?.rank ?? NEVER;
};

/** The rank of each session by its first hit. A hit of no known session takes a place of its own. */
const sessionRanks = (hits: ReadonlyArray<ObservedHit>): ReadonlyMap<string | symbol, number> => {
  const sessions = hits.flatMap(({ session, sessions = [] }): ReadonlyArray<string | symbol> => {
    const own = session === undefined ? sessions : [session, ...sessions];
    return own.length > 0 ? own : [Symbol()];
  });
  return new Map(Array.from(new Set(sessions), (session, at) => [session, at + 1]));
};

export type Metrics = Record<string, number>;

export interface MetricOptions {
  /** The lowest grade that counts as relevant; 1 if absent. nDCG uses the grades themselves and ignores it. */
  readonly minRelevance?: number;
  /** Metrics at other cutoffs, beside the usual ones and those that the record asks for. */
  readonly extra?: ReadonlyArray<string>;
}

type Ranking = Omit<CaseRecord, "suite" | "backend" | "caseId" | "tags" | "latencyMs" | "query">;

interface RankedGold {
  readonly grade: number;
  /** From 1; infinite if no hit matches. */
  readonly rank: number;
}

type Ranks = ReadonlyArray<number>;

const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

const upTo = (ranks: Ranks, k: number): Ranks => ranks.filter((rank) => rank <= k);

const allBy = (ranks: Ranks, k: number): number => Number(ranks.length > 0 && ranks.every((rank) => rank <= k));

const discountedGain = (gold: ReadonlyArray<RankedGold>, k: number): number =>
  gold.reduce((total, { grade, rank }) => (rank <= k ? total + grade / Math.log2(rank + 1) : total), 0);

/** Without grades, and with the first two ranks undiscounted. */
const ndcgAny = (ranks: Ranks, k: number): number => {
  const gain = (each: Ranks): number => sum(upTo(each, k).map((rank) => 1 / Math.max(1, Math.log2(rank))));
  return Math.min(1, share(gain(ranks), gain(ranks.map((_, at) => at + 1))));
};

/** `found` is ascending. A rank that holds several gold items is one useful hit. */
const sumOfPrecisions = (found: Ranks): number => {
  let usefulHits = 0;
  let total = 0;
  for (const [at, rank] of found.entries()) {
    if (rank !== found[at - 1]) usefulHits += 1;
    total += usefulHits / rank;
  }
  return total;
};

/** The metrics that a case has. Its labels decide which, so that a backend cannot take a case out of one. */
type Scores = { readonly [Family in MetricFamily]?: (k: number) => number } & {
  readonly [Name in "mrr" | "map" | "abstention"]?: number;
};

const goldScores = (expected: ReadonlyArray<Gold>, hits: ReadonlyArray<ObservedHit>, minRelevance: number): Scores => {
  const rankOf = firstRanks(hits);
  const gold = expected.map((item): RankedGold => ({ grade: item.relevance ?? 1, rank: rankOf(item) }));
  const relevant = gold.filter(({ grade }) => grade >= minRelevance).map(({ rank }) => rank);
  const found = relevant.filter(Number.isFinite).sort((a, b) => a - b);
  const gaining = gold.filter(({ grade }) => grade > 0);
  const ideal = gaining.toSorted((a, b) => b.grade - a.grade).map(({ grade }, at) => ({ grade, rank: at + 1 }));
  return {
    recall: (k) => share(upTo(found, k).length, relevant.length),
    precision: (k) => new Set(upTo(found, k)).size / k,
    hit: (k) => Number(upTo(found, k).length > 0),
    // One hit that holds several gold items beats the ideal ranking, which gives each a rank of its own.
    ndcg: (k) => Math.min(1, share(discountedGain(gaining, k), discountedGain(ideal, k))),
    "recall-all": (k) => allBy(relevant, k),
    "ndcg-any": (k) => ndcgAny(relevant, k),
    mrr: share(1, found[0] ?? 0),
    map: share(sumOfPrecisions(found), relevant.length),
  };
};

const sessionScores = (expected: ReadonlyArray<string>, hits: ReadonlyArray<ObservedHit>): Scores => {
  const ranked = sessionRanks(hits);
  const ranks = Array.from(new Set(expected), (session) => ranked.get(session) ?? NEVER);
  return {
    "session-hit": (k) => Number(upTo(ranks, k).length > 0),
    "session-recall-all": (k) => allBy(ranks, k),
    "session-ndcg-any": (k) => ndcgAny(ranks, k),
  };
};

const scoresOf = (record: Ranking, minRelevance: number): Scores => {
  const { expected, expectedSessions, answers = 0, forbidden = [], expectsNothing = false, scale = null } = record;
  const answered = record.error === null;
  const hits = answered ? record.observed : [];
  const anyBy = (isWanted: (hit: ObservedHit) => boolean | undefined): ((k: number) => number) => {
    const at = hits.findIndex(isWanted);
    return (k) => Number(at >= 0 && at < k);
  };
  const banned = new Set(forbidden);
  const isMeasured = record.digest !== undefined;
  return {
    ...((expected.length > 0 || !isMeasured) && goldScores(expected, hits, minRelevance)),
    ...(expectedSessions.length > 0 && sessionScores(expectedSessions, hits)),
    ...(answers > 0 && {
      "answer-hit": anyBy(({ holdsAnswer }) => holdsAnswer),
      "snippet-hit": anyBy(({ showsAnswer }) => showsAnswer),
    }),
    // A backend that is down must not pass for one that returns nothing stale.
    ...(banned.size > 0 && {
      forbidden: answered ? anyBy((hit) => idsOf(hit).some((id) => banned.has(id))) : () => 1,
    }),
    ...(expectsNothing && { abstention: Number(answered && hits.length === 0) }),
    // The text of a generated corpus is not at hand when its cases are scored.
    ...(isMeasured &&
      answered &&
      scale === null && { "returned-tokens": (k) => sum(hits.slice(0, k).map(({ tokens = 0 }) => tokens)) }),
  };
};

const CUTOFF_OF = new Map<string, AtCutoff | undefined>(RANKING_METRICS.map((name) => [name, atCutoff(name)]));

const scoreOn = (scores: Scores, name: string): number | undefined => {
  if (name === "mrr" || name === "map" || name === "abstention") return scores[name];
  const cutoff = CUTOFF_OF.get(name) ?? atCutoff(name);
  return cutoff && scores[cutoff.family]?.(cutoff.k);
};

export const caseMetrics = (record: Ranking, { minRelevance = 1, extra = [] }: MetricOptions = {}): Metrics => {
  const scores = scoresOf(record, minRelevance);
  const usual = record.digest === undefined ? BASIC_METRICS : RANKING_METRICS;
  const metrics: Metrics = {};
  for (const name of [...usual, ...(record.extraMetrics ?? []), ...extra]) {
    const value = scoreOn(scores, name);
    if (value !== undefined) metrics[name] = value;
  }
  return Object.assign(metrics, record.figures);
};

const PERCENTILES: ReadonlyMap<string, number> = new Map([
  ["latency-p50-ms", 50],
  ["latency-p95-ms", 95],
]);

/**
 * Totals over a stream of cases, which cost memory only for their latencies. A metric is taken over the cases that have
 * it, as a mean unless its rule says otherwise.
 */
export class MetricTotals {
  readonly #seen = new Map<string, { sum: number; max: number; cases: number }>();
  readonly #totals = new Map<string, Total>();
  readonly #latencies: Array<number> = [];

  add(metrics: Readonly<Metrics>, rules: ReadonlyArray<Rule> = []): this {
    for (const { metric, total } of rules) this.#totals.set(metric, total);
    for (const [name, value] of Object.entries(metrics)) {
      const { sum, max, cases } = this.#seen.get(name) ?? { sum: 0, max: value, cases: 0 };
      this.#seen.set(name, { sum: sum + value, max: Math.max(max, value), cases: cases + 1 });
    }
    return this;
  }

  /** Adds every metric of a record. The time that an error took is no latency, lest an outage pass for a change of speed. */
  addRecord(record: TableRow<"cases">): this {
    if ("rules" in record) this.add(checkMetrics(record), record.rules);
    else this.add(caseMetrics(record));
    if (record.digest === undefined) return this;
    if (record.error === null) this.#latencies.push(record.latencyMs);
    return this.add({ "error-rate": Number(record.error !== null) });
  }

  /** Empty before the first case: a mean of nothing is absent, never NaN. */
  rows(): Array<{ readonly metric: string; readonly value: number; readonly cases: number }> {
    const totals = Array.from(this.#seen, ([metric, { sum, max, cases }]) => {
      const value = { mean: sum / cases, sum, max }[this.#totals.get(metric) ?? "mean"];
      return { metric, value, cases };
    });
    const latencies = [...PERCENTILES].flatMap(([metric, percent]) => {
      const value = percentile(this.#latencies, percent);
      return value === undefined ? [] : [{ metric, value, cases: this.#latencies.length }];
    });
    return [...totals, ...latencies];
  }

  values(): Metrics {
    return Object.fromEntries(this.rows().map(({ metric, value }) => [metric, value]));
  }
}
