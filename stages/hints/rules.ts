/** The metrics of the hint suites, over the facts that stages/hints/facts.ts records. */
import type { Rule } from "../../schemas/evaluation/check-record.js";
import { maxOf, meanOf, sumOf } from "../../scoring/rules.js";
import type { SuiteRules } from "../check.js";

const MISMATCHES = sumOf("frozenByteMismatchCount", { measure: "unequal", fact: "hint" });

/** A rate over all cases, and over the held-out ones alone. */
const rate = (metric: string, measure: "equal" | "unequal", fact: string): ReadonlyArray<Rule> => [
  meanOf(metric, { measure, fact }),
  meanOf(`${metric}:held-out`, { measure, fact, tag: "held-out" }),
];

export const HINT_RULES: SuiteRules = {
  hints: [
    ...rate("historicalNeedRecall", "equal", "answeredBy"),
    ...rate("continuityMarkerRecall", "equal", "marked"),
    ...rate("negativeFalsePositiveRate", "unequal", "hinted"),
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
    ...rate("routing-accuracy", "equal", "route"),
    ...["mixed", "history-only", "current-only"].map((tag) =>
      meanOf(`routing-accuracy:${tag}`, { measure: "equal", fact: "route", tag }),
    ),
  ],
  "hints-after-append": [MISMATCHES],
};
