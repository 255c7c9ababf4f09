/**
 * One document version as it is stored. A record is the length of a JSON header, the header, and the body: the text
 * itself if it is short, else the SHA-256 of each of its LZ4 chunks. The header is an array, since names would be a
 * third of a short message's record. Bulky fields go under a key of their own, so that records stay small however much
 * metadata a document has.
 */
import { Schema, Struct } from "effect";
import { compressSync, uncompressSync } from "lz4-napi";
import { DocumentFields, DocumentId, isObject, ProjectId, SessionId } from "../../schemas/document.js";
import { jsonBytes, jsonReader } from "./json-value.js";
import { type Change, chunkKey, detailsKey, digestAs, digestOf, recordKey, type Sequence } from "./keys.js";

export const CHUNK_BYTES = 32 * 1024;
const INLINE_BYTES = 1024;
const DIGEST_BYTES = 32;

export interface Body {
  /** The length of the text. */
  readonly bytes: number;
  /** The text itself, or the digests of its chunks, one after another. */
  readonly payload: Buffer;
}

const isInline = (body: Body): boolean => body.bytes <= INLINE_BYTES;

/** Every chunk but the last is full, so a byte offset tells its chunk. */
export const toChunks = (text: Buffer): { readonly digests: Buffer; readonly changes: ReadonlyArray<Change> } => {
  const digests: Array<Buffer> = [];
  const changes: Array<Change> = [];
  for (let at = 0; at < text.length; at += CHUNK_BYTES) {
    const chunk = text.subarray(at, at + CHUNK_BYTES);
    const digest = digestOf(chunk);
    digests.push(digest);
    changes.push([chunkKey(digest), compressSync(chunk)]);
  }
  return { digests: Buffer.concat(digests), changes };
};

export const toBody = (text: Buffer): { readonly body: Body; readonly changes: ReadonlyArray<Change> } => {
  const inline = { bytes: text.length, payload: text };
  if (isInline(inline)) return { body: inline, changes: [] };
  const { digests, changes } = toChunks(text);
  return { body: { bytes: text.length, payload: digests }, changes };
};

/** The keys of the chunks that hold a range of the text. */
export const chunkKeysOf = (body: Body, start: number = 0, end: number = body.bytes): Array<Buffer> => {
  const keys: Array<Buffer> = [];
  if (isInline(body)) return keys;
  for (let chunk = Math.floor(start / CHUNK_BYTES); chunk * CHUNK_BYTES < end; chunk++) {
    keys.push(chunkKey(body.payload.subarray(chunk * DIGEST_BYTES, (chunk + 1) * DIGEST_BYTES)));
  }
  return keys;
};

/** A range of the text, from the stored values of the keys that `chunkKeysOf` gave for it. */
export const textFrom = (body: Body, start: number, end: number, stored: ReadonlyArray<Buffer>): Buffer => {
  if (isInline(body)) return body.payload.subarray(start, end);
  const chunks = stored.map((value) => uncompressSync(value));
  const joined = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
  return joined.subarray(start % CHUNK_BYTES, (start % CHUNK_BYTES) + end - start);
};

/** Whether a stored value is the chunk that its key names. */
export const isSoundChunk = (key: Buffer, value: Buffer | null | undefined): boolean => {
  try {
    return value ? chunkKey(digestOf(uncompressSync(value))).equals(key) : false;
  } catch {
    return false;
  }
};

const BULKY = ["metadata", "sources", "annotations", "supersedes"] as const;
const LARGEST_WHOLE_HEADER = 8192;
/** 15 bytes in base 64. */
const CONTENT_DIGEST_LENGTH = 20;

const Rest = DocumentFields.omit("id", "project", "session", "kind", "createdAt", "role");
type Rest = typeof Rest.Type;

const Header = Schema.Tuple(
  Schema.Number.annotations({ title: "version" }),
  Schema.Number.annotations({ title: "bytes of text" }),
  DocumentId,
  ProjectId,
  SessionId,
  Schema.String.annotations({ title: "kind" }),
  Schema.Number.annotations({ title: "createdAt" }),
  Schema.NullOr(Schema.String).annotations({ title: "role" }),
  Schema.optionalElement(Rest),
  Schema.optionalElement(Schema.Literal("details apart")),
);

export interface StoredRecord {
  readonly sequence: Sequence;
  /** Counts the versions under one id, from 1. */
  readonly version: number;
  /** Without the bulky ones if `detailsApart`. */
  readonly fields: DocumentFields;
  readonly detailsApart: boolean;
  readonly body: Body;
}

const readHeader = jsonReader(Header);

export const readDetails = jsonReader(DocumentFields.pick(...BULKY));

/** The fields that nearly every document has, in the header's order, and the others if there are any. */
const split = (fields: DocumentFields): readonly [usual: ReadonlyArray<unknown>, rest: Rest | undefined] => {
  const usual = [fields.id, fields.project, fields.session, fields.kind, fields.createdAt, fields.role ?? null];
  // Copying the other fields is slow even where there are none.
  if (Object.keys(fields).length === (fields.role === undefined ? 5 : 6)) return [usual, undefined];
  const { id, project, session, kind, createdAt, role, ...rest } = fields;
  return [usual, Object.keys(rest).length > 0 ? rest : undefined];
};

type Put = readonly [key: Buffer, value: Buffer];

export const recordChanges = (
  sequence: Sequence,
  version: number,
  fields: DocumentFields,
  body: Body,
): readonly [record: Put, ...details: Array<Put>] => {
  const record = (header: string): Put => {
    const length = Buffer.byteLength(header);
    const value = Buffer.allocUnsafe(4 + length + body.payload.length);
    value.write(header, value.writeUInt32BE(length));
    value.set(body.payload, 4 + length);
    return [recordKey(sequence), value];
  };
  const [usual, rest] = split(fields);
  const whole = JSON.stringify([version, body.bytes, ...usual, ...(rest ? [rest] : [])]);
  if (rest === undefined || Buffer.byteLength(whole) <= LARGEST_WHOLE_HEADER) return [record(whole)];
  return [
    record(JSON.stringify([version, body.bytes, ...usual, Struct.omit(rest, ...BULKY), "details apart"])),
    [detailsKey(sequence), jsonBytes(Struct.pick(rest, ...BULKY))],
  ];
};

export const readRecord = (sequence: Sequence, value: Buffer): StoredRecord => {
  const payloadAt = 4 + value.readUInt32BE(0);
  const [version, bytes, id, project, session, kind, createdAt, role, rest, apart] = readHeader(
    value.subarray(4, payloadAt),
  );
  const usual =
    role === null ? { id, project, session, kind, createdAt } : { id, project, session, kind, createdAt, role };
  const body = { bytes, payload: value.subarray(payloadAt) };
  return { sequence, version, fields: rest ? { ...usual, ...rest } : usual, detailsApart: apart !== undefined, body };
};

const sortedKeys = (_: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))) : value;

/** The same for the same document, in whatever order its keys were written. */
export const contentDigest = (fields: DocumentFields, body: Body): string => {
  const [usual, rest] = split(fields);
  const header = JSON.stringify([body.bytes, ...usual, rest && JSON.stringify(rest, sortedKeys)]);
  return digestAs("base64", header, body.payload).slice(0, CONTENT_DIGEST_LENGTH);
};
