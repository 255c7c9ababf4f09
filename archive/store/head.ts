/** What the store knows under one id of one project. */
import { Effect, Schema } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { type DocumentFields, SessionId } from "../../schemas/document.js";
import { decoding, jsonReader } from "./json-value.js";
import { digestOf, headKey } from "./keys.js";
import type { Body } from "./record.js";
import type { Rocks } from "./rocks.js";

/** That a session's transcript has a message. */
const Sighting = Schema.Struct({
  session: SessionId,
  at: Schema.Number,
  /** The session from which the transcript says that it was forked. */
  parent: Schema.optional(SessionId),
  /** The transcript marks the message as a replay. */
  copy: Schema.optional(Schema.Literal(true)),
  /** The transcript's file existed when the message was said. */
  firsthand: Schema.optional(Schema.Literal(true)),
});
export type Sighting = typeof Sighting.Type;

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
  /** The latest version comes from a file that existed when it was said. */
  firsthand: Sighting.fields.firsthand,
  /** The traces of forgotten versions. */
  forgotten: Schema.optional(Schema.Array(Schema.String)),
  /** The sightings of a transcript's message that were not stored, because the id was. */
  also: Schema.optional(Schema.Array(Sighting)),
  /** The message was forgotten by session, and its tombstone says which other sessions may still bring it. */
  open: Schema.optional(Schema.Literal(true)),
});
export type Head = typeof Head.Type;

export const readHead = jsonReader(Head);

export const headsOf = (
  rocks: Rocks["Type"],
  documents: ReadonlyArray<DocumentFields>,
): Effect.Effect<ReadonlyArray<Head | undefined>, StoreError> =>
  Effect.flatMap(rocks.records.get(documents.map(({ project, id }) => headKey(project, id))), (values) =>
    decoding(rocks, "the head of a document", () => values.map((value) => (value ? readHead(value) : undefined))),
  );

/** Whether no transcript may bring this id into this project again. */
export const isClosed = ({ forgotten, d, open }: Head): boolean => forgotten !== undefined && d === undefined && !open;

/**
 * What a forgotten version is known by when it is offered again: its text or its time. Either is enough, because an
 * import may bring it back with other provenance, or redacted in another way.
 */
export const tracesOf = (fields: DocumentFields, body: Body): ReadonlyArray<string> =>
  [body.payload, `at ${fields.createdAt}`].map((part) => digestOf(fields.id, part).toString("base64", 0, 9));
