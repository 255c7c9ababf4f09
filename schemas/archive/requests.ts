/** What callers ask of the archive. */
import { Schema } from "effect";
import { DocumentId, optional, ProjectId, RELATIONS, SessionId } from "../document.js";
import { Timestamp, TimeZone } from "../time.js";
import { LIMITS } from "./limits.js";

export const bounded = (least: number, most: number): Schema.filter<typeof Schema.Number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `expected a whole number from ${least} to ${most}`,
    ),
  );

export const Scope = Schema.Struct({
  /** A name, or the absolute path of a folder, which stands for its repository. Absent: every project. */
  project: optional(ProjectId),
  /** Only documents created before this time. */
  before: optional(Timestamp),
  /** Only documents of these kinds. */
  kinds: optional(Schema.Array(Schema.String)),
  /** How long to wait for the index to take in earlier writes, before answering that it is behind. Models get as long. */
  waitMs: optional(bounded(0, 3_600_000)),
});
export type Scope = typeof Scope.Type;

/** Further conditions on what a search may find. A name that no document has is an error. */
export const Filters = Schema.Struct({
  /** Only documents created at or after this time. */
  after: optional(Timestamp),
  roles: optional(Schema.Array(Schema.String)),
  /** As in a document's `metadata.agent`. */
  agents: optional(Schema.Array(Schema.String)),
  /** Each is a session's id, or a prefix that only one session has. */
  sessions: optional(Schema.Array(Schema.NonEmptyString)),
  /** Only the sessions that edited or read this file: an absolute path, or the end of one, such as `src/app.ts`. */
  file: optional(Schema.NonEmptyString.pipe(Schema.maxLength(4096))),
});
export type Filters = typeof Filters.Type;

export const SearchRequest = Schema.Struct({
  query: Schema.String.pipe(
    Schema.filter(
      (query) => Buffer.byteLength(query) <= LIMITS.queryBytes || `is longer than ${LIMITS.queryBytes} bytes`,
    ),
  ),
  ...Scope.fields,
  ...Filters.fields,
  /** The moment from which "yesterday" and "last week" are counted. Absent: the present. */
  now: optional(Timestamp),
  /** The zone of the dates in the query. Absent: that of the caller's machine. */
  timeZone: optional(TimeZone),
  limit: optional(bounded(1, LIMITS.hits)),
  /** Group the hits by session, and give each session its best hit before any gets a second. */
  bySession: optional(Schema.Boolean),
  /** About how many characters a snippet has; those of the first three hits have half as many again. Absent: 240. */
  snippetLength: optional(bounded(80, 2000)),
  explain: optional(Schema.Boolean),
});
export type SearchRequest = typeof SearchRequest.Type;

export const LATEST = RELATIONS.map((relation) => `latest-${relation}` as const);

export const LatestRequest = Schema.Struct({
  relation: Schema.Literal(...LATEST),
  session: SessionId,
  ...Scope.fields,
  /** How many to give, the latest first; 1 if absent. */
  limit: optional(bounded(1, LIMITS.hits)),
});
export type LatestRequest = typeof LatestRequest.Type;

export const RecallRequest = Schema.Struct({
  locator: Schema.String,
  /** The whole document, rather than the window with its neighbours. */
  whole: optional(Schema.Boolean),
});
export type RecallRequest = typeof RecallRequest.Type;

export const ExportRequest = Schema.Struct({
  project: optional(ProjectId),
  /** Leave out superseded and expired versions. */
  liveOnly: optional(Schema.Boolean),
  /** Only the versions of this kind that nothing has replaced. They are found through the index. */
  latestOfKind: optional(Schema.NonEmptyString),
});
export type ExportRequest = typeof ExportRequest.Type;

/** Selects the versions that meet every condition given. At least one is needed. */
export const ForgetRequest = Schema.Struct({
  project: optional(ProjectId),
  documents: optional(Schema.Array(DocumentId)),
  session: optional(SessionId),
  kinds: optional(Schema.Array(Schema.String)),
  /** Created before this time. */
  before: optional(Timestamp),
  /** Past their own `expiresAt`. */
  expired: optional(Schema.Literal(true)),
  /** Only count them. */
  dryRun: optional(Schema.Boolean),
}).pipe(
  Schema.filter(
    ({ dryRun: _, ...conditions }) =>
      Object.keys(conditions).length > 0 ||
      "says nothing about what to forget; name documents, a session, a project or a time",
  ),
);
export type ForgetRequest = typeof ForgetRequest.Type;

/** Documents older than `days` are forgotten. Without a project or a kind, the rule covers all of them. */
export const RetentionRule = Schema.Struct({
  days: Schema.Number.pipe(Schema.finite(), Schema.positive()),
  project: optional(ProjectId),
  kind: optional(Schema.NonEmptyString),
});
export type RetentionRule = typeof RetentionRule.Type;

/** Makes `project` one with `target`, or with a null target its own project again. */
export const AliasRequest = Schema.Struct({ project: ProjectId, target: Schema.NullOr(ProjectId) });
export type AliasRequest = typeof AliasRequest.Type;
