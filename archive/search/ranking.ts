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
import type {
  CandidateWindow,
  Proposal,
  RankedPassage,
  RankingContext,
  RankingSource,
  RankingSteps,
  Searching,
} from "./steps.js";
import { orderSource, periodFeature, periodSource } from "./time-sources.js";
import { HEAD } from "./weights.js";

const addPart = (candidate: CandidateWindow, name: string, value: number): void => {
  candidate.parts[name] = (candidate.parts[name] ?? 0) + value;
  candidate.score += value;
};

/** What all sources proposed, or those whose proposal has a flag. */
const proposed = ({ proposals }: RankingContext, flag?: "areHits" | "areShortlisted"): Set<Address> =>
  new Set(
    [...proposals.values()].flatMap((proposal) => (flag === undefined || proposal[flag] ? proposal.addresses : [])),
  );

/** Every proposed window scores by the query's clauses, plus whatever its sources give it. */
const fuseBySum: RankingSteps["fusion"] = (context) => {
  const pool = candidatesAt(context, proposed(context));
  for (const [{ name }, { addresses, scores = [] }] of context.proposals) {
    for (const [at, score] of scores.entries()) {
      const candidate = pool.get(addresses[at] ?? -1);
      if (candidate) addPart(candidate, name, score);
    }
  }
  // Features lift a window, but do not make a hit of one that matches nothing itself.
  const hits = proposed(context, "areHits");
  for (const { address, score } of pool.values()) if (score === 0 && !hits.has(address)) pool.delete(address);
  return pool;
};

/** Each list runs in its order. */
export const STEPS: RankingSteps = {
  sources: [literalSource, bm25Source, periodSource, orderSource, neighbourSource, pasteSource],
  fusion: fuseBySum,
  features: [neighbourFeature, sessionFeature, periodFeature, questionFeature],
  rerankers: [proximityReranker, exactReranker],
  passages: choosePassages,
};

/** The best first and, of equals, the newest. Within a document, the earlier window. */
const bestFirst = (pool: ReadonlyMap<Address, CandidateWindow>): Array<CandidateWindow> =>
  [...pool.values()].sort(
    (one, other) =>
      Math.fround(other.score) - Math.fround(one.score) ||
      (other.columns.time[other.window] ?? 0) - (one.columns.time[one.window] ?? 0) ||
      other.sequence - one.sequence ||
      one.address - other.address,
  );

export const rank = (
  scoped: ScopedView,
  query: SearchQuery,
  limit: number,
  steps: RankingSteps = STEPS,
): Searching<ReadonlyArray<RankedPassage>> =>
  Effect.gen(function* () {
    const { texts } = scoped;
    const plan = yield* planQuery(scoped, query);
    const occurrences = new Map<Address, ReadonlyArray<Occurrence>>();
    const occurrencesAt = (address: Address): ReadonlyArray<Occurrence> => {
      const found = occurrences.get(address) ?? occurrencesIn(texts.get(address)?.text ?? "", plan.weights);
      occurrences.set(address, found);
      return found;
    };
    const proposals = new Map<RankingSource, Proposal>();
    const answers = (): number => Math.max(0, ...[...proposals.values()].map((proposal) => proposal.answers ?? 0));
    const context: RankingContext = { ...scoped, query, plan, limit, proposals, answers, occurrencesAt };

    for (const source of steps.sources) proposals.set(source, yield* source.propose(context));

    const pool = steps.fusion(context);

    for (const { name, scorer } of steps.features) {
      const score = scorer(context, pool);
      for (const candidate of pool.values()) addPart(candidate, name, score(candidate));
    }

    const shortlisted = proposed(context, "areShortlisted");
    const shortlist = bestFirst(pool).filter(({ address }, at) => at < HEAD || shortlisted.has(address));
    yield* texts.read(shortlist);
    for (const { name, rerank } of steps.rerankers) {
      const gains = yield* rerank(context, shortlist);
      for (const [at, candidate] of shortlist.entries()) addPart(candidate, name, gains[at] ?? 0);
    }

    const seen = new Set<number>();
    const bestOfEachDocument = bestFirst(pool).filter(({ sequence }) => !seen.has(sequence) && seen.add(sequence));
    return yield* steps.passages(context, bestOfEachDocument.slice(0, limit));
  });
