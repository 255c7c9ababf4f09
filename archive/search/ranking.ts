/** One ranking for every query and all data: the list of its steps, and the loop that runs them. */
import { Effect } from "effect";
import { scoreOf, type Weights } from "../../text/linear-model.js";
import type { Address } from "../index/catalog.js";
import { bm25Source, candidatesAt } from "./bm25.js";
import { exchangeFeature, neighbourFeature, neighbourSource, questionFeature, sessionFeature } from "./conversation.js";
import { exchangesOf, NO_EXCHANGE } from "./exchanges.js";
import { exactReranker, exactRule, literalSource, pasteSource } from "./literals.js";
import { authorFeature, textFeature } from "./matches.js";
import { meaningFeature, passagesByMeaning, vectorReader, vectorSource } from "./model-steps.js";
import { type Occurrence, occurrencesIn } from "./occurrences.js";
import { passagesOf } from "./passages.js";
import { planQuery } from "./plan.js";
import type { SearchQuery } from "./query.js";
import type { ScopedView } from "./scope.js";
import {
  addPart,
  type CandidatePool,
  type Candidates,
  type CandidateWindow,
  type Proposal,
  type RankedPassage,
  type RankingContext,
  type RankingSource,
  type RankingSteps,
  type Searching,
  type Values,
} from "./steps.js";
import { dateFeature, orderSource, overviewRule, periodSource } from "./time-sources.js";
import { lengthFeature, turnFeature, workFeature } from "./turns.js";
import { varied } from "./variety.js";
import { HEAD, HYBRID_WEIGHTS, RANKING_WEIGHTS } from "./weights.js";
import { answerReranker, proximityReranker } from "./wording.js";

/** Each list runs in its order. */
export const STEPS: RankingSteps = {
  sources: [literalSource, bm25Source, periodSource, orderSource, neighbourSource, pasteSource],
  features: [
    textFeature,
    authorFeature,
    dateFeature,
    turnFeature,
    workFeature,
    lengthFeature,
    questionFeature,
    neighbourFeature,
    exchangeFeature,
    sessionFeature,
  ],
  rerankers: [proximityReranker, answerReranker, exactReranker],
  rules: [exactRule, overviewRule],
  weights: () => RANKING_WEIGHTS,
  passages: passagesOf(),
};

/** The steps where the models answer. */
export const HYBRID_STEPS: RankingSteps = {
  ...STEPS,
  sources: [...STEPS.sources, vectorSource, vectorReader],
  features: [...STEPS.features, meaningFeature],
  weights: () => HYBRID_WEIGHTS,
  passages: passagesByMeaning(),
};

export const stepsFor = ({ meaning }: Pick<SearchQuery, "meaning">, snippetLength?: number): RankingSteps =>
  meaning
    ? { ...HYBRID_STEPS, passages: passagesByMeaning(snippetLength) }
    : { ...STEPS, passages: passagesOf(snippetLength) };

/** What all sources proposed, or those whose proposal has a flag. */
const proposed = ({ proposals }: RankingContext, flag?: "areHits" | "areShortlisted"): Set<Address> =>
  new Set(
    [...proposals.values()].flatMap((proposal) => (flag === undefined || proposal[flag] ? proposal.addresses : [])),
  );

/** Joins the proposals. Features lift a window, but do not make a hit of one that matches nothing itself. */
const poolOf = (context: RankingContext): CandidatePool => {
  const windows = candidatesAt(context, proposed(context));
  const hits = proposed(context, "areHits");
  const candidates = [...windows.values()].filter((one) => one.bm25 > 0 || hits.has(one.address));
  const exchanges = exchangesOf(context, candidates);
  return {
    candidates,
    at: (address) => (address === undefined ? undefined : windows.get(address)),
    exchangeOf: ({ address }) => exchanges.get(address) ?? NO_EXCHANGE,
    unit: candidates.reduce((best, { bm25 }) => Math.max(best, bm25), 0) || 1,
  };
};

/** The best first and, of equals, the newest. Within a document, the earlier window. */
const bestFirst = (candidates: Candidates): Array<CandidateWindow> =>
  candidates.toSorted(
    (one, other) =>
      Math.fround(other.score) - Math.fround(one.score) ||
      (other.columns.time[other.window] ?? 0) - (one.columns.time[one.window] ?? 0) ||
      other.sequence - one.sequence ||
      one.address - other.address,
  );

/** As `scoreOf`, but it finds the weights by name only once. */
const scorerOf = (
  weights: Weights,
  valuesOf: (candidate: CandidateWindow) => Values,
): ((candidate: CandidateWindow) => number) => {
  let inOrder: ReadonlyArray<number> | undefined;
  return (candidate) => {
    const values = valuesOf(candidate);
    inOrder ??= Object.keys(values).map((name) => weights[name] ?? 0);
    let score = 0;
    let at = 0;
    for (const name in values) score += (inOrder[at++] ?? 0) * (values[name] ?? 0);
    return score;
  };
};

const LEAST_SCORE = 1;

export const rank = (
  scoped: ScopedView,
  query: SearchQuery,
  limit: number,
  steps: RankingSteps = stepsFor(query),
): Searching<ReadonlyArray<RankedPassage>> =>
  Effect.gen(function* () {
    const { texts } = scoped;
    const plan = yield* planQuery(scoped, query);
    const occurrences = new Map<Address, ReadonlyArray<Occurrence>>();
    const occurrencesAt = (address: Address): ReadonlyArray<Occurrence> => {
      const found =
        occurrences.get(address) ?? occurrencesIn(texts.get(address)?.text ?? "", plan.weights, plan.variants);
      occurrences.set(address, found);
      return found;
    };
    const proposals = new Map<RankingSource, Proposal>();
    const answers = (): number => Math.max(0, ...[...proposals.values()].map((proposal) => proposal.answers ?? 0));
    const context: RankingContext = { ...scoped, query, plan, limit, proposals, answers, occurrencesAt };

    for (const source of steps.sources) proposals.set(source, yield* source.propose(context));

    const pool = poolOf(context);
    const { candidates } = pool;
    const weights = steps.weights(context);

    const features = steps.features.map(({ name, measure }) => ({
      name,
      gainOf: scorerOf(weights[name] ?? {}, measure(context, pool)),
    }));
    for (const { gainOf } of features) for (const candidate of candidates) candidate.score += gainOf(candidate);
    const base = candidates.reduce((most, { score }) => Math.max(most, LEAST_SCORE - score), 0);
    for (const candidate of candidates) candidate.score += base;

    const shortlisted = proposed(context, "areShortlisted");
    const ranked = bestFirst(candidates);
    const shortlist = ranked.filter(({ address }, at) => at < HEAD || shortlisted.has(address));
    yield* texts.read(shortlist);
    for (const { name, measure } of steps.rerankers) {
      const gains = (yield* measure(context, shortlist, pool)).map((values) => scoreOf(weights[name] ?? {}, values));
      // No window falls behind those that were not measured.
      const least = gains.reduce((lowest, gain) => Math.min(lowest, gain), 0);
      for (const [at, candidate] of shortlist.slice(0, gains.length).entries())
        addPart(candidate, name, (gains[at] ?? 0) - least);
    }

    const scoreOfGrade = shortlist.reduce((best, { score }) => Math.max(best, score), 0);
    for (const { name, grade } of steps.rules) {
      const grades = grade(context, shortlist);
      for (const [at, candidate] of shortlist.entries()) {
        candidate.grade += grades[at] ?? 0;
        addPart(candidate, name, (grades[at] ?? 0) * scoreOfGrade);
      }
    }

    const seen = new Set<number>();
    const bestOfEachDocument = bestFirst(ranked).filter(({ sequence }) => !seen.has(sequence) && seen.add(sequence));
    const hits = yield* varied(context, bestOfEachDocument, scoreOfGrade);
    // Only the hits' scores are ever explained, and measuring those few again costs less than keeping every part.
    for (const hit of hits) {
      for (const { name, gainOf } of features) hit.parts[name] = (hit.parts[name] ?? 0) + gainOf(hit);
      hit.parts.base = base;
    }
    return yield* steps.passages(context, hits);
  });
