/**
 * The archive's promises about what it stores. Each gate reads the share of its suite's cases in which every fact was
 * as expected.
 */

import { gatesOn, type MetricsOf } from "../../scoring/gates.js";
import { PASS_RATE, sumOf } from "../../scoring/rules.js";

export const SCENARIO_SUITES = {
  "archive-restart-durability": [PASS_RATE],
  "archive-idempotent-retry": [PASS_RATE],
  "archive-admission-limits": [PASS_RATE],
  "archive-bounded-index": [PASS_RATE],
  "archive-recall-fidelity": [PASS_RATE],
  "archive-no-stale-evidence": [PASS_RATE],
  "archive-locator-version": [PASS_RATE],
};

export const DAMAGE_SUITES = {
  "archive-damage-detected": [
    PASS_RATE,
    sumOf("silent-losses", { measure: "extra", fact: "lost" }),
    sumOf("unsaved-documents", { measure: "extra", fact: "unsaved" }),
    sumOf("named-damages", { measure: "value", fact: "named", ifFailed: 0 }),
  ],
};

export const POWER_LOSS_SUITES = {
  "archive-power-loss": [
    PASS_RATE,
    sumOf("lost-writes", { measure: "extra", fact: "lost" }),
    sumOf("false-alarms", { measure: "unequal", fact: "refusal" }),
    sumOf("acknowledged-writes", { measure: "value", fact: "acknowledged", ifFailed: 0 }),
    sumOf("gaps-between-logs", { measure: "value", fact: "gapBetweenLogs", ifFailed: 0 }),
  ],
};

const { passing } = gatesOn<MetricsOf<typeof SCENARIO_SUITES & typeof DAMAGE_SUITES & typeof POWER_LOSS_SUITES>>();

export const ARCHIVE_GATES = [
  passing("archive.restart-durability", "Every acknowledged write is there after a restart"),
  passing("archive.idempotent-retry", "Repeating a write leaves one record"),
  passing("archive.admission-limits", "Oversized or unsafe input is refused with a typed error, and nothing is stored"),
  passing(
    "archive.bounded-index",
    "A partly indexed or skipped document is marked so durably, stays recallable and holds up no other",
  ),
  passing("archive.recall-fidelity", "Recall gives the original bytes, with their sources in order"),
  passing("archive.no-stale-evidence", "Nothing superseded or expired is presented as live"),
  passing("archive.locator-version", "A locator stays bound to the version that it was made for"),
  passing("archive.damage-detected", "A damaged store is intact, or is named as damaged, left as it was and repaired"),
  passing("archive.power-loss", "A simulated power loss takes no acknowledged write, and is not called damage", {
    needs: "Linux and a C compiler named cc",
  }),
];

export type ArchiveGateId = (typeof ARCHIVE_GATES)[number]["id"];
