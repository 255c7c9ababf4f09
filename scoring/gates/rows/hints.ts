/** The gates on automatic hints. */
import { atLeast, atMost, type Gate } from "../gate.js";

export const HINTS_GATES: ReadonlyArray<Gate> = [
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
