/**
 * A locator names a byte range of one document version, in 34 characters that are safe in a shell, a URL and a prompt.
 * It holds bytes rather than a window's number, so it outlives any change to windows or to the index. A keyed hash
 * makes an altered locator, or one from another store or from a history that a restore has undone, invalid instead of a
 * pointer to other text.
 */
import { timingSafeEqual } from "node:crypto";
import { Locator } from "../../schemas/archive/results.js";
import type { ByteRange } from "../../text/windows.js";
import type { SigningKeys } from "../store/identity.js";
import { digestOf, type Sequence } from "../store/keys.js";
import type { StoredRecord } from "../store/record.js";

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
