/** Listing sessions and reading one: what callers ask, and what they get. */
import { Schema } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../document.js";
import { bounded, Filters, Scope } from "./requests.js";
import { Locator, SearchResult } from "./results.js";

const Count = bounded(0, 2 ** 32);

/** `after` and `before` keep the sessions that have a document in that time. */
export const SessionsRequest = Schema.Struct({
  ...Scope.omit("kinds").fields,
  ...Filters.omit("roles").fields,
  /** False: leave out those that an agent started for a part of its work. */
  subagents: optional(Schema.Boolean),
  /** Absent: all of them. */
  limit: optional(bounded(1, 2 ** 32)),
});
export type SessionsRequest = typeof SessionsRequest.Type;

export const Session = Schema.Struct({
  session: SessionId,
  project: ProjectId,
  /** Null unless it came from an agent's transcript. */
  agent: Schema.NullOr(Schema.String),
  /** The agent's own title, or else how the user opened the session. One line. */
  title: Schema.String,
  startedAt: Schema.Number,
  endedAt: Schema.Number,
  /** How many documents of the kind `message` it has. */
  messages: Schema.Number,
  parentSession: Schema.optional(SessionId),
  /** The command that takes it up again in its agent, and the folder to run that in. */
  resume: Schema.optional(Schema.Struct({ command: Schema.String, folder: Schema.String })),
  /** What it did with the request's `file`. */
  file: Schema.optional(Schema.Literal("edited", "read")),
});
export type Session = typeof Session.Type;

export const SessionList = Schema.Struct({
  /** The one that ended last comes first. With `file`, those that edited it come before those that only read it. */
  sessions: Schema.Array(Session),
  /** How many there are, whatever the limit. */
  total: Schema.Number,
  ...SearchResult.pick("behind", "rebuilding").fields,
});
export type SessionList = typeof SessionList.Type;

export const DEFAULT_AROUND = 3;

export const ShowRequest = Schema.Struct({
  /** A locator, a session's id, or a prefix that only one session has. */
  target: Schema.NonEmptyString,
  /** Where to look for a session. Absent: in every project. */
  ...Scope.pick("project", "waitMs").fields,
  /** For a locator: how many messages before it and after it, with whatever lies between them. */
  around: optional(Count),
  /** Give tool calls, their output and thinking whole, rather than their first words. */
  tools: optional(Schema.Boolean),
  /** For a session: the position of the first turn, from 0. */
  offset: optional(Count),
  /** For a session: the most turns. */
  limit: optional(bounded(1, 2 ** 32)),
});
export type ShowRequest = typeof ShowRequest.Type;

export const Turn = Schema.Struct({
  documentId: DocumentId,
  role: Schema.NullOr(Schema.String),
  author: Schema.optional(Schema.String),
  kind: Schema.String,
  createdAt: Schema.Number,
  text: Schema.String,
  /** Of the whole document. */
  locator: Locator,
  bytes: Schema.Number,
  /** Present when `text` is only a part of the document. */
  folded: Schema.optional(Schema.Literal(true)),
  /** On the turn that the request's locator names: where in `text` that is, in UTF-8 bytes. */
  hit: Schema.optional(Schema.Struct({ start: Schema.Number, end: Schema.Number })),
});
export type Turn = typeof Turn.Type;

export const Conversation = Schema.Struct({
  ...Session.omit("file").fields,
  turns: Schema.Array(Turn),
  /** How many of the session's turns come before these, and after them. */
  earlier: Schema.Number,
  later: Schema.Number,
  behind: Schema.Number,
});
export type Conversation = typeof Conversation.Type;

/** The kinds that are an agent's work rather than what was said. They are folded, and `around` does not count them. */
export const WORK_KINDS: ReadonlyArray<string> = ["tool-call", "tool-result", "thinking"];

/** Whether a reader can do without a turn. A hit stays, and so does the call whose output it is. */
export const isFoldedAway = (turns: ReadonlyArray<Turn>, at: number): boolean => {
  const [turn, next] = [turns[at], turns[at + 1]];
  const isCallOfHit = turn?.kind === "tool-call" && next?.kind === "tool-result" && next.hit !== undefined;
  return turn !== undefined && WORK_KINDS.includes(turn.kind) && turn.hit === undefined && !isCallOfHit;
};
