/**
 * The two forms in which cases reach a stage. A suite is documents to store and cases to ask of them, as JSON Lines
 * with the header first; every data set is turned into one before a backend sees it. Repository tasks are the cases of
 * a context compiler.
 */
import { Schema } from "effect";
import { Document, DocumentId, optional, ProjectId, Relation, SessionId } from "../document.js";
import { Timestamp } from "../time.js";
import { MetricName } from "./metric-names.js";

/** Format 2 only adds fields. What needs none of them is still written as 1, which keeps its fingerprint. */
export const SUITE_FORMAT = 1;
export const NEWEST_SUITE_FORMAT = 2;

const Passage = Schema.String.pipe(Schema.pattern(/\S/, { message: () => "is empty, so any text would hold it" }));

export const SuiteHeader = Schema.Struct({
  type: Schema.Literal("suite"),
  format: Schema.Literal(SUITE_FORMAT, NEWEST_SUITE_FORMAT).annotations({
    message: () => ({
      message: `expected the number ${SUITE_FORMAT} or ${NEWEST_SUITE_FORMAT}; a higher one needs a newer recallgate`,
      override: true,
    }),
  }),
  name: Schema.NonEmptyString,
  description: optional(Schema.String),
  /** Who or what decided the gold, such as "by construction" or the credit of a public data set. */
  labels: optional(Schema.String),
  /** Metrics that every run of the suite reports beside the usual ones, such as `recall@20`. */
  metrics: optional(Schema.Array(MetricName)),
});
export type SuiteHeader = typeof SuiteHeader.Type;

export const SuiteDocument = Schema.Struct({ type: Schema.Literal("document"), ...Document.fields });
export type SuiteDocument = typeof SuiteDocument.Type;

/** Evidence is a document and a range of its UTF-8 bytes, so that changing the windows cannot change the labels. */
export const Gold = Schema.Struct({
  documentId: DocumentId,
  /** Both absent: the whole document. `end` is exclusive. */
  start: optional(Schema.NonNegativeInt),
  end: optional(Schema.NonNegativeInt),
  /** The grade that nDCG uses; 1 if absent. */
  relevance: optional(Schema.Int),
});
export type Gold = typeof Gold.Type;

/** In a suite, a passage of the document may stand in place of its range. */
export const SuiteGold = Schema.Struct({ ...Gold.fields, quote: optional(Passage) });
export type SuiteGold = typeof SuiteGold.Type;

export const SuiteCase = Schema.Struct({
  type: Schema.Literal("case"),
  id: Schema.NonEmptyString,
  query: Schema.String,
  /** The project that is searched, and that holds the gold. */
  project: ProjectId,
  /** Only documents created before this time are searchable. */
  before: optional(Timestamp),
  /** Asks for the latest message of this kind in a session, in place of searching for `query`. */
  latest: optional(Schema.Struct({ relation: Relation, session: SessionId })),
  /** A passage that recalling the first hit must give. That hit must also hold the first gold item. */
  recall: optional(Schema.NonEmptyString),
  /** Empty where `goldSessions` or `answers` say what is right, or where nothing is. */
  gold: Schema.Array(SuiteGold),
  /** The sessions that hold the answer. */
  goldSessions: optional(Schema.Array(SessionId)),
  /** A hit that holds any of these has the answer. */
  answers: optional(Schema.Array(Passage)),
  /** Documents that must not be returned, such as stale ones. */
  mustNot: optional(Schema.Array(DocumentId)),
  /** Hits on these documents are dropped before scoring, as BEIR drops the query's own. */
  ignore: optional(Schema.Array(DocumentId)),
  /** When the question is asked, for a backend that reads "last week" or favours what is recent. */
  now: optional(Timestamp),
  /** Labels to group by in analysis, such as the kind of anchor. Never text from a document or a query. */
  tags: optional(Schema.Array(Schema.String)),
});
export type SuiteCase = typeof SuiteCase.Type;

/** Whether the only right answer is no hit at all. */
export const expectsNothing = ({
  gold,
  goldSessions = [],
  answers = [],
}: Pick<SuiteCase, "gold" | "goldSessions" | "answers">): boolean =>
  gold.length + goldSessions.length + answers.length === 0;

export const SuiteLine = Schema.Union(SuiteHeader, SuiteDocument, SuiteCase);
export type SuiteLine = typeof SuiteLine.Type;

/** A task in a repository at one commit, with the code that its solution changed. Fields are named as in SWE-bench. */
export const RepositoryTask = Schema.Struct({
  instance_id: Schema.NonEmptyString,
  repo: Schema.String.pipe(
    Schema.filter((repo) => repo.split(/[/\\]/).every((part) => !/^\.{0,2}$/.test(part)) || "expected owner/name"),
  ),
  base_commit: Schema.NonEmptyString,
  problem_statement: Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "is empty")),
  gold_files: Schema.NonEmptyArray(Schema.NonEmptyString),
  /** By file, the first and the last line of each range that the solution touched, at the base commit. */
  gold_lines: optional(
    Schema.Record({
      key: Schema.String,
      value: Schema.Array(Schema.Tuple(Schema.NonNegativeInt, Schema.NonNegativeInt)),
    }),
  ),
});
export type RepositoryTask = typeof RepositoryTask.Type;
