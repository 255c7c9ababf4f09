/** The words of a text, and the pairs of them that may be one name. */
import { isStopWord } from "../../text/stop-words.js";
import { UNSPACED, wordTerms } from "../../text/words.js";
import type { Span } from "./excerpt.js";

export interface Phrase extends Span {
  /** The same for every spelling and inflection. */
  readonly keys: ReadonlyArray<string>;
}

/** Without word gaps, each pair of characters counts as a word. */
const WORD = new RegExp(
  `(?=([${UNSPACED}]{2}))[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}_]\\p{M}*)+(?:['’]s\\b)?`,
  "gu",
);
const LONGEST_WORD = 64;

const wordsOf = (text: string): ReadonlyArray<Phrase> =>
  [...text.matchAll(WORD)].map(({ 0: single, 1: pair, index }) => {
    const word = pair ?? single;
    const bare = word.replace(/['’]s$/, "");
    const isPlain = isStopWord(bare) || word.length > LONGEST_WORD;
    return { start: index, end: index + word.length, keys: isPlain ? [] : wordTerms(bare).keys };
  });

/** Each word, and each two that only a space or a hyphen parts. */
export const phrasesOf = (text: string): ReadonlyArray<Phrase> =>
  wordsOf(text).flatMap((word, at, words) => {
    const next = words[at + 1];
    if (word.keys.length === 0) return [];
    if (!next?.keys.length || !/^[ -]?$/.test(text.slice(word.end, next.start))) return [word];
    return [word, { start: word.start, end: next.end, keys: [...word.keys, ...next.keys] }];
  });
