/**
 * Pieces of documents on their way to the index worker. A batch is two flat arrays, which move to another thread at no
 * cost, whereas an object for each piece would have to be cloned.
 */
import { LABELS } from "./segment.js";
import type { TermId } from "./term-ids.js";

/** What the index is told of a document, or of one part of a very long one. */
export interface Piece {
  readonly sequence: number;
  /** Where `text` starts in the document. */
  readonly offset: number;
  readonly text: Buffer;
  readonly time: number;
  /** As in a segment's column. */
  readonly flags: number;
  /** Someone wrote it, unlike a tool's output. */
  readonly isMessage: boolean;
  /** As in a segment's group. */
  readonly labels: ReadonlyArray<TermId>;
  /** The terms of its author's name. */
  readonly author: ReadonlyArray<TermId>;
  /** The terms of the files that it edited or read. */
  readonly files: ReadonlyArray<TermId>;
}

export interface Batch {
  readonly texts: Uint8Array;
  readonly numbers: Float64Array;
}

export const packBatch = (pieces: ReadonlyArray<Piece>): Batch => {
  const texts = Buffer.allocUnsafeSlow(pieces.reduce((sum, { text }) => sum + text.length, 0));
  const numbers: Array<number> = [];
  let end = 0;
  for (const { sequence, offset, text, time, flags, isMessage, labels, author, files } of pieces) {
    texts.set(text, end);
    end += text.length;
    numbers.push(sequence, offset, end, time, flags, Number(isMessage), author.length, files.length);
    for (const ids of [labels, author, files]) for (const id of ids) numbers.push(id);
  }
  return { texts, numbers: new Float64Array(numbers) };
};

export const unpackBatch = ({ texts, numbers }: Batch): ReadonlyArray<Piece> => {
  const whole = Buffer.from(texts.buffer, texts.byteOffset, texts.length);
  const pieces: Array<Piece> = [];
  let at = 0;
  const next = (): number => numbers[at++] ?? 0;
  const several = (count: number): Array<number> => {
    const taken: Array<number> = [];
    while (taken.length < count) taken.push(next());
    return taken;
  };
  for (let start = 0; at < numbers.length; ) {
    const [sequence, offset, end, time, flags] = [next(), next(), next(), next(), next()];
    const [isMessage, authorTerms, fileTerms] = [next() === 1, next(), next()];
    const [labels, author, files] = [several(LABELS), several(authorTerms), several(fileTerms)];
    pieces.push({ sequence, offset, text: whole.subarray(start, end), time, flags, isMessage, labels, author, files });
    start = end;
  }
  return pieces;
};
