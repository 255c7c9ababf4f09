/** One ranking for every query and all data: the list of its steps, and the loop that runs them. */
import { Effect } from "effect";
import type { Address } from "../index/catalog.js";
import { bm25Source, candidatesAt } from "./bm25.js";
import { neighbourFeature, neighbourSource, questionFeature, sessionFeature } from "./conversation.js";
import { exactReranker, literalSource, pasteSource } from "./literals.js";
import { type Occurrence, occurrencesIn } from "./occurrences.js";
import { choosePassages, proximityReranker } from "./passages.js";
import { planQuery, type SearchQuery } from "./query.js";
import type { ScopedView } from "./scope.js";
import {
  type CandidatePool,
  type CandidateWindow,
  HEAD,
  type Proposal,
  type RankedPassage,
  type RankingContext,
  type RankingSource,
  type RankingSteps,
  type Searching,
} from "./steps.js";

const addPart = (candidate: CandidateWindow | undefined, name: string, value: number): void => {
  if (candidate === undefined) return;
  candidate.parts[name] = (candidate.parts[name] ?? 0) + value;
  candidate.score += value;
};

const proposedWhere = (
  { proposals }: RankingContext,
  holds: (proposal: Proposal) => boolean | undefined,
): Set<Address> => new Set([...proposals.values()].filter(holds).flatMap(({ addresses }) => addresses));

/** Every proposed window scores by the query's clauses, plus whatever its sources give it. */
const fuseBySum = (context: RankingContext): CandidatePool => {
  const pool = candidatesAt(
    context,
    context.plan.clauses,
    proposedWhere(context, () => true),
  );
  for (const [{ name }, { addresses, scores }] of context.proposals)
    if (scores) for (const [at, address] of addresses.entries()) addPart(pool.get(address), name, scores[at] ?? 0);
  // Features lift a window, but do not make a hit of one that matches nothing itself.
  const hits = proposedWhere(context, ({ areHits }) => areHits);
  for (const { address, score } of pool.values()) if (score === 0 && !hits.has(address)) pool.delete(address);
  return pool;
};

/** Each list runs in its order. */
export const STEPS: RankingSteps = {
  sources: [literalSource, bm25Source, neighbourSource, pasteSource],
  fusion: fuseBySum,
  features: [neighbourFeature, sessionFeature, questionFeature],
  rerankers: [proximityReranker, exactReranker],
  passages: choosePassages,
};

/** The best first and, of equals, the newest. Within a document, the earlier window. */
const bestFirst = (pool: CandidatePool): Array<CandidateWindow> =>
  [...pool.values()].sort(
    (one, other) =>
      Math.fround(other.score) - Math.fround(one.score) ||
      (other.columns.time[other.window] ?? 0) - (one.columns.time[one.window] ?? 0) ||
      other.sequence - one.sequence ||
      one.address - other.address,
  );

const firstOfEachDocument = (candidates: ReadonlyArray<CandidateWindow>): Array<CandidateWindow> => {
  const seen = new Set<number>();
  return candidates.filter(({ sequence }) => !seen.has(sequence) && seen.add(sequence));
};

export const rank = (
  scoped: ScopedView,
  query: SearchQuery,
  limit: number,
  steps: RankingSteps = STEPS,
): Searching<ReadonlyArray<RankedPassage>> =>
  Effect.gen(function* () {
    const { view, visibility, filters, texts } = scoped;
    const plan = yield* planQuery(scoped, query);
    const occurrences = new Map<Address, ReadonlyArray<Occurrence>>();
    const occurrencesAt = (address: Address): ReadonlyArray<Occurrence> => {
      const found = occurrences.get(address) ?? occurrencesIn(texts.get(address)?.text ?? "", plan.weights);
      occurrences.set(address, found);
      return found;
    };
    const proposals = new Map<RankingSource, Proposal>();
    const context: RankingContext = { view, visibility, filters, texts, query, plan, limit, proposals, occurrencesAt };

    for (const source of steps.sources) proposals.set(source, yield* source.propose(context));

    const pool = steps.fusion(context);

    for (const { name, scorer } of steps.features) {
      const score = scorer(context, pool);
      for (const candidate of pool.values()) addPart(candidate, name, score(candidate));
    }

    const shortlisted = proposedWhere(context, ({ areShortlisted }) => areShortlisted);
    const shortlist = bestFirst(pool).filter(({ address }, at) => at < HEAD || shortlisted.has(address));
    yield* texts.read(shortlist);
    for (const { name, rerank } of steps.rerankers) {
      const results = yield* rerank(context, shortlist);
      for (const [at, candidate] of shortlist.entries()) {
        addPart(candidate, name, results[at]?.gain ?? 0);
        candidate.match = results[at]?.match ?? candidate.match;
      }
    }

    return yield* steps.passages(context, firstOfEachDocument(bestFirst(pool)).slice(0, limit));
  });
