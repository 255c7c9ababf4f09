/** One ranking for every query and all data: the list of its steps, and the loop that runs them. */
import { Effect } from "effect";
import { scoreOf, type Weights } from "../../text/linear-model.js";
import type { Address } from "../index/catalog.js";
import { timeAt } from "../index/segment.js";
import { bm25Source } from "./bm25.js";
import { exchangeFeature, neighbourFeature, neighbourSource, questionFeature, sessionFeature } from "./conversation.js";
import { exactReranker, exactRule, literalSource, pasteSource } from "./literals.js";
import { authorFeature, textFeature } from "./matches.js";
import { meaningFeature, passagesByMeaning, vectorReader, vectorSource } from "./model-steps.js";
import { type Occurrence, occurrencesIn } from "./occurrences.js";
import { passagesOf } from "./passages.js";
import { planQuery } from "./plan.js";
import { Pool } from "./pool.js";
import type { SearchQuery } from "./query.js";
import type { ScopedView } from "./scope.js";
import {
  addPart,
  type Candidates,
  type CandidateWindow,
  type Measures,
  type Proposal,
  type RankedPassage,
  type RankingContext,
  type RankingSource,
  type RankingSteps,
  type Searching,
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
const proposed = ({ proposals }: RankingContext, flag?: "areHits" | "areShortlisted"): Array<Address> =>
  [...proposals.values()].reduce<Array<Address>>(
    (all, proposal) => (flag === undefined || proposal[flag] ? all.concat(proposal.addresses) : all),
    [],
  );

/** The best first and, of equals, the newest. Within a document, the earlier window. */
const bestFirst = (one: CandidateWindow, other: CandidateWindow): number =>
  Math.sign(Math.fround(other.score) - Math.fround(one.score)) ||
  Math.sign(timeAt(other.columns, other.window) - timeAt(one.columns, one.window)) ||
  other.sequence - one.sequence ||
  one.address - other.address;

/** Adds to each candidate's score what a feature's values are worth, and gives those gains. */
const addGains = (candidates: Candidates, weights: Weights, measures: Measures): Float64Array => {
  const gains = new Float64Array(candidates.length);
  for (const [name, values] of Object.entries(measures)) {
    const weight = weights[name] ?? 0;
    for (let at = 0; at < gains.length; at++) gains[at] = (gains[at] ?? 0) + weight * (values[at] ?? 0);
  }
  let at = 0;
  for (const candidate of candidates) candidate.score += gains[at++] ?? 0;
  return gains;
};

const LEAST_SCORE = 1;

/** Lifts all scores alike until none is below `LEAST_SCORE`, and gives by how much. */
const addBase = (candidates: Candidates): number => {
  let base = 0;
  for (const { score } of candidates) base = Math.max(base, LEAST_SCORE - score);
  for (const candidate of candidates) candidate.score += base;
  return base;
};

export const rank: (
  scoped: ScopedView,
  query: SearchQuery,
  limit: number,
  steps?: RankingSteps,
) => Searching<ReadonlyArray<RankedPassage>> = Effect.fnUntraced(function* (
  scoped,
  query,
  limit,
  steps = stepsFor(query),
) {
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

  const pool = new Pool(context, proposed(context), new Set(proposed(context, "areHits")));
  const { candidates } = pool;
  const weights = steps.weights(context);

  const features = steps.features.map(({ name, measure }) => ({
    name,
    gains: addGains(candidates, weights[name] ?? {}, measure(context, pool)),
  }));
  const base = addBase(candidates);

  const shortlisted = new Set(proposed(context, "areShortlisted"));
  const ranked = candidates.toSorted(bestFirst);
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
  const bestOfEachDocument = ranked.sort(bestFirst).filter(({ sequence }) => !seen.has(sequence) && seen.add(sequence));
  const hits = yield* varied(context, bestOfEachDocument, scoreOfGrade);
  for (const hit of hits) {
    const at = candidates.indexOf(hit);
    const parts = features.map(({ name, gains }) => [name, (hit.parts[name] ?? 0) + (gains[at] ?? 0)]);
    hit.parts = { ...hit.parts, ...Object.fromEntries(parts), base };
  }
  return yield* steps.passages(context, hits);
});
