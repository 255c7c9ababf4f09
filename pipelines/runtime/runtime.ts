/**
 * What the graph asks of a runtime, and how a runtime reports progress. The embedded runtime does every stage in this
 * process, one at a time. The cluster's leases a worker for each job. Either does finished work only once in a run,
 * however often the run is resumed.
 */
import { Context, Data, type Effect, Schema, type Scope, type Types } from "effect";
import type { LoadedStore, RecordedResult, SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { RepositorySuite } from "../../schemas/evaluation/plan.js";
import type { ingest } from "../../stages/harness/ingest.js";
import type { OnProgress, Stage } from "../../stages/harness/stage.js";

export class StageError extends Schema.TaggedError<StageError>()("StageError", {
  stage: Schema.String,
  reason: Schema.String,
}) {
  override get message(): string {
    return `${this.stage} failed: ${this.reason}`;
  }
}

/** The cluster's database, or a worker, cannot do its part. */
export class ClusterError extends Data.TaggedError("ClusterError")<{ readonly message: string }> {}

export type Work<A> = Effect.Effect<A, StageError>;

/** A series of stages that share stores, and therefore run on one machine. */
export interface Job<A, I> {
  /** Unique in its run. */
  readonly name: string;
  readonly result: Schema.Schema<A, I>;
  /** Whether its times are compared, so that it must have the machine to itself. */
  readonly timed?: boolean;
  /** Of the jobs that wait, the heaviest starts first. */
  readonly weight?: number;
}

/** A job that asks all the cases of one suite on one backend. */
interface SuiteJob {
  readonly name: string;
  readonly suite: SuiteFile | RepositorySuite;
  readonly backend: string;
}

export interface PipelineRuntime {
  /** How many jobs may be begun at once. */
  readonly concurrency: Types.Concurrency;
  readonly stage: <In, InJson, Out, OutJson>(stage: Stage<In, InJson, Out, OutJson>, input: In) => Work<Out>;
  readonly job: <A, I>(job: Job<A, I>, work: Work<A>) => Work<A>;
  /** Gives the result of `work`, though a runtime may get it by dividing the cases among several jobs. */
  readonly suiteJob: (job: SuiteJob, work: Work<ReadonlyArray<RecordedResult>>) => Work<ReadonlyArray<RecordedResult>>;
  /** The ingest stage of another job, with its times as measured on the machine of this one. */
  readonly ingestOfOtherJob: (input: typeof ingest.input.Type) => Work<LoadedStore>;
  /** Frees the disk of a store that no later stage reads. */
  readonly discard: (store: LoadedStore) => Effect.Effect<void>;
}

/** The command line supplies it. */
export class Progress extends Context.Tag("recallgate/Progress")<
  Progress,
  {
    /** The task lasts until the scope closes. */
    readonly start: (label: string) => Effect.Effect<OnProgress, never, Scope.Scope>;
    readonly note: (text: string) => Effect.Effect<void>;
  }
>() {}
