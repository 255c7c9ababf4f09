/**
 * A stage is one job, from a typed input to a typed result. It may be killed at any moment and run again, so it starts
 * from a clean slate and makes each file appear whole.
 */

import { Data, type Effect, type Schema, type Scope } from "effect";
import type { AnalysisError } from "../../analysis/duckdb.js";
import type { BackendError } from "../../backends/backend.js";
import type { FixtureChanged } from "../../corpus-gen/repositories.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { GitError } from "../../schemas/compiler/code.js";
import type { Environment, Scale } from "../../schemas/evaluation/artifact.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import type { FileError } from "../../text/files.js";

/** A stage was given what it cannot run, such as two cases with one id, or a backend that its run lacks. */
export class SuiteError extends Data.TaggedError("SuiteError")<{ readonly message: string }> {}

/** TypeScript and DuckDB computed one value from the same records, and differ. */
export class ScoreMismatchError extends Data.TaggedError("ScoreMismatchError")<{ readonly message: string }> {}

/** The evaluator could not do or see what a case or a sample needs, such as a kill or a process's memory. */
export class MeasurementError extends Data.TaggedError("MeasurementError")<{ readonly message: string }> {}

/** How work on a real daemon and its store can fail. */
export type DaemonFailure = ArchiveError | FileError | MeasurementError;

export type StageFailure =
  DaemonFailure | AnalysisError | BackendError | FixtureChanged | GitError | ScoreMismatchError | SuiteError;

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
  readonly run: (input: Input, context: StageContext) => Effect.Effect<Result, StageFailure, Scope.Scope>;
}

export const defineStage = <Input, InputJson, Result, ResultJson>(
  stage: Stage<Input, InputJson, Result, ResultJson>,
): Stage<Input, InputJson, Result, ResultJson> => stage;
