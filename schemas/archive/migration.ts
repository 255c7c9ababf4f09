/** Where a migration from the legacy SQLite archive stands, and the events that move it. */
import { Data, Schema } from "effect";

const Started = Schema.Literal("offline-copy", "offline-verification", "blocked", "offline-ready", "rocksdb-authority");

export const Phase = Schema.Literal("not-started", ...Started.literals);
export type Phase = typeof Phase.Type;

const source = { sourcePath: Schema.String, sourceFingerprint: Schema.String };

/** Stored with the data from the start of a migration on. */
export const MigrationState = Schema.Struct({
  format: Schema.Literal(1),
  phase: Started,
  ...source,
  /** The order key of the last row that is copied, if any is. */
  checkpoint: Schema.NullOr(Schema.Number),
  migratedCount: Schema.Number,
  /** Whether every row is copied. */
  copied: Schema.Boolean,
  failedCount: Schema.Number,
  comparisonFailures: Schema.Number,
  /** Why it is blocked. */
  problem: Schema.optional(Schema.Struct({ documentId: Schema.optional(Schema.String), cause: Schema.String })),
});
export type MigrationState = typeof MigrationState.Type;

/** Each names its source, so that two commands with different sources cannot both move one store. */
export const MigrationEvent = Schema.Union(
  Schema.Struct({ type: Schema.Literal("start", "source-extended", "copy-ended", "verification-passed"), ...source }),
  Schema.Struct({
    type: Schema.Literal("page-copied"),
    ...source,
    checkpoint: Schema.Number,
    migratedCount: Schema.Number,
  }),
  Schema.Struct({
    type: Schema.Literal("row-unreadable"),
    ...source,
    documentId: Schema.optional(Schema.String),
    cause: Schema.String,
  }),
  Schema.Struct({
    type: Schema.Literal("verification-failed"),
    ...source,
    failures: Schema.Number,
    cause: Schema.String,
  }),
);
export type MigrationEvent = typeof MigrationEvent.Type;

/** Scripts read the code, so a code never changes its meaning. */
export class MigrationError extends Data.TaggedError("MigrationError")<{
  readonly code:
    | "ENOENT"
    | "ERR_MIGRATION_SOURCE"
    | "ERR_SQLITE_SNAPSHOT_BUSY"
    | "MIGRATION_SOURCE_CHANGED"
    | "MIGRATION_BLOCKED"
    | "VERIFICATION_FAILED"
    | "ERR_MIGRATION_IO";
  readonly message: string;
}> {}
