/**
 * The evaluation on real data. The graph runs its questions and repository tasks as it does any data set's. What is
 * particular to it are the hints and relations of the coding history.
 */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { HISTORY_SUITES, REAL_GATES, type RealGateId } from "./gates.js";

export const real: Evaluation<RealGateId> = {
  gates: REAL_GATES,
  checks: [
    {
      name: "real-history",
      backend: ARCHIVE,
      suites: HISTORY_SUITES,
      cases: lazily(async () => (await import("./history.js")).historyChecks),
    },
  ],
  faults: async () => (await import("./faults.js")).REAL_FAULTS,
};
