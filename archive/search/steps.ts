/**
 * The interfaces of the five steps of a ranking, which go from cheap signals on many windows to costly ones on a few:
 *
 *     sources → fusion → features → rerankers → passages
 *
 * A score is a sum of named parts, which `--explain` shows. A source, a feature or a reranker adds the part of its name.
 */
import type { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Explanation } from "../../schemas/archive/results.js";
import type { Address } from "../index/catalog.js";
import type { Parts } from "../parts.js";
import type { Occurrence, Stretch } from "./occurrences.js";
import type { QueryPlan, SearchQuery } from "./query.js";
import type { ScopedView, WindowPlace, WindowText } from "./scope.js";

/** How many of the best windows have their neighbours proposed, and later their text read. */
export const HEAD = 20;

export type Searching<A> = Effect.Effect<A, StoreError, Parts>;

/** One search, as every step sees it. */
export interface RankingContext extends ScopedView {
  readonly query: SearchQuery;
  readonly plan: QueryPlan;
  /** How many documents are wanted. */
  readonly limit: number;
  /** What the sources that have run so far proposed. */
  readonly proposals: ReadonlyMap<RankingSource, Proposal>;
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
  /** How many documents answer the query outright. If any do, later steps only fill the list and skip their costly work. */
  readonly answers?: number;
}

export const answersSoFar = ({ proposals }: RankingContext): number =>
  Math.max(0, ...[...proposals.values()].map(({ answers = 0 }) => answers));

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
  /** The stretch of its text that a reranker found to match, which the snippet will show. */
  match: Stretch | undefined;
}

export type CandidatePool = ReadonlyMap<Address, CandidateWindow>;

/** Joins the proposals into one pool, whose scores can be compared. */
type Fusion = (context: RankingContext) => CandidatePool;

/** Scores every window of the pool from what the index keeps in memory, without its text. */
export interface RankingFeature {
  readonly name: string;
  readonly scorer: (context: RankingContext, pool: CandidatePool) => (candidate: CandidateWindow) => number;
}

export interface Reranked {
  readonly gain: number;
  readonly match?: Stretch | undefined;
}

/**
 * Scores the shortlist, whose text has been read: the best `HEAD` windows after the features, in order, and then those
 * that a source shortlisted. The results are by position in it, and may end early.
 */
export interface Reranker {
  readonly name: string;
  readonly rerank: (
    context: RankingContext,
    shortlist: ReadonlyArray<CandidateWindow>,
  ) => Searching<ReadonlyArray<Reranked>>;
}

/** What is shown of a hit. Its text may be that of another window of the candidate's document. */
export interface RankedPassage extends WindowText {
  readonly candidate: CandidateWindow;
  readonly snippet: string;
}

/** Chooses what to show of the best window of each document, and leaves their order and scores as they are. */
export type PassageChooser = (
  context: RankingContext,
  best: ReadonlyArray<CandidateWindow>,
) => Searching<ReadonlyArray<RankedPassage>>;

export interface RankingSteps {
  readonly sources: ReadonlyArray<RankingSource>;
  readonly fusion: Fusion;
  readonly features: ReadonlyArray<RankingFeature>;
  readonly rerankers: ReadonlyArray<Reranker>;
  readonly passages: PassageChooser;
}
