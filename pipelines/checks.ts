/** The stages whose cases are checks, in the order in which they run. Each runs only if a gate of the plan reads it. */
import { archiveChecks } from "../stages/archive/cases.js";
import { adversarial } from "../stages/compiler/adversarial.js";
import { frozenTasks } from "../stages/compiler/frozen-tasks.js";
import type { Checks } from "../stages/harness/cases.js";
import { hintChecks } from "../stages/hints/cases.js";
import { migrationChecks } from "../stages/migration/cases.js";
import { soakChecks } from "../stages/perf/soak.js";

export const CHECKS: ReadonlyArray<Checks> = [
  archiveChecks(),
  soakChecks(),
  migrationChecks(),
  hintChecks,
  frozenTasks,
  adversarial,
];
