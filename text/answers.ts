/** Finds an answer or a quote in a text. Both sides are compared in lower case, with white space collapsed. */

/** Only this many bytes of a hit count, so that no backend can be right by returning everything. */
export const LARGEST_HIT = 8192;

export const comparable = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();

export const holdsAnswer = (text: string, answers: ReadonlyArray<string>): boolean => {
  const searched = comparable(text);
  return answers.some((answer) => searched.includes(comparable(answer)));
};

/** UTF-8 bytes, with `end` exclusive. */
export type ByteRange = readonly [start: number, end: number];

/** One character for each character, so that a match can be traced back to the text. */
const foldCase = (text: string): string => text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");

/** Where a quote stands in a text, each time. */
export const quoteRanges = (text: string, quote: string): ReadonlyArray<ByteRange> => {
  const wanted = comparable(foldCase(quote));
  if (wanted === "") return [];
  const searched = foldCase(text).replace(/\s+/g, " ");
  const gaps = text.matchAll(/\s{2,}/g);
  let gap = gaps.next().value;
  let [collapsed, index, bytes] = [0, 0, 0];
  /** From an index of `searched` to a byte of `text`. Indexes must not fall from call to call. */
  const byteAt = (at: number): number => {
    for (; gap !== undefined && gap.index < at + collapsed; gap = gaps.next().value) collapsed += gap[0].length - 1;
    bytes += Buffer.byteLength(text.slice(index, at + collapsed));
    index = at + collapsed;
    return bytes;
  };
  const ranges: Array<ByteRange> = [];
  for (let at = searched.indexOf(wanted); at >= 0; at = searched.indexOf(wanted, at + wanted.length))
    ranges.push([byteAt(at), byteAt(at + wanted.length)]);
  return ranges;
};
