/** What a backend was seen to do on one ranking case. Records hold observations only; every metric is computed from them. */
import { Schema } from "effect";
import { DocumentId, SessionId } from "../document.js";
import { Scale } from "./measurement.js";
import { Gold } from "./suite.js";

export const ObservedHit = Schema.Struct({
  documentId: DocumentId,
  session: Schema.optional(SessionId),
  score: Schema.Number,
  /** The UTF-8 bytes of the document that the hit stands for. Both absent: the whole document. */
  start: Schema.optional(Schema.NonNegativeInt),
  end: Schema.optional(Schema.NonNegativeInt),
});
export type ObservedHit = typeof ObservedHit.Type;

export const CaseRecord = Schema.Struct({
  suite: Schema.String,
  backend: Schema.String,
  /** Of the corpus in which the suite was planted. */
  scale: Schema.optional(Schema.NullOr(Scale)),
  caseId: Schema.String,
  tags: Schema.Array(Schema.String),
  expected: Schema.Array(Gold),
  /** Empty where `session-hit@1` does not apply. */
  expectedSessions: Schema.Array(SessionId),
  /** In the order in which the backend delivered them. Empty after an error. */
  observed: Schema.Array(ObservedHit),
  latencyMs: Schema.Number,
  error: Schema.NullOr(Schema.String),
  /** Null unless the run keeps text. */
  query: Schema.NullOr(Schema.String),
});
export type CaseRecord = typeof CaseRecord.Type;
