/**
 * Logical windows, the overlapping byte ranges in which a document is searched, and the places at which UTF-8 text is
 * cut. A cut never splits a character, and splits a word only if no gap is near.
 */
import { advance, retreat } from "./tokens.js";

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

/** UTF-8 byte offsets; `end` is exclusive. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export const WINDOW_TOKENS = 900;
const OVERLAP_TOKENS = 135;
/** What a window adds to the one before it. */
export const STRIDE_TOKENS = WINDOW_TOKENS - OVERLAP_TOKENS;
/** Bounds the windows of text that costs almost no tokens, such as padding. */
export const MAX_WINDOW_BYTES = 8192;

/** How many of the bytes some tokens pay for. */
type Reach = (bytes: Uint8Array, tokens: number) => number;

const plainReach: Reach = (bytes, tokens) => advance(bytes, 0, tokens);

/** Windows that cover every byte, in order. A short text, even an empty one, is one window. */
export const windowsOf = (bytes: Uint8Array, reach: Reach = plainReach): Array<ByteRange> => {
  // No character costs more than a token a byte.
  if (bytes.length <= WINDOW_TOKENS) return [{ start: 0, end: bytes.length }];
  const windows: Array<ByteRange> = [];
  for (let start = 0; ; ) {
    const rest = bytes.subarray(start, start + MAX_WINDOW_BYTES);
    const end = cutBefore(bytes, start + reach(rest, WINDOW_TOKENS));
    windows.push({ start, end });
    if (end === bytes.length) return windows;
    // An overlap of at most half the window keeps the number of windows in proportion to the text.
    start = cutBefore(bytes, start + Math.max(retreat(rest, end - start, OVERLAP_TOKENS), (end - start) >> 1));
  }
};
