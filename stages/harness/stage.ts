/**
 * A stage is one job, from a typed input to a typed result. It may be killed at any moment and run again, so it starts
 * from a clean slate and makes each file appear whole.
 */
import { Data, type Effect, type Schema, type Scope } from "effect";
import type { Environment, Scale } from "../../schemas/evaluation/artifact.js";
import type { Run } from "../../schemas/evaluation/plan.js";

/** A stage's own cases are malformed, such as two with one id. */
export class SuiteError extends Data.TaggedError("SuiteError")<{ readonly message: string }> {}

/** What tells one execution of a stage from the others in its run. */
export interface StageSubject {
  readonly suite?: string | undefined;
  readonly backend?: string | undefined;
  readonly scale?: Scale | null | undefined;
  /** Which shard of the suite. */
  readonly part?: string | undefined;
}

export type OnProgress = (done: number, total: number) => void;

export interface StageContext {
  readonly run: Run;
  /** The stage's name and subject as one safe file name. */
  readonly key: string;
  readonly environment: Environment;
  readonly progress: OnProgress;
}

export interface Stage<Input, InputJson, Result, ResultJson> {
  readonly name: string;
  readonly input: Schema.Schema<Input, InputJson>;
  readonly result: Schema.Schema<Result, ResultJson>;
  readonly subject: (input: Input) => StageSubject;
  readonly run: (input: Input, context: StageContext) => Effect.Effect<Result, Error, Scope.Scope>;
}

export const defineStage = <Input, InputJson, Result, ResultJson>(
  stage: Stage<Input, InputJson, Result, ResultJson>,
): Stage<Input, InputJson, Result, ResultJson> => stage;
