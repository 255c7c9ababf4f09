/**
 * The formats of segments. One of an earlier format is searched as it is until the indexer has made its records into
 * segments again, so that an upgraded store answers from its whole history at once.
 *
 * With any change to terms, windows, flags or blocks, raise `INDEX_FORMAT`. If the format before was released, list it
 * in `FORMER_FORMATS`. An index with a segment of an unlisted format is dropped, and built again from nothing.
 */
import { analyser, RAW_WORD, type WordTerms, wordTerms } from "../../text/words.js";
import { ByteReader } from "./bytes.js";
import { decodeFormerHeader, decodeHeader } from "./header.js";
import { type Postings, PostingsWriter } from "./postings.js";
import type { Segment } from "./segment.js";
import { anchorId, pairId, type TermId, termId, textId } from "./term-ids.js";

export const INDEX_FORMAT = 6;

interface Format {
  readonly decodeHeader: typeof decodeHeader;
  readonly wordTerms: (raw: string) => WordTerms;
}

const FORMER_FORMATS: ReadonlyMap<number, Format> = new Map([
  [
    1,
    {
      decodeHeader: decodeFormerHeader,
      wordTerms: analyser({
        letters: (text) =>
          text
            .normalize("NFKD")
            .replace(/[\u0300-\u036f]/g, "")
            .normalize("NFC"),
        lowerCase: (text) => text.toLowerCase(),
      }),
    },
  ],
]);

export const isReadable = (format: number): boolean => format === INDEX_FORMAT || FORMER_FORMATS.has(format);

export const isOutdated = ({ format }: Segment): boolean => format !== undefined;

export const readSegment = (id: number, format: number, header: Uint8Array): Segment => {
  const former = FORMER_FORMATS.get(format);
  return former ? { ...former.decodeHeader(id, header), format } : decodeHeader(id, header);
};

/** In format 1, every posting was variable-length integers. A longer list had four more before each 128 postings. */
const FORMER_LIST = { longestPlain: 16, block: 128, header: 4 };

/** A segment's list as the current format encodes it. */
export const readablePostings = ({ format, columns }: Segment, postings: Postings): Postings => {
  if (format === undefined || postings.count <= FORMER_LIST.longestPlain) return postings;
  const writer = new PostingsWriter(columns.length);
  const reader = new ByteReader(postings.bytes, postings.from);
  for (let at = 0, window = 0; at < postings.count; at++) {
    if (at % FORMER_LIST.block === 0) for (let skipped = 0; skipped < FORMER_LIST.header; skipped++) reader.varint();
    const code = reader.varint();
    window += code >>> 1;
    writer.add(window, code & 1 ? reader.varint() : 1);
  }
  return writer.take();
};

/** The id under which a segment holds a term. */
export type Translation = (segment: Segment, id: TermId) => TermId;

const formerIds = (text: string, format: Format): ReadonlyMap<TermId, TermId> => {
  const ids = new Map<TermId, TermId>();
  let tails: readonly [TermId, TermId] = [0, 0];
  for (const raw of text.match(RAW_WORD) ?? []) {
    const [now, then] = [wordTerms(raw), format.wordTerms(raw)];
    for (const list of ["terms", "keys"] as const) {
      for (const [at, term] of now[list].entries()) {
        const former = then[list][at] ?? term;
        if (former !== term)
          for (const field of ["text", "author"] as const) ids.set(termId(field, term), termId(field, former));
      }
    }
    for (const link of [pairId, anchorId]) {
      const [id, former] = [link(tails[0], textId(now.head ?? "")), link(tails[1], textId(then.head ?? ""))];
      if (id !== former) ids.set(id, former);
    }
    tails = [textId(now.tail ?? ""), textId(then.tail ?? "")];
  }
  return ids;
};

const LONGEST_TRANSLATED = 10_000;

/** For the terms of one query. */
export const translationOf = (text: string): Translation => {
  const byFormat = new Map<Format, ReadonlyMap<TermId, TermId>>();
  return ({ format: number }, id) => {
    const format = number === undefined ? undefined : FORMER_FORMATS.get(number);
    if (format === undefined) return id;
    const ids = byFormat.get(format) ?? formerIds(text.slice(0, LONGEST_TRANSLATED), format);
    byFormat.set(format, ids);
    return ids.get(id) ?? id;
  };
};
