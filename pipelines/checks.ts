/** The stages whose cases are checks, in the order in which they run. Each runs only if a gate of the plan reads it. */
import { archiveChecks } from "../stages/archive-checks/stage.js";
import type { Checks } from "../stages/check.js";
import { adversarial } from "../stages/compiler/adversarial.js";
import { frozenTasks } from "../stages/compiler/frozen-tasks.js";
import { hintChecks } from "../stages/hints/checks.js";
import { migrationChecks } from "../stages/migration/stage.js";
import { soakChecks } from "../stages/soak/stage.js";

export const CHECKS: ReadonlyArray<Checks> = [
  archiveChecks(),
  soakChecks(),
  migrationChecks(),
  hintChecks,
  frozenTasks,
  adversarial,
];
