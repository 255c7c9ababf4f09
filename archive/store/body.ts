/** A document's text as it is stored: inside its record if short, else as LZ4 chunks addressed by their SHA-256. */
import { compressSync, uncompressSync } from "lz4-napi";
import type { Change } from "./entries.js";
import { chunkKey, digestOf } from "./keys.js";

export const CHUNK_BYTES = 32 * 1024;
const INLINE_BYTES = 1024;
const DIGEST_BYTES = 32;

export interface Body {
  /** The length of the text. */
  readonly bytes: number;
  /** The text itself, or the digests of its chunks, one after another. */
  readonly payload: Buffer;
}

export const isInline = (body: Body): boolean => body.bytes <= INLINE_BYTES;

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
