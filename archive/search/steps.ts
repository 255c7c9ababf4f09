/**
 * The interfaces of the steps of a ranking, which go from cheap signals on many windows to costly ones on a few:
 *
 *     sources → fusion → features → rerankers → rules → variety → passages
 *
 * Features and rerankers only measure. What each of their values is worth stands in a table of fitted weights. A score
 * is a sum of named parts, which `--explain` shows: each feature, reranker or rule adds to the part of its name.
 */
import type { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Explanation } from "../../schemas/archive/results.js";
import type { Address } from "../index/catalog.js";
import type { Parts } from "../parts.js";
import type { Exchange } from "./exchanges.js";
import type { Occurrence, Stretch } from "./occurrences.js";
import type { QueryPlan } from "./plan.js";
import type { SearchQuery } from "./query.js";
import type { ScopedView, WindowPlace, WindowText } from "./scope.js";
import type { RankingWeights } from "./weights.js";

export type Searching<A> = Effect.Effect<A, StoreError, Parts>;

/** One search, as every step sees it. */
export interface RankingContext extends ScopedView {
  readonly query: SearchQuery;
  readonly plan: QueryPlan;
  /** How many documents are wanted. */
  readonly limit: number;
  /** What the sources that have run so far proposed. */
  readonly proposals: ReadonlyMap<RankingSource, Proposal>;
  /** The most `answers` of those proposals. */
  readonly answers: () => number;
  /** Where the query's terms stand in a window whose text has been read. */
  readonly occurrencesAt: (address: Address) => ReadonlyArray<Occurrence>;
}

export interface Proposal {
  readonly addresses: ReadonlyArray<Address>;
  /** The windows are hits even if they hold none of the query's terms. */
  readonly areHits?: boolean;
  /** The rerankers see the windows, however low they rank. */
  readonly areShortlisted?: boolean;
  /** How many documents answer the query outright. If any do, later steps skip costly work and only fill the list. */
  readonly answers?: number;
}

/** Proposes windows. Sources run in the order of their list, so one may build on what earlier ones proposed. */
export interface RankingSource {
  readonly name: string;
  readonly propose: (context: RankingContext) => Searching<Proposal>;
}

export interface CandidateWindow extends WindowPlace {
  /** Where its terms start in the pool's `frequencies` and `termScores`. */
  readonly row: number;
  /** The sum of the terms' scores. */
  bm25: number;
  /** The query names its author. */
  isByNamed: boolean;
  /** Only a hit has all of them. */
  parts: Explanation;
  /** The sum of the parts so far. */
  score: number;
  /** The sum of the grades that rules gave it. */
  grade: number;
  /** A step may note here the stretch of the text that matched, which the snippet will then show. */
  match: Stretch | undefined;
}

export type Candidates = ReadonlyArray<CandidateWindow>;

/** The windows that all sources proposed, as far as they are in scope. */
export interface CandidatePool {
  /** Those that may become hits. The others are only their context. */
  readonly candidates: Candidates;
  /** The number of the plan's clauses, and so the width of a row of the next two. */
  readonly terms: number;
  /** 0 for a clause that is not of the text. */
  readonly frequencies: Uint16Array;
  readonly termScores: Float64Array;
  /** The best BM25, by which features divide theirs, so that one weight serves short queries and long ones. */
  readonly unit: number;
  /** By a candidate's position: that of its session in `sessionKeys`, which are as `sessionOf` gives them. */
  readonly sessions: Int32Array;
  readonly sessionKeys: ReadonlyArray<number>;
  at(address: Address | undefined): CandidateWindow | undefined;
  exchangeOf(candidate: CandidateWindow): Exchange;
  /** Zeros, for a feature to fill. */
  measures<Name extends string>(...names: ReadonlyArray<Name>): Record<Name, Float64Array>;
}

/** What is measured of a window, by the names of the weights. A value that is absent is 0. */
export type Values = Readonly<Record<string, number>>;

/** The same for all the candidates of a pool, by their positions. */
export type Measures = Readonly<Record<string, Float64Array>>;

/** Measures every candidate by what the index keeps in memory, without its text. */
export interface RankingFeature {
  readonly name: string;
  readonly measure: (context: RankingContext, pool: CandidatePool) => Measures;
}

/** For a feature that few searches use, and that may therefore cost an object for each candidate. */
export const measureEach = (pool: CandidatePool, valuesOf: (candidate: CandidateWindow) => Values): Measures => {
  const rows = pool.candidates.map(valuesOf);
  const measures = pool.measures(...Object.keys(rows[0] ?? {}));
  for (const [name, values] of Object.entries(measures)) values.set(rows.map((row) => row[name] ?? 0));
  return measures;
};

/**
 * Measures the shortlist, whose text has been read: the best `HEAD` windows after the features, in order, and then those
 * that a source shortlisted. It gives their values by position, and may stop early.
 */
export interface Reranker {
  readonly name: string;
  readonly measure: (
    context: RankingContext,
    shortlist: Candidates,
    pool: CandidatePool,
  ) => Searching<ReadonlyArray<Values>>;
}

/** Grades the shortlist by position, in whole numbers. One grade outweighs all that is fitted. */
export interface RankingRule {
  readonly name: string;
  readonly grade: (context: RankingContext, shortlist: Candidates) => ReadonlyArray<number>;
}

/** What is shown of a hit. Its text may be that of another window of the candidate's document. */
export interface RankedPassage extends WindowText {
  readonly candidate: CandidateWindow;
  readonly snippet: string;
}

export const addPart = (candidate: CandidateWindow, name: string, value: number): void => {
  candidate.parts = { ...candidate.parts, [name]: (candidate.parts[name] ?? 0) + value };
  candidate.score += value;
};

export interface RankingSteps {
  readonly sources: ReadonlyArray<RankingSource>;
  readonly features: ReadonlyArray<RankingFeature>;
  readonly rerankers: ReadonlyArray<Reranker>;
  readonly rules: ReadonlyArray<RankingRule>;
  /** Asked once the sources have run, so that it can go by which of them answered. */
  readonly weights: (context: RankingContext) => RankingWeights;
  /** Chooses what to show of the best window of each document, and leaves their order and scores as they are. */
  readonly passages: (context: RankingContext, best: Candidates) => Searching<ReadonlyArray<RankedPassage>>;
}
