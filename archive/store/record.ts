/**
 * The manifest of one document version: the length of a JSON header, the header, and the body's payload. Bulky fields
 * go under a key of their own, so that records stay small however much metadata a document has.
 */
import { Schema, Struct } from "effect";
import { DocumentFields } from "../../schemas/document.js";
import type { Body } from "./body.js";
import { jsonBytes, jsonReader } from "./json-value.js";
import { detailsKey, digestOf, recordKey, type Sequence } from "./keys.js";
import type { Change } from "./rocks.js";

const BULKY = ["metadata", "sources", "annotations", "supersedes"] as const;
const LARGEST_WHOLE_HEADER = 8192;

const Header = Schema.Tuple(
  Schema.Number.annotations({ title: "version" }),
  Schema.Number.annotations({ title: "bytes of text" }),
  DocumentFields,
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

export const recordChanges = (
  sequence: Sequence,
  version: number,
  fields: DocumentFields,
  body: Body,
): Array<Change> => {
  const record = (header: Buffer): Change => {
    const length = Buffer.allocUnsafe(4);
    length.writeUInt32BE(header.length);
    return [recordKey(sequence), Buffer.concat([length, header, body.payload])];
  };
  const whole = jsonBytes([version, body.bytes, fields]);
  if (whole.length <= LARGEST_WHOLE_HEADER) return [record(whole)];
  return [
    record(jsonBytes([version, body.bytes, Struct.omit(fields, ...BULKY), "details apart"])),
    [detailsKey(sequence), jsonBytes(Struct.pick(fields, ...BULKY))],
  ];
};

export const readRecord = (sequence: Sequence, value: Buffer): StoredRecord => {
  const payloadAt = 4 + value.readUInt32BE(0);
  const [version, bytes, fields, apart] = readHeader(value.subarray(4, payloadAt));
  return {
    sequence,
    version,
    fields,
    detailsApart: apart !== undefined,
    body: { bytes, payload: value.subarray(payloadAt) },
  };
};

const sortedKeys = (_: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
    : value;

/** The same for the same document, in whatever order its keys were written. */
export const contentDigest = (fields: DocumentFields, body: Body): Buffer =>
  digestOf(JSON.stringify([fields, body.bytes], sortedKeys), body.payload);
