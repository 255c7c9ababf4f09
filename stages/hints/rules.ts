/** The metrics of the hint suites, over the facts that stages/hints/facts.ts records. */
import { Exposure, partName } from "../../schemas/evaluation/case-set.js";
import { maxOf, meanOf, sumOf } from "../../scoring/rules.js";
import type { SuiteRules } from "../check.js";

const MISMATCHES = sumOf("frozenByteMismatchCount", { measure: "unequal", fact: "hint" });

const RULES: SuiteRules = {
  hints: [
    meanOf("historicalNeedRecall", { measure: "equal", fact: "answeredBy" }),
    meanOf("continuityMarkerRecall", { measure: "equal", fact: "marked" }),
    meanOf("negativeFalsePositiveRate", { measure: "unequal", fact: "hinted" }),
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
    ...["mixed", "history-only", "current-only"].map((tag) =>
      meanOf(`routing-accuracy:${tag}`, { measure: "equal", fact: "route", tag }),
    ),
  ],
  "hints-after-append": [MISMATCHES],
};

/** The ledger's sets are scored by the same rules, apart from the frozen cases. */
export const HINT_RULES: SuiteRules = Object.fromEntries(
  Object.entries(RULES).flatMap(([suite, rules]) =>
    [suite, ...Exposure.literals.map((exposure) => partName(suite, exposure))].map((name) => [name, rules]),
  ),
);
