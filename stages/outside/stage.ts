/** Runs the hint suites or the frozen compiler tasks on an outside backend. */
import { Effect, Schema } from "effect";
import { RecordedResult } from "../../schemas/evaluation/artifact.js";
import type { ProbedCommand } from "../../schemas/evaluation/protocol.js";
import { outsideFrozenTasks } from "../compiler/outside.js";
import { type Checks, checkStage } from "../harness/cases.js";
import { commandOf } from "../harness/outside.js";
import { defineStage } from "../harness/stage.js";
import { outsideHints } from "../hints/cases.js";

const CheckedOperation = Schema.Literal("hint", "compile");

const CHECKS_OF: Readonly<Record<typeof CheckedOperation.Type, (command: ProbedCommand) => Checks>> = {
  hint: outsideHints,
  compile: outsideFrozenTasks,
};

export const outsideChecks = defineStage({
  name: "outside-checks",
  input: Schema.Struct({ backend: Schema.String, operation: CheckedOperation, suites: Schema.Array(Schema.String) }),
  result: Schema.Array(RecordedResult),
  subject: ({ backend, operation }) => ({ suite: operation, backend }),
  run: ({ backend, operation, suites }, context) =>
    Effect.flatMap(commandOf(context.run, backend), (command) =>
      checkStage(CHECKS_OF[operation](command)).run(suites, context),
    ),
});
