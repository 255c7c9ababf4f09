/** All that is fitted of hints. `npm run fit:hints` writes the files. */
import type { Weights } from "../../text/linear-model.js";
import { EXCERPT_WEIGHTS } from "../search/search.js";
import type { IntentModel } from "./intent.js";
import intent from "./intent-weights.json" with { type: "json" };
import weights from "./weights.json" with { type: "json" };

export interface DecisionWeights {
  /** Which source to show. */
  readonly source: Weights;
  /** Whether its excerpt holds the answer. */
  readonly confidence: Weights;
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
