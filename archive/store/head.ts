/** What the store knows under one id of one project. */
import { Schema } from "effect";
import type { DocumentFields } from "../../schemas/document.js";
import type { Body } from "./body.js";
import { jsonReader } from "./json-value.js";
import { digestOf } from "./keys.js";

const Head = Schema.Struct({
  /** The number of the latest version; 0 if the id has only been named by a document that supersedes it. */
  v: Schema.Number,
  /** The sequence of the latest version. */
  s: Schema.Number,
  /** The content digest of the latest version, unless that is forgotten. */
  d: Schema.optional(Schema.String),
  /** The sequence and the time of each document that supersedes this id. */
  namedBy: Schema.optional(Schema.Array(Schema.Tuple(Schema.Number, Schema.Number))),
  /** The latest version repeats a document whose original may still arrive. */
  copy: Schema.optional(Schema.Literal(true)),
  /** The traces of forgotten versions. */
  forgotten: Schema.optional(Schema.Array(Schema.String)),
});
export type Head = typeof Head.Type;

export const readHead = jsonReader(Head);

/**
 * What a forgotten version is known by when it is offered again: its text or its time. Either is enough, because an
 * import may bring it back with other provenance, or redacted in another way.
 */
export const tracesOf = (fields: DocumentFields, body: Body): ReadonlyArray<string> =>
  [body.payload, `at ${fields.createdAt}`].map((part) => digestOf(fields.id, part).toString("base64", 0, 9));
