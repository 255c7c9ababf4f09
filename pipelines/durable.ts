/**
 * Work whose result the engine stores, so that it is done once in a run however often the run is resumed. The engine
 * stores failures too; asking again starts the first attempt that has not failed.
 */
import { ShardGroup } from "@effect/cluster/ClusterSchema";
import * as Workflow from "@effect/workflow/Workflow";
import { WorkflowEngine, type WorkflowInstance } from "@effect/workflow/WorkflowEngine";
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

/** The engine tells where an execution belongs from its id alone, so the id starts with the lease. */
const groupOf = (executionId: string): string => /^(.*?)\//.exec(executionId)?.[1] ?? "default";

export const durable = <Input, InputJson, Result, ResultJson>(options: {
  readonly name: string;
  readonly input: Schema.Schema<Input, InputJson>;
  readonly result: Schema.Schema<Result, ResultJson>;
  readonly key: (input: Input) => string;
  /** On a cluster: the shard group of the worker that must do it, then a slash and more. */
  readonly lease?: (input: Input) => string | null;
}): Durable<Input, Result> => {
  const workflow = Workflow.make({
    name: options.name,
    payload: { input: options.input, attempt: Schema.Int },
    success: options.result,
    error: StageError,
    idempotencyKey: ({ input, attempt }) => `${options.key(input)}/${attempt}`,
  }).annotate(ShardGroup, groupOf);
  return {
    execute: (input) =>
      Effect.gen(function* () {
        const engine = yield* WorkflowEngine;
        const lease = options.lease?.(input);
        for (let attempt = 1; ; attempt++) {
          const payload = { input, attempt };
          const executionId = `${lease ? `${lease}/` : ""}${yield* workflow.executionId(payload)}`;
          const earlier = yield* workflow.poll(executionId);
          if (earlier?._tag !== "Complete") return yield* engine.execute(workflow, { executionId, payload });
          if (Exit.isSuccess(earlier.exit)) return earlier.exit.value;
        }
      }),
    toLayer: (work) => workflow.toLayer(({ input }) => work(input)),
  };
};
