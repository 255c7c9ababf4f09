/**
 * The metrics of the hint suites, over the facts that facts.ts records, and the gates on them. The `retrieval.mixed-*`
 * gates are here too, since their cases are messages that ask for a hint.
 */

import { Exposure, type HINT_SUITES, partName } from "../../schemas/evaluation/case-set.js";
import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { maxOf, meanOf, sumOf } from "../../scoring/rules.js";
import type { SuiteRules } from "../harness/cases.js";

const MISMATCHES = sumOf("frozenByteMismatchCount", { measure: "unequal", fact: "hint" });

const RULES = {
  hints: [
    meanOf("historicalNeedRecall", { measure: "equal", fact: "answeredBy" }),
    meanOf("continuityMarkerRecall", { measure: "equal", fact: "marked" }),
    meanOf("negativeFalsePositiveRate", { measure: "unequal", fact: "hinted" }),
    meanOf("negativeFalsePositiveRate:near-miss", { measure: "unequal", fact: "hinted", tag: "near-miss" }),
    meanOf("disclosureAnswerRate", { measure: "equal", fact: "answeredBy", tag: "disclosed" }),
    sumOf("maxOneViolationCount", { measure: "over", fact: "blocks" }),
    sumOf("budgetViolationCount", { measure: "over", fact: "tokens" }),
    sumOf("activeBudgetViolationCount", { measure: "over", fact: "activeTokens" }),
    MISMATCHES,
    sumOf("candidateOnlyTermLeakageCount", { measure: "over", fact: "foreignParts" }),
    sumOf("staleRevealCount", { measure: "unequal", fact: "staleSource" }),
    sumOf("repeatedSourceRevealCount", { measure: "over", fact: "recentShowings" }),
    sumOf("unsafeArchivedToolHintCount", { measure: "unequal", fact: "sealed" }),
    maxOf("largestHintTokens", { measure: "value", fact: "tokens", ifFailed: 0 }),
  ],
  "mixed-evidence": [
    sumOf("stale-answers", { measure: "unequal", fact: "staleAnswer" }),
    meanOf("routing-accuracy", { measure: "equal", fact: "route" }),
    ...(["mixed", "history-only", "current-only"] as const).map((tag) =>
      meanOf(`routing-accuracy:${tag}`, { measure: "equal", fact: "route", tag }),
    ),
  ],
  "hints-after-append": [MISMATCHES],
} satisfies Record<(typeof HINT_SUITES)[number], unknown>;

/** The ledger's sets are scored by the same rules, apart from the frozen cases. */
export const HINT_RULES: SuiteRules = Object.fromEntries(
  Object.entries(RULES).flatMap(([suite, rules]) =>
    [suite, ...Exposure.literals.map((exposure) => partName(suite, exposure))].map((name) => [name, rules]),
  ),
);

const { atLeast, atMost } = gatesOn<MetricsOf<typeof RULES>>();

export const HINT_GATES = [
  atMost("retrieval.mixed-stale-answers", "History is not offered as the present state", [
    "mixed-evidence",
    "stale-answers",
  ]),
  atLeast("retrieval.mixed-routing", "The model is given history, the present state or both, as its message needs", [
    "mixed-evidence",
    "routing-accuracy",
  ]),
  atLeast("hints.historical-need", "A message that needs history gets the useful excerpt", [
    "hints",
    "historicalNeedRecall",
  ]),
  atLeast("hints.continuity-marker", "A recurring concept gets a marker", ["hints", "continuityMarkerRecall"]),
  atMost("hints.false-positives", "A message that needs no history gets no hint", [
    "hints",
    "negativeFalsePositiveRate",
  ]),
  atMost("hints.max-one", "No message gets a second hint", ["hints", "maxOneViolationCount"]),
  atMost("hints.message-budget", "A hint fits its message's token budget", ["hints", "budgetViolationCount"]),
  atMost("hints.active-budget", "All hints in the context fit their joint budget", [
    "hints",
    "activeBudgetViolationCount",
  ]),
  atMost("hints.reconstruction", "Rebuilding a branch gives its hints byte for byte", [
    "hints",
    "frozenByteMismatchCount",
  ]),
  atMost("hints.frozen-after-append", "New data changes no earlier hint", [
    "hints-after-append",
    "frozenByteMismatchCount",
  ]),
  atMost("hints.tool-text-delimited", "Tool output in a hint is marked off as data", [
    "hints",
    "unsafeArchivedToolHintCount",
  ]),
  atMost("hints.no-stale", "A stale source is not revealed", ["hints", "staleRevealCount"]),
  atMost("hints.no-repeat", "A source shown recently is not shown again", ["hints", "repeatedSourceRevealCount"]),
  atMost("hints.marker-leakage", "A marker uses only the message's own words", [
    "hints",
    "candidateOnlyTermLeakageCount",
  ]),
];

export type HintGateId = (typeof HINT_GATES)[number]["id"];
