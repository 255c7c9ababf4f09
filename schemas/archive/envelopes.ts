/** The JSON of a frame. Calls are numbered, because a connection carries many at once and replies come in any order. */
import { Schema } from "effect";
import { ArchiveError } from "./errors.js";

export const CallEnvelope = Schema.Struct({ id: Schema.Number, method: Schema.String, request: Schema.Unknown });
export type CallEnvelope = typeof CallEnvelope.Type;

export const ReplyEnvelope = Schema.Struct({
  id: Schema.Number,
  result: Schema.Unknown,
  error: Schema.optional(ArchiveError),
});
export type ReplyEnvelope = typeof ReplyEnvelope.Type;

/** The one line that a daemon writes to the client that started it. */
export const Startup = Schema.parseJson(Schema.Struct({ error: Schema.optional(ArchiveError) }));
