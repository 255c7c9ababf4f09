/** The evaluation of speed, memory and disk: benchmarks at each scale, and a soak of `kill -9`. */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import {
  BURST_FIGURES,
  loadFigures,
  PERF_GATES,
  type PerfGateId,
  READ_FIGURES,
  READ_SUITES,
  RECLAIM_FIGURES,
  SOAK_SUITES,
  WORST_PLAN_FIGURES,
  WRITE_FIGURES,
  WRITE_SUITES,
} from "./gates.js";

export const perf: Evaluation<PerfGateId> = {
  gates: PERF_GATES,
  checks: [
    {
      name: "soak",
      backend: ARCHIVE,
      suites: SOAK_SUITES,
      cases: lazily(async () => (await import("./soak.js")).soakChecks()),
    },
  ],
  // They share the two stores of a scale, so what changes a store comes after what only reads it.
  benchmarks: [
    {
      name: "bench-load",
      suites: [],
      figures: loadFigures,
      sample: lazily(async () => (await import("./disk.js")).load),
    },
    {
      name: "bench-reclaim",
      suites: ["reclaim"],
      figures: () => RECLAIM_FIGURES,
      sample: lazily(async () => (await import("./disk.js")).reclaim()),
    },
    {
      name: "bench-reads",
      suites: READ_SUITES,
      figures: () => READ_FIGURES,
      sample: lazily(async () => (await import("./reads.js")).reads()),
    },
    {
      name: "bench-writes",
      suites: WRITE_SUITES,
      figures: () => WRITE_FIGURES,
      sample: lazily(async () => (await import("./writes.js")).writes()),
    },
    {
      name: "bench-burst",
      suites: ["burst"],
      figures: () => BURST_FIGURES,
      sample: lazily(async () => (await import("./indexing.js")).burst()),
    },
    {
      name: "bench-worst-plans",
      suites: ["worst-plans"],
      figures: () => WORST_PLAN_FIGURES,
      sample: lazily(async () => (await import("./indexing.js")).worstPlans()),
    },
  ],
  faults: async () => (await import("./faults.js")).PERF_FAULTS,
};
