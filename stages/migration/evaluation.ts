/**
 * The migration's evaluation: rehearsals with the real executable. A release adds the `rehearse` stage of cases.ts at
 * each scale.
 */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { MIGRATION_GATES, MIGRATION_SUITES, type MigrationGateId } from "./gates.js";

export const migration: Evaluation<MigrationGateId> = {
  gates: MIGRATION_GATES,
  checks: [
    {
      name: "migrate",
      backend: ARCHIVE,
      suites: MIGRATION_SUITES,
      cases: lazily(async () => (await import("./cases.js")).migrationChecks()),
    },
  ],
  faults: async () => (await import("./faults.js")).MIGRATION_FAULTS,
};
