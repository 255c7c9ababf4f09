/** Where work is done. A job is a series of stages that share stores, so all of them run on one runner. */
import { Context, Effect, Layer, Schema } from "effect";
import type { StageError } from "./durable.js";

/** What a stage knows of the job that it belongs to. */
export const Site = Schema.Struct({
  /** Names the worker, and this one attempt at the job. Null in a run without a cluster. */
  lease: Schema.NullOr(Schema.String),
  /** Whether its times are compared, so that it must have the machine to itself. */
  timed: Schema.Boolean,
});
export type Site = typeof Site.Type;

export class CurrentSite extends Context.Reference<CurrentSite>()("recallgate/CurrentSite", {
  defaultValue: (): Site => ({ lease: null, timed: false }),
}) {}

export interface Job<A, I> {
  /** Unique in its run. */
  readonly name: string;
  readonly result: Schema.Schema<A, I>;
  readonly timed?: boolean;
  /** The heaviest job that waits gets the next free worker. */
  readonly weight?: number;
}

export class Placement extends Context.Tag("recallgate/Placement")<
  Placement,
  {
    /** How many the run began with. None: this process does every job itself, one after another. */
    readonly workers: number;
    readonly place: <A, I, R>(job: Job<A, I>, work: Effect.Effect<A, StageError, R>) => Effect.Effect<A, StageError, R>;
  }
>() {}

export const inThisProcess: Layer.Layer<Placement> = Layer.succeed(Placement, {
  workers: 0,
  place: ({ timed = false }, work) => Effect.provideService(work, CurrentSite, { lease: null, timed }),
});
