/** The gates on search. Each reads one of the frozen suites, which are planted in the corpus of every scale. */

import type { FrozenSuiteName } from "../../corpus-gen/suites/frozen.js";
import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { RANKING_METRICS } from "../../scoring/metrics.js";
import { maxOf, meanOf } from "../../scoring/rules.js";

const RANKED = RANKING_METRICS.map((metric) => ({ metric }));

/** The metrics of cases with `recall`. */
export const RECALL_RULES = [
  meanOf("correct-window", { measure: "equal" }),
  // A recall that failed returned nothing. It counts against `correct-window`.
  meanOf("returned-tokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
  maxOf("max-returned-tokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
];

const SUITES = {
  "exact-anchors": RANKED,
  "lexical-history": RANKED,
  "structural-history": RANKED,
  "chunk-targeting": RECALL_RULES,
} satisfies Record<FrozenSuiteName, unknown>;

const { atLeast } = gatesOn<MetricsOf<typeof SUITES>>();

export const RETRIEVAL_GATES = [
  atLeast("retrieval.exact-recall", "A path, symbol, error, commit or quoted value finds its source", [
    "exact-anchors",
    "recall@3",
  ]),
  atLeast(
    "retrieval.structural-accuracy",
    "The latest question, request, correction, answer or decision is the right one",
    ["structural-history", "hit@1"],
  ),
  atLeast(
    "retrieval.lexical-recall",
    "Questions in other words find their source as often as with SQLite",
    ["lexical-history", "recall@3"],
    { overBaseline: true },
  ),
  atLeast(
    "retrieval.lexical-mrr",
    "Questions in other words rank their source as high as with SQLite",
    ["lexical-history", "mrr"],
    { overBaseline: true },
  ),
  atLeast("retrieval.chunk-window", "A hit in a large output is the window that holds the evidence", [
    "chunk-targeting",
    "correct-window",
  ]),
];

export type RetrievalGateId = (typeof RETRIEVAL_GATES)[number]["id"];
