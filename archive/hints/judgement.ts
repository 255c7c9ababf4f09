/**
 * The source to show and the confidence in it. Where the optional models are on, their reranker reads the likeliest
 * excerpts, and a second, small table of weights adds its opinion to that of the first.
 */
import { Effect, Either } from "effect";
import { chanceOf, type Features, scoreOf } from "../../text/linear-model.js";
import { meaningOf, type Searching } from "../search/search.js";
import { confidenceFeatures, type Evidence, type RankedEvidence, ranked } from "./evidence.js";
import { edgesOf, type Intent } from "./intent.js";
import type { DecisionWeights } from "./model.js";
import type { Findings } from "./retrieval.js";

export interface Judgement {
  /** The likeliest first. */
  readonly order: ReadonlyArray<RankedEvidence>;
  /** That the first one's excerpt holds the answer, and the features that say so. */
  readonly confidence: number;
  readonly features: Features;
}

const judgementOf = (order: Judgement["order"], features: Features, weights: DecisionWeights): Judgement => ({
  order,
  features,
  confidence: order.length > 0 ? chanceOf(scoreOf(weights.confidence, features)) : 0,
});

export const judged = (
  findings: Findings,
  intent: Intent,
  evidence: ReadonlyArray<Evidence>,
  weights: DecisionWeights,
): Judgement => {
  const order = ranked(evidence, weights.source);
  return judgementOf(order, confidenceFeatures(findings, intent, order), weights);
};

const RERANKED = 5;
/** Below this, no opinion of the reranker would bring a hint about, so most messages never wait for it. */
const LEAST_HOPE = 0.04;
/** Half of the hook's deadline. Models that take longer, as when they are starting, are done without. */
const MODELS_WAIT_MS = 1000;

/** The reranker's log odds for the first few excerpts. Undefined where it is off, late or not worth asking. */
export const opinionsOn = (
  message: string,
  { order, confidence }: Judgement,
  waitMs: number = MODELS_WAIT_MS,
): Searching<ReadonlyArray<number> | undefined> =>
  Effect.gen(function* () {
    if (confidence < LEAST_HOPE) return undefined;
    const meaning = Either.getOrUndefined(yield* meaningOf(edgesOf(message), waitMs));
    const texts = order.slice(0, RERANKED).map(({ window, excerpt }) => {
      const { author } = window.record.fields;
      return `${author === undefined ? "" : `${author}: `}${window.text.slice(excerpt.start, excerpt.end)}`;
    });
    return meaning && (yield* meaning.rerank(texts));
  });

/** The first few sources, each with what the plain weights and the reranker make of it. */
export const withOpinions = (
  findings: Findings,
  intent: Intent,
  { order }: Judgement,
  opinions: ReadonlyArray<number>,
  plain: DecisionWeights,
): ReadonlyArray<Evidence> =>
  order.slice(0, opinions.length).map((one, at) => {
    const asFirst = confidenceFeatures(findings, intent, [one, ...order.filter((other) => other !== one)]);
    const reranker = opinions[at] ?? 0;
    const features = {
      plainChoice: Math.log(one.chance),
      plainConfidence: scoreOf(plain.confidence, asFirst),
      reranker,
      rerankerAgainst: Math.min(0, reranker),
    };
    return { ...one, features };
  });

export const rejudged = (evidence: ReadonlyArray<Evidence>, weights: DecisionWeights): Judgement => {
  const order = ranked(evidence, weights.source);
  return judgementOf(order, { ...order[0]?.features, bias: 1, chance: order[0]?.chance ?? 0 }, weights);
};
