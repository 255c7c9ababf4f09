/** The stages whose cases are checks, in the order in which they run. Each runs only if a gate of the plan reads it. */
import type { Checks } from "../stages/check.js";

export const CHECKS: ReadonlyArray<Checks> = [
  // One line for each stage.
];
