/**
 * Work whose result the engine stores, so that it is done once in a run however often the run is resumed. The engine
 * stores failures too; asking again starts the first attempt that has not failed.
 */
import * as Workflow from "@effect/workflow/Workflow";
import type { WorkflowEngine, WorkflowInstance } from "@effect/workflow/WorkflowEngine";
import { Effect, Exit, type Layer, Schema, type Scope } from "effect";

export class StageError extends Schema.TaggedError<StageError>()("StageError", {
  stage: Schema.String,
  reason: Schema.String,
}) {
  override get message(): string {
    return `${this.stage} failed: ${this.reason}`;
  }
}

type Provided = WorkflowEngine | WorkflowInstance | Workflow.Execution<string> | Scope.Scope;

export interface Durable<Input, Result> {
  readonly execute: (input: Input) => Effect.Effect<Result, StageError, WorkflowEngine>;
  readonly toLayer: <R>(
    work: (input: Input) => Effect.Effect<Result, StageError, R>,
  ) => Layer.Layer<never, never, WorkflowEngine | Exclude<R, Provided>>;
}

export const durable = <Input, InputJson, Result, ResultJson>(options: {
  readonly name: string;
  readonly input: Schema.Schema<Input, InputJson>;
  readonly result: Schema.Schema<Result, ResultJson>;
  readonly key: (input: Input) => string;
}): Durable<Input, Result> => {
  const workflow = Workflow.make({
    name: options.name,
    payload: { input: options.input, attempt: Schema.Int },
    success: options.result,
    error: StageError,
    idempotencyKey: ({ input, attempt }) => `${options.key(input)}/${attempt}`,
  });
  return {
    execute: (input) =>
      Effect.gen(function* () {
        for (let attempt = 1; ; attempt++) {
          const earlier = yield* Effect.flatMap(workflow.executionId({ input, attempt }), workflow.poll);
          if (earlier?._tag !== "Complete") return yield* workflow.execute({ input, attempt });
          if (Exit.isSuccess(earlier.exit)) return earlier.exit.value;
        }
      }),
    toLayer: (work) => workflow.toLayer(({ input }) => work(input)),
  };
};
