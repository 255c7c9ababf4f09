/**
 * The context compiler's evaluation: a frozen corpus of tasks, and adversarial scenarios. Tasks in a user's own
 * repositories are a data set, which the graph runs with the stage of repository-tasks.ts.
 */

import { COMPILER } from "../../backends/registry.js";
import { type Evaluation, lazily } from "../harness/evaluation.js";
import { ADVERSARIAL_SUITES, COMPILER_GATES, type CompilerGateId, TASK_SUITES } from "./gates.js";

export const compiler: Evaluation<CompilerGateId> = {
  gates: COMPILER_GATES,
  checks: [
    {
      name: "compiler-tasks",
      backend: COMPILER,
      suites: TASK_SUITES,
      cases: lazily(async () => (await import("./frozen-tasks.js")).frozenTasks),
      outside: {
        operation: "compile",
        checks: async (command) => (await import("./outside.js")).outsideFrozenTasks(command),
      },
    },
    {
      name: "adversarial",
      backend: COMPILER,
      suites: ADVERSARIAL_SUITES,
      cases: lazily(async () => (await import("./adversarial.js")).adversarialChecks()),
    },
  ],
  faults: async () => (await import("./faults.js")).COMPILER_FAULTS,
};
