/** The optional local models of a store. */
import { Data, Schema } from "effect";

export const ModelsChange = Schema.Union(
  Schema.Struct({
    enabled: Schema.Literal(true),
    /** Where the models have been installed. */
    folder: Schema.NonEmptyString,
    /** For evaluations: a file that keeps the models' outputs, until the daemon ends. */
    outputCache: Schema.optional(Schema.NonEmptyString),
  }),
  Schema.Struct({ enabled: Schema.Literal(false) }),
);
export type ModelsChange = typeof ModelsChange.Type;

export const ModelsStatus = Schema.Struct({
  enabled: Schema.Boolean,
  /** Searches answer without the models while they are `off` or `unavailable`. */
  state: Schema.Literal("off", "embedding", "ready", "unavailable"),
  /** Why they are unavailable. */
  problem: Schema.NullOr(Schema.String),
  folder: Schema.NullOr(Schema.String),
  models: Schema.Array(Schema.Struct({ repository: Schema.String, revision: Schema.String })),
  /** Current documents that have vectors, and their vectors. */
  documents: Schema.Number,
  vectors: Schema.Number,
  /** Of all writes, how many the embedder has dealt with, and how many it has not reached yet. */
  done: Schema.Number,
  backlog: Schema.Number,
  /** The process that runs the models. Null while there is none. */
  pid: Schema.NullOr(Schema.Number),
  rssBytes: Schema.NullOr(Schema.Number),
});
export type ModelsStatus = typeof ModelsStatus.Type;

/** The models cannot be installed, or do not answer. */
export class ModelError extends Data.TaggedError("ModelError")<{ readonly message: string }> {}
