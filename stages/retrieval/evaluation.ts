/**
 * The evaluation of search. Its cases need a loaded store, so the graph runs them itself: the `evaluate` stage of
 * cases.ts, for each scale, backend and frozen suite that a gate reads, and for every data set.
 */

import type { Evaluation } from "../harness/evaluation.js";
import { RETRIEVAL_GATES, type RetrievalGateId } from "./gates.js";

export const retrieval: Evaluation<RetrievalGateId> = {
  gates: RETRIEVAL_GATES,
  faults: async () => (await import("./faults.js")).RETRIEVAL_FAULTS,
};
