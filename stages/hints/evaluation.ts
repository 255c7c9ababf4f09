/** The evaluation of automatic hints: labelled messages, asked as in a live conversation. */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { HINT_GATES, HINT_RULES, type HintGateId } from "./gates.js";

export const hints: Evaluation<HintGateId> = {
  gates: HINT_GATES,
  checks: [
    {
      name: "hints",
      backend: ARCHIVE,
      suites: HINT_RULES,
      cases: lazily(async () => (await import("./cases.js")).hintChecks()),
      outside: { operation: "hint", checks: async (command) => (await import("./cases.js")).outsideHints(command) },
    },
  ],
  faults: async () => (await import("./faults.js")).HINT_FAULTS,
};
