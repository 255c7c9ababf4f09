/**
 * The source to show and the confidence in it. Where the optional models are on, their reranker reads the likeliest
 * excerpts, and a second, small table of weights adds its opinion to that of the first.
 */
import { Effect, Either, Number as Numbers } from "effect";
import { chanceOf, type Features } from "../../text/linear-model.js";
import { meaningOf, type Searching } from "../search/search.js";
import { confidenceFeatures, type Evidence, type RankedEvidence } from "./evidence.js";
import { edgesOf } from "./intent.js";
import { type DecisionWeights, type GrowingWeights, scoreAt } from "./model.js";
import type { Findings } from "./retrieval.js";

export interface Judgement {
  /** The likeliest first. */
  readonly order: ReadonlyArray<RankedEvidence>;
  /** That the first one's excerpt holds the answer, and the features that say so. */
  readonly confidence: number;
  readonly features: Features;
}

const ranked = (evidence: ReadonlyArray<Evidence>, weights: GrowingWeights, smallness: number): Judgement["order"] => {
  const scores = evidence.map(({ features }) => scoreAt(weights, features, smallness));
  const odds = scores.map((score) => Math.exp(score - Math.max(...scores)));
  return evidence
    .map((one, at) => ({ ...one, chance: (odds[at] ?? 0) / Numbers.sumAll(odds) }))
    .sort((one, other) => other.chance - one.chance);
};

export const confidenceOf = (features: Features, { answerable, shown }: DecisionWeights, smallness: number): number =>
  chanceOf(scoreAt(answerable, features, smallness)) * chanceOf(scoreAt(shown, features, smallness));

export type Judge = (findings: Findings, evidence: ReadonlyArray<Evidence>, weights: DecisionWeights) => Judgement;

const judgeBy =
  (featuresOf: (findings: Findings, order: Judgement["order"]) => Features): Judge =>
  (findings, evidence, weights) => {
    const order = ranked(evidence, weights.source, findings.smallness);
    const features = featuresOf(findings, order);
    return { order, features, confidence: order.length > 0 ? confidenceOf(features, weights, findings.smallness) : 0 };
  };

export const judged: Judge = judgeBy(confidenceFeatures);

const RERANKED = 6;
/** Below this, no opinion of the reranker would bring a hint about, so most messages never wait for it. */
const LEAST_HOPE = 0.04;
/** Half of the hook's deadline. Models that take longer, as when they are starting, are done without. */
const MODELS_WAIT_MS = 1000;

/** The reranker's log odds for the first few excerpts. Undefined where it is off, late or not worth asking. */
export const opinionsOn: (
  message: string,
  judgement: Judgement,
  waitMs?: number,
) => Searching<ReadonlyArray<number> | undefined> = Effect.fnUntraced(function* (
  message,
  { order, confidence },
  waitMs = MODELS_WAIT_MS,
) {
  if (confidence < LEAST_HOPE) return undefined;
  const meaning = Either.getOrUndefined(yield* meaningOf(edgesOf(message), waitMs));
  if (meaning === undefined) return undefined;
  return yield* meaning.rerank(
    order.slice(0, RERANKED).map(({ window, excerpt }) => {
      const { author } = window.record.fields;
      return `${author === undefined ? "" : `${author}: `}${window.text.slice(excerpt.start, excerpt.end)}`;
    }),
  );
});

/** The first few sources, each with what the plain weights and the reranker make of it. */
export const withOpinions = (
  findings: Findings,
  { order }: Judgement,
  opinions: ReadonlyArray<number>,
  plain: DecisionWeights,
): ReadonlyArray<Evidence> =>
  order.slice(0, opinions.length).map((one, at) => {
    const asFirst = confidenceFeatures(findings, [one, ...order.filter((other) => other !== one)]);
    const reranker = opinions[at] ?? 0;
    const features = {
      plainChoice: Math.log(one.chance),
      plainAnswerable: scoreAt(plain.answerable, asFirst, findings.smallness),
      plainShown: scoreAt(plain.shown, asFirst, findings.smallness),
      reranker,
      rerankerAgainst: Math.min(0, reranker),
    };
    return { ...one, features };
  });

/** Of evidence that `withOpinions` gave. */
export const rejudged: Judge = judgeBy((_, order) => ({
  ...order[0]?.features,
  bias: 1,
  chance: order[0]?.chance ?? 0,
  bestOpinion: Math.max(...order.map(({ features }) => features.reranker ?? 0)),
}));
