/** The archive's evaluation: scenarios on a real daemon, which is rebuilt, killed and stopped under them. */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { ARCHIVE_GATES, type ArchiveGateId, SCENARIO_SUITES } from "./gates.js";

export const archive: Evaluation<ArchiveGateId> = {
  gates: ARCHIVE_GATES,
  checks: [
    {
      name: "archive-checks",
      backend: ARCHIVE,
      suites: SCENARIO_SUITES,
      cases: lazily(async () => (await import("./cases.js")).scenarioChecks()),
    },
  ],
  faults: async () => (await import("./faults.js")).ARCHIVE_FAULTS,
};
