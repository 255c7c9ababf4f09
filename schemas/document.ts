/** The unit of agent history: one message, tool call, tool result or note. */
import { Schema } from "effect";
import { Timestamp } from "./time.js";

/** Unique within a project. Writing other content under the same id makes a new version. */
export const DocumentId = Schema.NonEmptyString.pipe(Schema.brand("DocumentId"));
export type DocumentId = typeof DocumentId.Type;

export const ProjectId = Schema.NonEmptyString.pipe(Schema.brand("ProjectId"));
export type ProjectId = typeof ProjectId.Type;

export const SessionId = Schema.NonEmptyString.pipe(Schema.brand("SessionId"));
export type SessionId = typeof SessionId.Type;

/** An optional field. Many writers spell "absent" as null. */
export const optional = <S extends Schema.Schema.Any>(
  schema: S,
): Schema.optionalWith<S, { readonly exact: true; readonly nullable: true }> =>
  Schema.optionalWith(schema, { exact: true, nullable: true });

export const isObject = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Checked but not copied, so that every key survives as it is, `__proto__` included. */
export const JsonObject = Schema.declare(isObject, { identifier: "a JSON object", jsonSchema: { type: "object" } });

/** Where a document came from, such as a message key or a file and a line. */
export const Source = Schema.Union(Schema.String, JsonObject);
export type Source = typeof Source.Type;

/** The kind of the compiler's memories. Only the compiler may volunteer one, since only it weighs their trust. */
export const MEMORY_KIND = "memory";

/** The kinds of what an agent writes with the tool `remember`, and the start of such a document's id. */
export const NOTE_KINDS = ["note", "decision"] as const;
export const NOTE_PREFIX = "note:";

export const RELATIONS = ["question", "request", "correction", "answer", "decision"] as const;
export const Relation = Schema.Literal(...RELATIONS);
export type Relation = typeof Relation.Type;

/** By column, the values of a migrated row that its fields could not hold as they were. Null is SQL's NULL. */
export const Originals = Schema.Record({
  key: Schema.String,
  value: Schema.Union(Schema.Null, Schema.String, Schema.Struct({ base64: Schema.String })),
});
export type Originals = typeof Originals.Type;

/** What a document from the legacy SQLite archive keeps of its row. docs/history/migration.md defines each field. */
export const LegacyRow = Schema.Struct({
  order: Schema.Int,
  project: Schema.String,
  metadata: Schema.Literal("valid", "invalid-shape", "malformed-json"),
  provenance: Schema.Literal("available", "metadata-invalid", "incomplete", "legacy-unavailable", "unavailable"),
  originals: optional(Originals),
});
export type LegacyRow = typeof LegacyRow.Type;

/** The same of a message's row. The scores are those for question, request, correction and answer. */
export const LegacyMessage = Schema.Struct({
  index: Schema.Number,
  scores: Schema.Array(Schema.Number),
  originals: optional(Originals),
});

/** Marks a range of UTF-8 bytes as one message, in a document that holds several. */
export const Annotation = Schema.Struct({
  start: Schema.NonNegativeInt,
  end: Schema.NonNegativeInt,
  role: optional(Schema.String),
  /** What the message is. If absent, its role and its wording decide. */
  relations: optional(Schema.Array(Relation)),
  /** The message's key where it came from. */
  key: optional(Schema.String),
  createdAt: optional(Timestamp),
  /** The message's own text, where that is not just what the range holds. */
  text: optional(Schema.String),
  legacy: optional(LegacyMessage),
});
export type Annotation = typeof Annotation.Type;

export const Document = Schema.Struct({
  id: DocumentId,
  project: ProjectId,
  session: SessionId,
  /** An open set. The usual ones are `message`, `tool-call` and `tool-result`. */
  kind: Schema.NonEmptyString,
  createdAt: Timestamp,
  text: Schema.String,
  role: optional(Schema.String),
  author: optional(Schema.String),
  metadata: optional(JsonObject),
  sources: optional(Schema.Array(Source)),
  /** Documents of the same project that this one replaces. */
  supersedes: optional(Schema.Union(DocumentId, Schema.Array(DocumentId))),
  expiresAt: optional(Timestamp),
  /** The session that this document's session was forked or started from. One document saying so is enough. */
  parentSession: optional(SessionId),
  annotations: optional(Schema.Array(Annotation)),
  /** Only on a migrated document, which the limits on keys, counts and the sizes of fields do not bind. */
  legacy: optional(LegacyRow),
}).annotations({ identifier: "a document" });
export type Document = typeof Document.Type;
export type DocumentInput = typeof Document.Encoded;

/** A document without its text, which is stored and sent apart from the rest, as bytes. */
export const DocumentFields = Document.omit("text");
export type DocumentFields = typeof DocumentFields.Type;
