/** Logical windows: the overlapping byte ranges in which a document is searched. */
import { cutBefore } from "./cuts.js";
import { advance, retreat } from "./tokens.js";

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

/** Windows that cover every byte, in order. A short text, even an empty one, is one window. */
export const windowsOf = (bytes: Uint8Array): Array<ByteRange> => {
  // No character costs more than a token a byte.
  if (bytes.length <= WINDOW_TOKENS) return [{ start: 0, end: bytes.length }];
  const windows: Array<ByteRange> = [];
  for (let start = 0; ; ) {
    const rest = bytes.subarray(start, start + MAX_WINDOW_BYTES);
    const end = cutBefore(bytes, start + advance(rest, 0, WINDOW_TOKENS));
    windows.push({ start, end });
    if (end === bytes.length) return windows;
    // An overlap of at most half the window keeps the number of windows in proportion to the text.
    start = cutBefore(bytes, start + Math.max(retreat(rest, end - start, OVERLAP_TOKENS), (end - start) >> 1));
  }
};
