/** Redacting what is already stored. */
import { Schema } from "effect";
import { optional, ProjectId } from "../document.js";

export const RedactRequest = Schema.Struct({
  /** Absent: every project. */
  project: optional(ProjectId),
  /** Only count. */
  dryRun: optional(Schema.Boolean),
});
export type RedactRequest = typeof RedactRequest.Type;

export const Redacted = Schema.Struct({
  /** Secrets that were replaced. */
  redacted: Schema.Number,
  /** The document versions that held them. */
  documents: Schema.Number,
});
export type Redacted = typeof Redacted.Type;
