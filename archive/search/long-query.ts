/**
 * What a pasted issue, log or prompt is about: the words that it repeats, and those of its title. All of it is read,
 * but only so many distinct words are taken apart and looked up.
 */
import { isStopWord } from "../../text/stop-words.js";
import { RAW_WORD } from "../../text/words.js";

/** Ten pages of prose have about this many distinct words. */
const MOST_WORDS = 1500;
const MOST_TERMS = 2000;
/** For a term in the first line of several. */
const TITLE_FACTOR = 2.5;
const LONGEST_TITLE = 300;
/** A log has its command at the start and its error at the end. */
const EDGE_CHARACTERS = 1500;

/** From 1 towards 3, as BM25 saturates a term's frequency in the query. */
const saturated = (count: number): number => (3 * count) / (count + 2);

interface Tally {
  count: number;
  isAtEdge: boolean;
}

/** Of too many words, numbers and ids are the first to go. */
const priorityOf = ([word, { count, isAtEdge }]: readonly [string, Tally]): number =>
  saturated(count) * (isAtEdge ? 4 : 1) * (/\d/.test(word) ? 0.25 : 1);

const tallied = (text: string): Array<[string, Tally]> => {
  const tallies = new Map<string, Tally>();
  for (const { 0: word, index } of text.matchAll(RAW_WORD)) {
    const tally = tallies.get(word) ?? { count: 0, isAtEdge: false };
    if (tally.count++ === 0) tallies.set(word, tally);
    tally.isAtEdge ||= index < EDGE_CHARACTERS || index > text.length - EDGE_CHARACTERS;
  }
  const all = [...tallies].filter(([word]) => !isStopWord(word));
  if (all.length <= MOST_WORDS) return all;
  return all
    .map((entry) => ({ entry, priority: priorityOf(entry) }))
    .sort((one, other) => other.priority - one.priority)
    .slice(0, MOST_WORDS)
    .map(({ entry }) => entry);
};

/** Each term's share of a word. `termsOf` gives a word's terms, each with its share of that word. */
export const longQueryShares = (
  text: string,
  termsOf: (word: string) => ReadonlyArray<readonly [term: string, share: number]>,
): Map<string, number> => {
  const [firstLine = "", secondLine] = text.trim().split(/[\r\n]+/, 2);
  const title = secondLine !== undefined && firstLine.length <= LONGEST_TITLE ? (firstLine.match(RAW_WORD) ?? []) : [];
  const inTitle = new Set(title.flatMap(termsOf).map(([term]) => term));
  const terms = new Map<string, { readonly count: number; readonly share: number }>();
  for (const [word, tally] of tallied(text)) {
    for (const [term, own] of termsOf(word)) {
      const { count = 0, share = 0 } = terms.get(term) ?? {};
      if (count > 0 || terms.size < MOST_TERMS)
        terms.set(term, { count: count + tally.count, share: Math.max(share, own) });
    }
  }
  return new Map(
    [...terms].map(([term, { count, share }]) => [
      term,
      share * saturated(count) * (inTitle.has(term) ? TITLE_FACTOR : 1),
    ]),
  );
};
