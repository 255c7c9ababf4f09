/** Which window of a long document to give for a hit. This never changes the order or the scores of documents. */
import type { ByteRange } from "../../text/windows.js";
import type { Address, IndexView } from "../index/view.js";
import type { Clause } from "./bm25.js";
import { type Candidate, candidatesAt, type Place, placeOf } from "./candidate.js";
import type { Stretch } from "./passage.js";
import type { WindowText } from "./window-texts.js";

/** How many windows to each side are scored, how many of them are read, and the least share of BM25 that those have. */
const REACH = 1024;
const RIVALS = 4;
const CLOSE = 0.7;

/** The window before or after another in the same document. */
const beside = (view: IndexView, { address, sequence }: Place, step: -1 | 1): Place | undefined => {
  const place = address + step >= 0 && address + step < view.windows ? placeOf(view, address + step) : undefined;
  return place?.sequence === sequence ? place : undefined;
};

/**
 * BM25 cannot tell a window that has the query's words in one passage from one that has them scattered, so the best
 * few other windows of a hit's document are worth reading.
 */
export const rivalsOf = (view: IndexView, clauses: ReadonlyArray<Clause>, found: Candidate): Array<Candidate> => {
  const { sequence } = found.columns;
  const addresses: Array<Address> = [];
  for (const step of [-1, 1]) {
    for (let moved = step; Math.abs(moved) <= REACH && sequence[found.window + moved] === found.sequence; moved += step)
      addresses.push(found.address + moved);
  }
  return [...candidatesAt(view, clauses, addresses).values()]
    .filter(({ parts }) => parts.text > CLOSE * found.parts.text)
    .sort((one, other) => other.parts.text - one.parts.text)
    .slice(0, RIVALS);
};

/** `passageScore` judges a window whose text has been read. */
export const withBestPassage = (
  found: Candidate,
  rivals: ReadonlyArray<Candidate>,
  passageScore: (address: Address) => number,
): Place => {
  if (rivals.length === 0) return found;
  const scored = [found, ...rivals].map((place) => ({ place, score: place.parts.text + passageScore(place.address) }));
  return scored.reduce((best, next) => (next.score > best.score ? next : best)).place;
};

const rangeOf = ({ columns, window }: Place): ByteRange => {
  const start = columns.start[window] ?? 0;
  return { start, end: start + (columns.size[window] ?? 0) };
};

/** A match in the overlap of two windows belongs to the one that shows more on both sides of it. */
export const windowAround = (view: IndexView, place: Place, { text, start }: WindowText, stretch: Stretch): Place => {
  const from = start + Buffer.byteLength(text.slice(0, stretch.at));
  const to = from + Buffer.byteLength(text.slice(stretch.at, stretch.at + stretch.length));
  const room = (window: Place): number => Math.min(from - rangeOf(window).start, rangeOf(window).end - to);
  const others = stretch.length === 0 ? [] : [beside(view, place, -1), beside(view, place, 1)];
  return others.find((other) => other !== undefined && room(other) > room(place)) ?? place;
};
