/**
 * The keys of the canonical records. Each is a letter and then a number or a digest. None holds users' text, because
 * RocksDB keeps deleted keys in its manifest.
 */
import { hash } from "node:crypto";

/** A null value deletes the key. */
export type Change = readonly [key: Uint8Array, value: Uint8Array | null];

export interface KeyValue {
  readonly key: Buffer;
  readonly value: Buffer;
}

export interface Range {
  readonly gt: Uint8Array;
  readonly lt: Uint8Array;
  readonly keysOnly?: boolean;
}

/** The position of a document version in the order of admission, from 1. It is never used twice. */
export type Sequence = number;

/** Short parts are joined here, which spares each write some garbage. */
const JOINED = Buffer.allocUnsafeSlow(8192);

const joined = (parts: ReadonlyArray<string | Uint8Array>): Uint8Array => {
  let end = 0;
  for (const part of parts) {
    // No unit of a string takes more than three bytes.
    if (end + 3 * part.length > JOINED.length)
      return Buffer.concat(parts.map((one) => (typeof one === "string" ? Buffer.from(one) : one)));
    if (typeof part !== "string") JOINED.set(part, end);
    end += typeof part === "string" ? JOINED.write(part, end) : part.length;
  }
  return JOINED.subarray(0, end);
};

/** SHA-256 in one call: a hash object for each of millions of short inputs costs more than the hashing. */
export const digestAs = (encoding: "base64" | "binary", ...parts: ReadonlyArray<string | Uint8Array>): string =>
  hash("sha256", parts.length > 1 ? joined(parts) : (parts[0] ?? ""), encoding);

export const digestOf = (...parts: ReadonlyArray<string | Uint8Array>): Buffer =>
  Buffer.from(digestAs("binary", ...parts), "binary");

export const prefixed = (letter: string, rest: Uint8Array): Buffer => {
  const key = Buffer.allocUnsafe(1 + rest.length);
  key[0] = letter.charCodeAt(0);
  key.set(rest, 1);
  return key;
};

export const numbered = (letter: string, number: number): Buffer => {
  const key = Buffer.allocUnsafe(5);
  key[0] = letter.charCodeAt(0);
  key.writeUInt32BE(number, 1);
  return key;
};

export const numberIn = (key: Buffer): number => key.readUInt32BE(1);

export const under = (letter: string): Range => ({
  gt: Buffer.from(letter),
  lt: Uint8Array.of(letter.charCodeAt(0) + 1),
});

export const PREFIX = {
  record: "r",
  details: "d",
  state: "s",
  chunk: "c",
  head: "h",
  retry: "i",
  setting: "m",
  decision: "f",
  excerpt: "x",
  branch: "b",
  tombstone: "t",
} as const;

const SHORT_DIGEST = 16;

export const recordKey = (sequence: Sequence): Buffer => numbered(PREFIX.record, sequence);

/** The bulky fields of a record, where they do not fit in it. */
export const detailsKey = (sequence: Sequence): Buffer => numbered(PREFIX.details, sequence);

/** Present only for a version that is superseded, forgotten or due to expire. */
export const stateKey = (sequence: Sequence): Buffer => numbered(PREFIX.state, sequence);

export const chunkKey = (digest: Uint8Array): Buffer => prefixed(PREFIX.chunk, digest);

/** The latest version under an id. */
export const headKey = (project: string, id: string): Buffer =>
  Buffer.from(PREFIX.head + digestAs("binary", JSON.stringify([project, id])).slice(0, SHORT_DIGEST), "binary");

/** The idempotency key of a version that is not the latest under its id. That of the latest is in the head. */
export const retryKey = (contentDigest: string): Buffer => prefixed(PREFIX.retry, Buffer.from(contentDigest, "base64"));

/** What is remembered of a forgotten message of a transcript, in whatever project. */
export const tombstoneKey = (name: string): Buffer =>
  prefixed(PREFIX.tombstone, digestOf(name).subarray(0, SHORT_DIGEST));

/** The same for a version that format 1 forgot, of which only the traces are known. */
export const traceKey = (trace: string): Buffer => prefixed(PREFIX.tombstone, Buffer.from(trace, "base64"));

export const settingKey = (name: string): Buffer => prefixed(PREFIX.setting, Buffer.from(name));

const NUMBERED_KEY_BYTES = 5;
const NUMBERED: ReadonlyArray<string> = [PREFIX.record, PREFIX.details, PREFIX.state];
const PREFIXES: ReadonlyArray<string> = Object.values(PREFIX);
/** The index shares some letters, but its keys are shorter than this. */
const SHORTEST_DIGEST_KEY = 10;

export const prefixOf = (key: Uint8Array): string => String.fromCharCode(key[0] ?? 0);

/** Whether some bytes have the form of a key of the records. */
export const isRecordsKey = (key: Uint8Array): boolean => {
  const prefix = prefixOf(key);
  if (NUMBERED.includes(prefix)) return key.length === NUMBERED_KEY_BYTES;
  return prefix === PREFIX.setting || (PREFIXES.includes(prefix) && key.length >= SHORTEST_DIGEST_KEY);
};
