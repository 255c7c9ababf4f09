/**
 * Locators, and the way from one to the canonical bytes that it names. The index plays no part.
 *
 * A locator names a byte range of one document version, in 34 characters that are safe in a shell, a URL and a prompt.
 * It holds bytes rather than a window's number, so it outlives any change to windows or to the index. A keyed hash
 * makes an altered locator, or one from another store or from a history that a restore has undone, invalid instead of a
 * pointer to other text.
 */
import { timingSafeEqual } from "node:crypto";
import { Clock, Effect, Struct } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Reply, RequestOf } from "../../schemas/archive/protocol.js";
import { Locator, type Provenance } from "../../schemas/archive/results.js";
import { advance, retreat } from "../../text/tokens.js";
import { type ByteRange, cutAfter, cutBefore, MAX_WINDOW_BYTES, STRIDE_TOKENS } from "../../text/windows.js";
import type { Parts } from "../parts.js";
import { Identity, type SigningKeys } from "../store/identity.js";
import { digestOf, type Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";

export interface Location extends ByteRange {
  readonly sequence: Sequence;
}

const PREFIX = "rg";
const FORM = /^rg[0-9a-v]{32}$/;
const SIGNED_BYTES = 12;
const SIGNATURE_BYTES = 8;

/** The input has one fixed length, so a hash with the key in front cannot be extended and needs no HMAC. */
const sign = (keyFor: SigningKeys, bytes: Buffer): Buffer =>
  digestOf(keyFor(bytes.readUInt32BE()), bytes.subarray(0, SIGNED_BYTES)).subarray(0, SIGNATURE_BYTES);

export const toLocator = (keyFor: SigningKeys, { sequence, start, end }: Location): Locator => {
  const bytes = Buffer.allocUnsafe(SIGNED_BYTES + SIGNATURE_BYTES);
  for (const [at, number] of [sequence, start, end].entries()) bytes.writeUInt32BE(number, at * 4);
  bytes.set(sign(keyFor, bytes), SIGNED_BYTES);
  // Five bytes make eight digits of base 32.
  let locator = PREFIX;
  for (let at = 0; at < bytes.length; at += 5) {
    const eight = bytes.readUIntBE(at, 5);
    for (const four of [(eight / 2 ** 20) | 0, eight & 0xfffff]) locator += four.toString(32).padStart(4, "0");
  }
  return Locator.make(locator, true);
};

export const wholeLocator = (keyFor: SigningKeys, { sequence, body }: StoredRecord): Locator =>
  toLocator(keyFor, { sequence, start: 0, end: body.bytes });

export const fromLocator = (keyFor: SigningKeys, locator: string): Location | undefined => {
  if (!FORM.test(locator)) return undefined;
  const bytes = Buffer.alloc(SIGNED_BYTES + SIGNATURE_BYTES);
  for (const [at, digits] of (locator.slice(PREFIX.length).match(/.{8}/g) ?? []).entries()) {
    bytes.writeUIntBE(Number.parseInt(digits, 32), at * 5, 5);
  }
  if (!timingSafeEqual(sign(keyFor, bytes), bytes.subarray(SIGNED_BYTES))) return undefined;
  return { sequence: bytes.readUInt32BE(0), start: bytes.readUInt32BE(4), end: bytes.readUInt32BE(8) };
};

type Recall = Reply<"recall">;

const MISSING: Recall = { result: { status: "missing", provenance: null } };

/** A range with what the windows before and after it add, from text that starts at `offset` and reaches beyond both. */
const withNeighbours = (text: Buffer, offset: number, { start, end }: ByteRange): ByteRange => {
  const from = Math.max(retreat(text, start - offset, STRIDE_TOKENS), start - offset - MAX_WINDOW_BYTES);
  const to = Math.min(advance(text, end - offset, STRIDE_TOKENS), end - offset + MAX_WINDOW_BYTES);
  return { start: Math.min(start, offset + cutAfter(text, from)), end: Math.max(end, offset + cutBefore(text, to)) };
};

export const recall: (request: RequestOf<"recall">) => Effect.Effect<Recall, StoreError, Parts> = Effect.fnUntraced(
  function* ({ locator, whole, skip = 0 }) {
    const [{ signingKeys }, records, states] = yield* Effect.all([Identity, Records, Liveness]);
    const location = fromLocator(signingKeys, locator.trim());
    if (location === undefined) return { result: { status: "invalid", provenance: null } };
    const { sequence } = location;
    const successor = states.successor(sequence);
    const [record, newer] = yield* records.get(successor === undefined ? [sequence] : [sequence, successor]);
    const fields = record && (yield* records.fields(record));
    if (record === undefined || fields === undefined) return MISSING;

    const provenance = ({ start, end }: ByteRange): Provenance => ({
      documentId: fields.id,
      version: record.version,
      ...Struct.omit(fields, "id", "annotations"),
      sources: fields.sources ?? [],
      start,
      end,
      bytes: record.body.bytes,
      ...(newer && { supersededBy: { documentId: newer.fields.id, locator: wholeLocator(signingKeys, newer) } }),
    });
    if (!states.isLive(sequence, yield* Clock.currentTimeMillis)) {
      if (states.isForgotten(sequence)) return MISSING;
      const status = states.isRetired(sequence) ? "superseded" : "expired";
      return { result: { status, provenance: provenance(location) } };
    }

    const resolved = (range: ByteRange, bytes: Buffer | undefined): Recall =>
      bytes ? { result: { status: "resolved", provenance: provenance(range) }, bytes } : MISSING;

    if (whole || location.end - location.start > MAX_WINDOW_BYTES) {
      const range = whole ? { start: 0, end: record.body.bytes } : location;
      const start = Math.min(range.end, range.start + skip);
      const [text] = yield* records.texts([{ record, start, end: Math.min(range.end, start + LIMITS.textBytes) }]);
      return resolved(range, text);
    }

    // One byte more than a neighbour can add, so that the edge of what is read is never taken for the text's own.
    const margin = MAX_WINDOW_BYTES + 1;
    const start = Math.max(0, location.start - margin);
    const [text] = yield* records.texts([{ record, start, end: Math.min(record.body.bytes, location.end + margin) }]);
    if (text === undefined) return MISSING;
    const range = withNeighbours(text, start, location);
    return resolved(range, text.subarray(range.start - start, range.end - start));
  },
);
