/**
 * The text of a hint, within its budget of tokens: the excerpt of a disclosure, or the phrases of a marker. All of it
 * lies in one delimited block, so that an import of the transcript drops all of it.
 */
import type { Hint, Route } from "../../schemas/archive/hints.js";
import { delimit } from "../../text/delimit.js";
import { tokenBound } from "../../text/vocabulary.js";
import { cutAt, type Searcher, type Span, type WindowText } from "../search/search.js";
import { isToolOutput } from "./policy.js";
import type { Statement } from "./revisions.js";

/** With less room than this, an excerpt would be cut before it says anything. */
const LEAST_ROOM = 24;
/** Text that is cheaper than this many characters a token is padding. */
const MOST_PER_TOKEN = 8;

/** So many cuts are guessed from the cost of the last one. If none fills the budget, bisection takes over. */
const GUESSES = 4;

const OUTDATED = "may be outdated";

const blockOf = (searcher: Searcher, source: WindowText, { start, end }: Span, route: Route): Hint => {
  const { record, text } = source;
  const { id, createdAt, author, role, kind } = record.fields;
  const byteAt = (at: number): number => source.start + Buffer.byteLength(text.slice(0, at));
  const locator = searcher.locatorOf({ record, start: byteAt(start), end: byteAt(end) });
  const before = source.start > 0 || text.slice(0, start).trim() !== "" ? "…" : "";
  const after = source.end < record.body.bytes || text.slice(end).trim() !== "" ? "…" : "";
  const block = delimit(before + text.slice(start, end) + after, {
    from: [...(isToolOutput(record.fields) ? "tool" : (author ?? role ?? kind))].slice(0, 16).join(""),
    on: new Date(createdAt).toISOString().replace(/T.*/, ""),
    recall: locator,
    ...(route === "both" && { note: OUTDATED }),
  });
  return { kind: "disclosure", text: block, tokens: tokenBound(block), documentId: id, locator };
};

/** As much as fits, from the excerpt's start on. Undefined if the budget has no room for one. */
export const disclosureOf = (
  searcher: Searcher,
  { window, excerpt: { start: opening, core } }: Statement,
  route: Route,
  budget: number,
): Hint | undefined => {
  const wrapper = blockOf(searcher, window, { start: 0, end: 0 }, route).tokens;
  if (budget - wrapper < LEAST_ROOM) return undefined;
  const text = window.text.trimEnd();
  // The locator and the escapes depend on the cut, so the end is found by trial.
  const longestFrom = (start: number): { readonly hint: Hint; readonly end: number } | undefined => {
    let longest: ReturnType<typeof longestFrom>;
    let [low, high] = [start + 1, Math.min(text.length, start + Math.ceil(MOST_PER_TOKEN * budget))];
    for (let trial = 0, tried = high; low <= high && (longest?.hint.tokens ?? 0) < budget - 1; trial++) {
      const end = Math.max(start, cutAt(text, tried));
      const hint = blockOf(searcher, window, { start, end }, route);
      if (hint.tokens > budget) high = end - 1;
      else [longest, low] = [end > start ? { hint, end } : longest, tried + 1];
      const guess = start + Math.round(((tried - start) * (budget - wrapper)) / Math.max(1, hint.tokens - wrapper));
      tried = trial < GUESSES ? Math.max(low, Math.min(high, guess)) : (low + high) >> 1;
    }
    return longest;
  };
  const whole = longestFrom(opening);
  return (whole && whole.end >= core.end ? whole : longestFrom(core.start))?.hint;
};

/** A frozen marker is rendered again from its message, so this wording is part of the store's format. */
export const markerOf = (message: string, phrases: ReadonlyArray<Span>): Hint => {
  const text = delimit(phrases.map(({ start, end }) => message.slice(start, end)).join("\n"), {
    note: "seen earlier; search recallgate",
  });
  return { kind: "marker", text, tokens: tokenBound(text) };
};
