/** The hint preflight: what is asked for one user message, and what is decided. */
import { Schema } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../document.js";
import { Timestamp } from "../time.js";
import { Scope, SearchRequest } from "./requests.js";
import { Locator } from "./results.js";

const Amount = Schema.Number.pipe(Schema.finite(), Schema.nonNegative()).annotations({
  message: () => ({ message: "expected a number, 0 or more", override: true }),
});
const Days = Schema.Union(Amount, Schema.Literal("off")).annotations({
  message: () => ({ message: 'expected a number of days, or "off"', override: true }),
});

export const HintSettings = Schema.Struct({
  messageTokens: optional(Amount),
  activeTokens: optional(Amount),
  repeatHours: optional(Amount),
  toolDays: optional(Days),
  conversationDays: optional(Days),
  threshold: optional(Schema.Number.pipe(Schema.between(0, 1))),
});
export type HintSettings = typeof HintSettings.Type;

export const HintRequest = Schema.Struct({
  message: SearchRequest.fields.query,
  session: SessionId,
  project: ProjectId,
  /** A fork keeps the ids of the messages that it inherits. Absent: the session, the parent and the text name it. */
  messageId: optional(Schema.NonEmptyString),
  /** The user message before this one, or the session that this one was forked from. Absent: the session's latest. */
  parent: optional(Schema.NonEmptyString),
  /** Documents that the model can see already. */
  visible: optional(Schema.Array(DocumentId)),
  /** When the active context began. The session's documents since then are visible, and earlier hints are not. */
  contextStart: optional(Timestamp),
  /** Other sessions whose documents since `contextStart` are in the context, as after a fork. */
  inheritedSessions: optional(Schema.Array(SessionId)),
  now: optional(Timestamp),
  waitMs: Scope.fields.waitMs,
  settings: optional(HintSettings),
});
export type HintRequest = typeof HintRequest.Type;

/** Where the answer lies: in the present state, in the archive, or in the archive and then checked against the present. */
export const Route = Schema.Literal("current", "history", "both");
export type Route = typeof Route.Type;

export const Hint = Schema.Struct({
  kind: Schema.Literal("disclosure", "marker"),
  /** All that the model is given. */
  text: Schema.String,
  /** Counted high, so that a real tokenizer finds no more. */
  tokens: Schema.Number,
  /** The source of a disclosure. */
  documentId: Schema.optional(DocumentId),
  locator: Schema.optional(Locator),
});
export type Hint = typeof Hint.Type;

export const HintReason = Schema.Literal(
  ...(["evidence", "recurring"] as const),
  ...(["no-need", "weak-evidence", "visible", "too-old", "repeated", "budget", "forgotten", "migrating"] as const),
);
export type HintReason = typeof HintReason.Type;

export const HintDecision = Schema.Struct({
  route: Route,
  hint: Schema.NullOr(Hint),
  /** Why there is a hint, or none. */
  reason: HintReason,
  /** The estimated chance that the best excerpt holds the answer. */
  confidence: Schema.Number,
});
export type HintDecision = typeof HintDecision.Type;
