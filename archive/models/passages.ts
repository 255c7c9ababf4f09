/**
 * What is embedded. A passage is a sentence or a few short ones: a fact that is said in passing is lost in the vector
 * of a whole message.
 */
import type { DocumentFields } from "../../schemas/document.js";
import { type ByteRange, cutBefore } from "../../text/windows.js";

export interface Passage extends ByteRange {
  /** As the model reads it. */
  readonly text: string;
}

/** Nine tenths of a coding history's bytes, and seldom prose. Keywords find them, and the reranker reads them. */
const UNEMBEDDED_KINDS: ReadonlyArray<string> = ["tool-call", "tool-result", "thinking"];

/** Sentences are joined up to `usual` bytes, or beyond while they are under `least`. One over `most` is cut. */
const PASSAGE_BYTES = { least: 24, usual: 130, most: 400 };

/** Passages begin within this many bytes of a text. An assistant says first what its reply is about, and says much. */
const REACH_BYTES = { assistant: 256, other: 32 * 1024 };

const reachOf = ({ kind, role }: DocumentFields): number => {
  if (UNEMBEDDED_KINDS.includes(kind)) return 0;
  return kind === "message" && role === "assistant" ? REACH_BYTES.assistant : REACH_BYTES.other;
};

/** How much of a document's text `passagesOf` needs. */
export const bytesToEmbed = (fields: DocumentFields): number =>
  reachOf(fields) && reachOf(fields) + 2 * PASSAGE_BYTES.most;

const SEGMENTER = new Intl.Segmenter("en", { granularity: "sentence" });

/** Where each sentence ends, or each part of a long one. */
const sentenceEnds = (bytes: Buffer): Array<number> => {
  const ends: Array<number> = [];
  let start = 0;
  for (const { segment } of SEGMENTER.segment(bytes.toString())) {
    const end = start + Buffer.byteLength(segment);
    while (end - start > PASSAGE_BYTES.most) {
      start = cutBefore(bytes, start + PASSAGE_BYTES.most);
      ends.push(start);
    }
    ends.push(end);
    start = end;
  }
  return ends;
};

/** `opening` is the start of the document's text, and may end inside a character. Each passage names its author. */
export const passagesOf = (fields: DocumentFields, opening: Buffer): Array<Passage> => {
  const ranges: Array<{ start: number; end: number }> = [];
  for (const end of sentenceEnds(opening)) {
    const last = ranges.at(-1);
    if (last && (end - last.start <= PASSAGE_BYTES.usual || last.end - last.start < PASSAGE_BYTES.least))
      last.end = end;
    else ranges.push({ start: last?.end ?? 0, end });
  }
  const author = fields.author ? `${fields.author}: ` : "";
  return ranges.flatMap(({ start, end }) => {
    const said = opening.toString("utf8", start, end).trim();
    return start < reachOf(fields) && /[\p{L}\p{N}]/u.test(said) ? [{ start, end, text: author + said }] : [];
  });
};
