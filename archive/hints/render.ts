/**
 * The text of a hint, within its budget of tokens: the excerpt of a disclosure, or the phrases of a marker. All of it
 * lies in one delimited block, so that an import of the transcript drops all of it.
 *
 * Tokens are counted high here. The estimate in text/tokens.ts is right on average, but half of a budget may be a hash
 * or a rare script. So only listed words are cheap, and any other text is priced as if no vocabulary knew it.
 */
import type { Hint, Route } from "../../schemas/archive/hints.js";
import { delimit } from "../../text/delimit.js";
import { isStopWord } from "../../text/stop-words.js";
import { occurrencesIn, type Searcher, type WindowText } from "../search/search.js";
import { LISTED_WORDS } from "./everyday-words.js";
import { isToolOutput } from "./policy.js";

/** As byte-pair tokenizers split text before they merge: words at their capitals, digits in threes. */
const PIECE = /( ?)([A-Z]*[a-z]+|[A-Z]+)|\d{1,3}| {1,8}(?= )|[\s\S]/gu;
const VOWELS = "aeiou";
const AWKWARD = /[jqxzA-Z]/;
/** Characters outside ASCII that take one token, and those that take two at most. */
const ONE_TOKEN = /[а-яА-Яàáâäçèéêíñóôöúüß’“”–—…，。、：？]/;
const TWO_TOKENS = /[\u3041-\u30ff\u4e00-\u5d3f\u5dc0-\u6abf\u6b00-\u877f\u8840-\u977f\u97c0-\u9bbf\u9e00-\u9fbf]/;

/** Listed words that vocabularies do not hold whole. */
const SPLIT_WORDS = ["anymore", "readme", "refactor"];

const spelled = (word: string): number => {
  let tokens = 1;
  for (let at = 1; at < word.length; at++) {
    const alternates = VOWELS.includes(word.charAt(at)) !== VOWELS.includes(word.charAt(at - 1));
    tokens += AWKWARD.test(word.slice(at - 1, at + 1)) ? 0.8 : alternates ? 0.4 : 0.6;
  }
  return tokens;
};

const wordTokens = (word: string, isSpaced: boolean): number => {
  const lower = word.toLowerCase();
  const isWhole = isStopWord(lower) || (LISTED_WORDS.has(lower) && !SPLIT_WORDS.includes(lower));
  if (!isWhole || word.slice(1) !== lower.slice(1)) return spelled(word);
  return isSpaced && word === lower ? 1 : Math.min(2, spelled(word));
};

const otherTokens = (piece: string): number => {
  if (piece < "\x80" || ONE_TOKEN.test(piece)) return 1;
  return TWO_TOKENS.test(piece) ? 2 : Buffer.byteLength(piece);
};

/** Not rounded, so that the costs of a text's parts add up to about its own. */
const tokenCost = (text: string): number => {
  let tokens = 0;
  for (const [piece, space, word] of text.matchAll(PIECE))
    tokens += word === undefined ? otherTokens(piece) : wordTokens(word, space === " ");
  return tokens;
};

export const tokenBound = (text: string): number => Math.ceil(tokenCost(text));

/** In UTF-16 units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Unit extends Span {
  readonly cost: number;
  readonly terms: ReadonlyArray<string>;
}

/** Each takes the white space before it, as a token does. */
const SENTENCE = /\s*\S.*?(?:[.!?](?=\s)|[。！？]|$)/gmu;
const WORD = /\s*(?:[!-~]{1,24}|\S{1,4})/gu;

export const sentencesOf = (text: string): ReadonlyArray<string> => text.trimEnd().match(SENTENCE) ?? [];

/** Sentences, or the words of one that would take most of the room. */
const unitsOf = (text: string, weights: ReadonlyMap<string, number>, room: number): ReadonlyArray<Unit> => {
  let end = 0;
  return sentencesOf(text)
    .flatMap((sentence) => (tokenCost(sentence) <= 0.8 * room ? [sentence] : (sentence.match(WORD) ?? [])))
    .map((piece) => {
      end += piece.length;
      const terms = occurrencesIn(piece, weights).map(({ term }) => term);
      return { start: end - piece.length, end, cost: tokenCost(piece), terms };
    });
};

/** Of a run of words, this share of the room goes to those before the first match. */
const LEAD_IN = 0.2;

/** The stretch of a text that is worth `room` tokens: whole sentences, from the first that matches onwards. */
export const excerptOf = (text: string, weights: ReadonlyMap<string, number>, room: number): Span => {
  // No character costs less than an eighth of a token, so a longer text is not worth counting.
  if (text.length <= 8 * room && tokenCost(text) <= room) return { start: 0, end: text.trimEnd().length };
  const units = unitsOf(text, weights, room);
  const costOf = (at: number): number => units[at]?.cost ?? Number.POSITIVE_INFINITY;
  let best = { first: 0, last: 0, weight: 0, cost: 0 };
  for (const [first, { terms }] of units.entries()) {
    if (terms.length === 0) continue;
    const seen = new Set<string>();
    for (let last = first, cost = costOf(first), weight = 0; cost <= room; cost += costOf(++last)) {
      for (const term of units[last]?.terms ?? [])
        if (!seen.has(term) && seen.add(term)) weight += weights.get(term) ?? 0;
      const isTighter = weight > best.weight - 1e-9 && last - first < best.last - best.first - 1;
      if (weight > best.weight + 1e-9 || isTighter) best = { first, last: last + 1, weight, cost };
    }
  }
  let { first, last, cost } = best;
  const growBack = (limit: number): void => {
    while (cost + costOf(first - 1) <= Math.min(room, limit)) cost += costOf(--first);
  };
  growBack(cost + LEAD_IN * room);
  // What answers mostly follows what matches.
  while (cost + costOf(last) <= room) cost += costOf(last++);
  growBack(room);
  const [start = 0, end = 0] = [units[first]?.start, units[last - 1]?.end];
  const kept = text.slice(start, end);
  return { start: start + kept.length - kept.trimStart().length, end: Math.max(start, end) };
};

/** With less room than this, an excerpt would be cut before it says anything. */
const LEAST_ROOM = 24;

const OUTDATED = "may be outdated; check the current state";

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

/** Undefined if the budget has no room for one. */
export const disclosureOf = (
  searcher: Searcher,
  source: WindowText,
  weights: ReadonlyMap<string, number>,
  route: Route,
  budget: number,
): Hint | undefined => {
  // The locator and the escapes depend on the cut, so the room is found by trying.
  for (let room = budget - blockOf(searcher, source, { start: 0, end: 0 }, route).tokens; room >= LEAST_ROOM; ) {
    const span = excerptOf(source.text, weights, room);
    const hint = blockOf(searcher, source, span, route);
    if (hint.tokens <= budget) return span.end > span.start ? hint : undefined;
    room -= hint.tokens - budget;
  }
  return undefined;
};

/** A frozen marker is rendered again from its message, so this wording is part of the store's format. */
export const markerOf = (message: string, phrases: ReadonlyArray<Span>): Hint => {
  const text = delimit(phrases.map(({ start, end }) => message.slice(start, end)).join("\n"), {
    note: "seen earlier; search recallgate",
  });
  return { kind: "marker", text, tokens: tokenBound(text) };
};
