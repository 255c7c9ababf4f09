/** Reads a query. There is no syntax to get wrong: every character is text, and quotes only add weight. */
import { isStopWord } from "../../text/stop-words.js";
import { HASH_LIKE, RAW_WORD, type WordTerms, wordTerms } from "../../text/words.js";
import type { TermId } from "../index/term-ids.js";
import { dateTerms } from "./dates.js";
import { type Literal, literalsOf } from "./literal.js";

export interface Query {
  /** Each term with its share of a word: 1, or less for the pieces of an identifier. */
  readonly terms: ReadonlyMap<string, number>;
  /** One term for each word, in the query's order. Any of them may be an author's name. */
  readonly words: ReadonlyArray<string>;
  readonly dates: ReadonlyArray<TermId>;
  readonly literals: ReadonlyArray<Literal>;
  /** The query is a single path, name, hash or quotation, with no words around it. */
  readonly isOneLiteral: boolean;
}

/** Of a pasted log or a long prompt, the words up to here are read. */
const MOST_WORDS = 400;
const PIECE_SHARE = 0.5;

const termsToScore = (raw: string, { terms, keys }: WordTerms): ReadonlyArray<string> => {
  // A long number shares its first digits with others by chance, unlike a hash with its abbreviation.
  if (HASH_LIKE.test(raw) && /^\d+$/.test(raw)) return [raw];
  // In a script without spaces, single characters say little where the query has pairs.
  return terms.filter((term) => keys.includes(term) || [...term].length > 1 || /^\w$/.test(term));
};

export const parseQuery = (text: string): Query => {
  const all = text.match(RAW_WORD) ?? [];
  const telling = all.filter((raw) => !isStopWord(raw));
  const terms = new Map<string, number>();
  const words: Array<string> = [];
  for (const raw of (telling.length > 0 ? telling : all).slice(0, MOST_WORDS)) {
    const word = wordTerms(raw.slice(0, MOST_WORDS));
    const scored = termsToScore(raw, word);
    const share = scored.length > word.keys.length ? PIECE_SHARE : 1;
    for (const term of scored) if (terms.size < MOST_WORDS) terms.set(term, Math.max(share, terms.get(term) ?? 0));
    words.push(...word.keys);
  }
  const literals = literalsOf(text);
  const isOneLiteral =
    literals.length === 1 && literals[0]?.form === "verbatim" && literals[0].text.length + 2 >= text.trim().length;
  return { terms, words: words.slice(0, MOST_WORDS), dates: dateTerms(text), literals, isOneLiteral };
};
