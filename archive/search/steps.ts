/**
 * The interfaces of the five steps of a ranking, which go from cheap signals on many windows to costly ones on a few:
 *
 *     sources → fusion → features → rerankers → passages
 *
 * A score is a sum of named parts, which `--explain` shows. Each source, feature or reranker adds the part of its name.
 */
import type { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Explanation } from "../../schemas/archive/results.js";
import type { Address } from "../index/catalog.js";
import type { Parts } from "../parts.js";
import type { Occurrence, Stretch } from "./occurrences.js";
import type { QueryPlan, SearchQuery } from "./query.js";
import type { ScopedView, WindowPlace, WindowText } from "./scope.js";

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
  /** What each address gains. Without them, a window scores only by the query's terms that it holds. */
  readonly scores?: ReadonlyArray<number>;
  /** The windows are hits even if they score nothing so far. */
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
  /** By clause of the plan; 0 for those that are not of the text. */
  readonly frequencies: ReadonlyArray<number>;
  readonly termScores: ReadonlyArray<number>;
  readonly parts: { -readonly [Part in keyof Explanation]: number };
  /** The sum of the parts so far. */
  score: number;
  /** A reranker may note here the stretch of the text that matched, which the snippet will then show. */
  match?: Stretch | undefined;
}

export type CandidatePool = ReadonlyMap<Address, CandidateWindow>;
export type Candidates = ReadonlyArray<CandidateWindow>;

/** Scores every window of the pool from what the index keeps in memory, without its text. */
export interface RankingFeature {
  readonly name: string;
  readonly scorer: (context: RankingContext, pool: CandidatePool) => (candidate: CandidateWindow) => number;
}

/**
 * Scores the shortlist, whose text has been read: the best `HEAD` windows after the features, in order, and then those
 * that a source shortlisted. It gives what each gains, by position, and may stop early.
 */
export interface Reranker {
  readonly name: string;
  readonly rerank: (context: RankingContext, shortlist: Candidates) => Searching<ReadonlyArray<number>>;
}

/** What is shown of a hit. Its text may be that of another window of the candidate's document. */
export interface RankedPassage extends WindowText {
  readonly candidate: CandidateWindow;
  readonly snippet: string;
}

export interface RankingSteps {
  readonly sources: ReadonlyArray<RankingSource>;
  /** Joins the proposals into one pool, whose scores can be compared. */
  readonly fusion: (context: RankingContext) => CandidatePool;
  readonly features: ReadonlyArray<RankingFeature>;
  readonly rerankers: ReadonlyArray<Reranker>;
  /** Chooses what to show of the best window of each document, and leaves their order and scores as they are. */
  readonly passages: (context: RankingContext, best: Candidates) => Searching<ReadonlyArray<RankedPassage>>;
}
