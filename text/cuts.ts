/** Places to cut UTF-8 text. A cut never splits a character, and splits a word only if no gap is near. */

/** How far a cut moves to find a gap between words. */
const REACH = 96;

const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

const isSpace = (byte: number): boolean => byte <= 0x20;

/** Letters, digits, the underscore and everything outside ASCII. */
export const isWordByte = (byte: number): boolean =>
  byte >= 0x80 || byte === 0x5f || (byte >= 0x30 && byte <= 0x39) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a);

const cut = (bytes: Uint8Array, at: number, step: 1 | -1, reach: number): number => {
  if (at <= 0 || at >= bytes.length) return Math.max(0, Math.min(at, bytes.length));
  let afterMark = -1;
  for (let place = at, left = reach; left > 0 && place > 0 && place < bytes.length; place += step, left--) {
    const before = bytes[place - 1] ?? 0;
    if (isSpace(before)) return place;
    if (afterMark < 0 && !isWordByte(before)) afterMark = place;
  }
  if (afterMark >= 0) return afterMark;
  let place = at;
  while (isContinuation(bytes[place])) place += step;
  return Math.max(0, place);
};

/** The best cut at or shortly before `at`. */
export const cutBefore = (bytes: Uint8Array, at: number, reach: number = REACH): number => cut(bytes, at, -1, reach);

/** The best cut at or shortly after `at`. */
export const cutAfter = (bytes: Uint8Array, at: number, reach: number = REACH): number => cut(bytes, at, 1, reach);
