/**
 * The archive's evaluation: scenarios on a real daemon, which is rebuilt, killed and stopped under them; damaged
 * files; and simulated power losses.
 */

import { ARCHIVE } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { ARCHIVE_GATES, type ArchiveGateId, DAMAGE_SUITES, POWER_LOSS_SUITES, SCENARIO_SUITES } from "./gates.js";

export const archive: Evaluation<ArchiveGateId> = {
  gates: ARCHIVE_GATES,
  checks: [
    {
      name: "archive-checks",
      backend: ARCHIVE,
      suites: SCENARIO_SUITES,
      cases: lazily(async () => (await import("./cases.js")).scenarioChecks()),
    },
    {
      name: "damage-sample",
      size: "sample",
      backend: ARCHIVE,
      suites: DAMAGE_SUITES,
      cases: lazily(async () => (await import("./damage.js")).damageSample),
    },
    {
      name: "damage",
      size: "full",
      backend: ARCHIVE,
      suites: DAMAGE_SUITES,
      cases: lazily(async () => (await import("./damage.js")).damageInFull),
      atOnce: 2,
    },
    {
      name: "power-loss-sample",
      size: "sample",
      backend: ARCHIVE,
      suites: POWER_LOSS_SUITES,
      cases: lazily(async () => (await import("./power-loss.js")).powerLossSample),
    },
    {
      name: "power-loss",
      size: "full",
      backend: ARCHIVE,
      suites: POWER_LOSS_SUITES,
      cases: lazily(async () => (await import("./power-loss.js")).powerLossInFull),
      atOnce: 2,
    },
  ],
  faults: async () => (await import("./faults.js")).ARCHIVE_FAULTS,
};
