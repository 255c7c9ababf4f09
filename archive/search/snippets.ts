/** What a list of hits shows of each: its likely answer or the query's words, and for a terse reply what it answers. */
import type { Address } from "../index/catalog.js";
import { ASKS } from "../index/segment.js";
import { bestExcerpt, isLowSurrogate } from "./excerpts.js";
import { turnKindOf, turnsBeside } from "./exchanges.js";
import type { Occurrence, Stretch } from "./occurrences.js";
import { placeOf, type ScopedView, type WindowPlace } from "./scope.js";

/** In UTF-16 units. */
export const SNIPPET_LENGTH = 240;

const withEllipses = (text: string, start: number, end: number): string =>
  `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;

/** The text around a stretch, cut between words where it can be and never inside a character. */
export const snippetOf = (text: string, { at, length }: Stretch, wanted: number = SNIPPET_LENGTH): string => {
  const size = Math.max(wanted, length);
  let start = Math.max(0, Math.min(at - ((size - length) >> 1), text.length - size));
  let end = Math.min(text.length, start + size);
  if (start > 0) start += text.slice(start, at).search(/\s/) + 1;
  if (end < text.length) end -= /\s\S{0,24}$/.exec(text.slice(at + length, end))?.[0].length ?? 0;
  if (isLowSurrogate(text, start)) start--;
  if (isLowSurrogate(text, end)) end++;
  return withEllipses(text, start, end);
};

/** The part of a long text that most likely answers, unless that would hide the exact `match`, or every term. */
export const answerSnippet = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  match: Stretch | undefined,
  length: number,
): string | undefined => {
  if (text.length <= length) return undefined;
  const { start, end } = bestExcerpt(text, occurrences, length);
  const reasons = match ? [match] : occurrences.map(({ at, term }) => ({ at, length: term.length }));
  const showsWhy = reasons.some(({ at, length }) => at >= start && at + length <= end);
  return showsWhy ? withEllipses(text.trimEnd(), start, end) : undefined;
};

/** In words. A message that is no longer, such as "no, do c", says little without the one that it answers. */
const TERSE = 8;

/** For each terse message among the hits, the one before it, if that asks or is another speaker's. Filters do not hide it. */
export const answeredBy = (scoped: ScopedView, hits: ReadonlyArray<WindowPlace>): ReadonlyMap<Address, WindowPlace> => {
  const kindOf = ({ columns, window }: WindowPlace): string => turnKindOf(columns, window);
  const terse = hits.filter(({ columns, window }) => (columns.length[window] ?? 0) <= TERSE);
  if (terse.length === 0) return new Map();
  const messages = scoped.within({ kinds: ["message"], roles: undefined, after: undefined });
  return new Map(
    terse.flatMap((hit) => {
      if (!messages.filters[scoped.view.segmentAt(hit.address)]?.allows(hit.window)) return [];
      const [before] = turnsBeside(messages, hit.address, -1).map((address) => placeOf(scoped.view, address));
      const isAsked = before && (kindOf(before) !== kindOf(hit) || (before.columns.flags[before.window] ?? 0) & ASKS);
      return isAsked ? [[hit.address, before] as const] : [];
    }),
  );
};

/** A message mostly ends with what it asks, and with the choices, so its end is shown. */
export const inReplyTo = (snippet: string, asked: string, length: number): string => {
  const text = asked.trimEnd();
  return `${snippet.trimEnd()}\n[in reply to: ${snippetOf(text, { at: text.length, length: 0 }, length)}]`;
};
