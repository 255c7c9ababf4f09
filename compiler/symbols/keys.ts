/** Terms as 32-bit keys, so that a file's index is plain numbers and needs no dictionary shared with other files. */
import { RAW_WORD, wordTerms } from "../../text/words.js";

/** A field is the seed of its keys' hash. */
export const TEXT = 0x811c9dc5;
/** The terms of defined names. */
export const NAME = 0x2f0b4a87;
/** Defined names exactly as they are spelt. */
export const DEFINITION = 0x6d2b79f5;
/** Runs of three words inside string literals. */
export const PHRASE = 0x1b873593;

/** FNV-1a. */
export const keyOf = (field: number, term: string): number => {
  let hash = field;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  // 30 bits stay a small integer in V8.
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
};

const MOST_REMEMBERED = 100_000;
const LONGEST_WORD = 200;
const remembered = new Map<string, ReadonlyArray<string>>();

const termsOfWord = (word: string): ReadonlyArray<string> => {
  let terms = remembered.get(word);
  if (terms === undefined) {
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    // A copy, since a slice would keep the whole of its file in memory.
    const own = Buffer.from(word).toString();
    terms = wordTerms(own).terms;
    if (word.length <= LONGEST_WORD) remembered.set(own, terms);
  }
  return terms;
};

export const keysOf = (field: number, text: string): Array<number> => {
  const keys: Array<number> = [];
  for (const word of text.match(RAW_WORD) ?? []) for (const term of termsOfWord(word)) keys.push(keyOf(field, term));
  return keys;
};

export const phraseKeys = (text: string): Array<number> => {
  const words = text.toLowerCase().match(RAW_WORD) ?? [];
  return words.slice(2).map((word, at) => keyOf(PHRASE, `${words[at]} ${words[at + 1]} ${word}`));
};
