/** All that is fitted of hints. `npm run fit:hints` writes the files. */
import { type Features, scoreOf, type Weights } from "../../text/linear-model.js";
import { EXCERPT_WEIGHTS } from "../search/search.js";
import type { IntentModel } from "./intent.js";
import intent from "./intent-weights.json" with { type: "json" };
import weights from "./weights.json" with { type: "json" };

/**
 * Evidence means something else in a young archive: any word may be new to it, and its best hit has no rivals. So a
 * feature has a second weight, which counts in full for an empty store and fades as the store grows.
 */
export interface GrowingWeights {
  readonly always: Weights;
  readonly young: Weights;
}

export const scoreAt = ({ always, young }: GrowingWeights, features: Features, smallness: number): number =>
  scoreOf(always, features) + smallness * scoreOf(young, features);

/** The confidence in a disclosure is the product of the last two chances. */
export interface DecisionWeights {
  /** Which source to show. */
  readonly source: GrowingWeights;
  /** Whether the project's history answers the message at all. */
  readonly answerable: GrowingWeights;
  /** If it does, whether the source's excerpt holds that answer. */
  readonly shown: GrowingWeights;
}

export interface HintModel extends DecisionWeights {
  readonly intent: IntentModel;
  /** Which part of a source to show. */
  readonly excerpt: Weights;
  /** Whether a phrase is a name that is worth a marker. */
  readonly marker: Weights;
  /** Over the plain decision and the reranker's opinion. */
  readonly withModels: DecisionWeights;
}

export const HINT_MODEL: HintModel = { intent, excerpt: EXCERPT_WEIGHTS, ...weights };
