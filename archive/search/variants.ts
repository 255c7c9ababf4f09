/**
 * The other forms of a query's words, in languages besides English. A short query does not tell its language, so each
 * word is stemmed in all those that the index has text in. A word and its stems are then scored as one term.
 */
import { isEnglishWord } from "../../text/english.js";
import { countBits, evidenceBits, LANGUAGES, type Language, languagesIn, stopWordBits } from "../../text/languages.js";
import { markOf, plainWordsIn, possibleStems, stemsIn } from "../../text/stems.js";
import { isStopWord } from "../../text/stop-words.js";
import { wordTerms } from "../../text/words.js";
import type { IndexView } from "../index/catalog.js";
import type { TermPostings } from "../index/lookup.js";
import { END, PostingsCursor, PostingsWriter } from "../index/postings.js";
import { textId } from "../index/term-ids.js";

/** Of a longer query, only the start is looked at. */
const LONGEST_READ = 2000;
const MOST_WORDS = 48;

const knownLanguages = new WeakMap<IndexView, ReadonlyArray<Language>>();

/** The stems that the index has of a query's words, each with the ordinary term of its word. */
export const variantsOf = (view: IndexView, text: string): ReadonlyMap<string, string> => {
  const has = (term: string): boolean => view.hasWord(textId(term));
  const languages = knownLanguages.get(view) ?? LANGUAGES.filter((language) => has(markOf(language)));
  knownLanguages.set(view, languages);
  const hasPossible = has(markOf());
  const variants = new Map<string, string>();
  if (languages.length === 0 && !hasPossible) return variants;
  const words = plainWordsIn(text.slice(0, LONGEST_READ));
  const mayBeForeign = !words.some((word) => isStopWord(word) && stopWordBits(word) === 0);
  for (const word of [...new Set(words)].filter((word) => !isStopWord(word)).slice(0, MOST_WORDS)) {
    // "Kind" is German too, but not in an English sentence.
    const isEnglish = isEnglishWord(word);
    if (isEnglish && !mayBeForeign) continue;
    const possible = isEnglish ? [markOf() + word] : hasPossible ? possibleStems(word) : [];
    const stems = [...languages.flatMap((language) => stemsIn(language, word)), ...possible];
    const [term = word] = wordTerms(word).keys;
    for (const stem of stems) if (has(stem)) variants.set(stem, term);
  }
  return variants;
};

/** A word is in wide use from this many windows on. A stem must then be in at least this share as many. */
const WIDE_USE = { windows: 500, leastShare: 0.2 };

/**
 * Whether a stem is worth joining to its word, going by how many windows have each. A few foreign texts in an English
 * history add nothing to a common word, and joining the lists would cost more than all the rest of the search.
 */
export const addsToWord = (stemCount: number, wordCount: number): boolean =>
  wordCount < WIDE_USE.windows || stemCount >= WIDE_USE.leastShare * wordCount;

/** The postings of several terms as those of one. A word may have several of them, so the highest frequency counts. */
export const unionOf = ({ segments }: IndexView, terms: ReadonlyArray<TermPostings>): TermPostings => {
  const lists = segments.map(({ columns }, at) => {
    const own = terms.flatMap(({ lists }) => lists[at] ?? []);
    if (own.length < 2) return own[0];
    const writer = new PostingsWriter(columns.length);
    const cursors = own.map((postings) => new PostingsCursor(postings));
    for (let from = 0; ; ) {
      let window = END;
      let frequency = 0;
      for (const cursor of cursors) {
        const next = cursor.seek(from);
        if (next <= window) frequency = Math.max(cursor.frequency, next < window ? 0 : frequency);
        window = Math.min(window, next);
      }
      if (window === END) break;
      writer.add(window, frequency);
      from = window + 1;
    }
    return writer.take();
  });
  return { lists, count: lists.reduce((sum, list) => sum + (list?.count ?? 0), 0) };
};

/** The lists have some words of content too, so a stop word of another language keeps a share of its weight. */
const STOP_WORD_SHARE = { sure: 0.1, doubtful: 0.5 };

/**
 * The share of its weight that each word of a query keeps: less for the stop words of the language that the query is
 * in. In a history that is mostly English they are rare, and would outweigh its subject.
 */
export const foreignStopShares = (text: string): ((word: string) => number) => {
  // Those in code, as in `os.path`, are no evidence.
  const words = text.slice(0, LONGEST_READ).match(/(?<=^|[\s¿¡«„])[\p{L}\p{M}]+(?=['’]|[.,;:?!»“]*(?:\s|$))/gu) ?? [];
  const counts = countBits([...new Set(words)].map(evidenceBits));
  const best = Math.max(...counts);
  const english = words.filter((word) => isStopWord(word) && stopWordBits(word) === 0).length;
  const isForeign = (word: string): boolean => !isEnglishWord(word.toLowerCase());
  if (best <= english || !words.some(isForeign)) return () => 1;
  const bits = counts.reduce((set, count, at) => set | (Number(count === best) << at), 0);
  const isSure = best > 1 || languagesIn(bits).some(({ alphabet }) => !alphabet.test("a"));
  return (word) => (stopWordBits(word) & bits ? STOP_WORD_SHARE[isSure ? "sure" : "doubtful"] : 1);
};
