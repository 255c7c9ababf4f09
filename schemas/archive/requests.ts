/** What callers ask of the archive. */
import { Schema } from "effect";
import { optional, ProjectId } from "../document.js";
import { Timestamp } from "../time.js";
import { LIMITS } from "./limits.js";

const bounded = (least: number, most: number): Schema.filter<typeof Schema.Number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `expected a whole number from ${least} to ${most}`,
    ),
  );

export const Scope = Schema.Struct({
  /** Absent: every project. */
  project: optional(ProjectId),
  /** Only documents created before this time. */
  before: optional(Timestamp),
  /** How long to wait for the index to take in earlier writes, before answering that it is behind. */
  waitMs: optional(bounded(0, 3_600_000)),
});
export type Scope = typeof Scope.Type;

export const SearchRequest = Schema.Struct({
  query: Schema.String.pipe(
    Schema.filter(
      (query) => Buffer.byteLength(query) <= LIMITS.queryBytes || `is longer than ${LIMITS.queryBytes} bytes`,
    ),
  ),
  ...Scope.fields,
  /** Only documents of these kinds. */
  kinds: optional(Schema.Array(Schema.String)),
  limit: optional(bounded(1, LIMITS.hits)),
  explain: optional(Schema.Boolean),
});
export type SearchRequest = typeof SearchRequest.Type;

export const RecallRequest = Schema.Struct({
  locator: Schema.String,
  /** The whole document, rather than the window with its neighbours. */
  whole: optional(Schema.Boolean),
});
export type RecallRequest = typeof RecallRequest.Type;
