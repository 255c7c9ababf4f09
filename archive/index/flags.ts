/** The bits of a window's `flags` column. */

/** The document ends with a question mark, so the answer is likely in the next one. */
export const ASKS = 1;

export const endsWithQuestion = (text: Uint8Array): boolean =>
  /[?？]\s*$/.test(Buffer.from(text.subarray(-8)).toString());
