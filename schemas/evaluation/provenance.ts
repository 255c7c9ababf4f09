/** What a run was of, beyond its data: a commit, versions of backends, and the labels that its user gave it. */
import { Schema } from "effect";

/** What is known before the run starts. */
export const RunOrigin = Schema.Struct({
  /** Null outside a git repository. */
  revision: Schema.NullOr(Schema.String),
  /** Whether a tracked file differed from that commit. */
  dirty: Schema.Boolean,
  labels: Schema.Record({ key: Schema.String, value: Schema.String }),
});
export type RunOrigin = typeof RunOrigin.Type;

/** Runs in format 1 recorded none. */
export const NO_ORIGIN: RunOrigin = { revision: null, dirty: false, labels: {} };

export const Provenance = Schema.Struct({
  ...RunOrigin.fields,
  /** The version of each backend that ran. Null where an outside one gives none. */
  backends: Schema.Record({ key: Schema.String, value: Schema.NullOr(Schema.String) }),
});
export type Provenance = typeof Provenance.Type;
