/**
 * The stems of words in other languages than English, as terms beside the words' ordinary ones. A stem is marked with
 * its language, as in `german~verbind`, or with none where that is not known: `~verbind`. So it never meets an English
 * term, and two words match only if they have a stem in common.
 */
import { folded } from "./folding.js";
import { LANGUAGES, type Language } from "./languages.js";

const LETTERS = /[\p{L}\p{N}\p{M}_]+/gu;
/** No digit, no underscore, and no capital after a small letter. */
const PLAIN_WORD = /^(?:\p{Lu}\p{M}*)*[\p{Ll}\p{Lo}\p{M}]*$/u;
const SHORTEST_WORD = 3;
const LONGEST_WORD = 40;

/** The words of a text that are no identifiers, in lower case. */
export const plainWordsIn = (text: string): Array<string> =>
  (text.match(LETTERS) ?? [])
    .filter((word) => word.length >= SHORTEST_WORD && word.length <= LONGEST_WORD && PLAIN_WORD.test(word))
    .map((word) => word.normalize("NFKC").replaceAll("İ", "i").toLowerCase());

/**
 * People leave accents out, so a word is stemmed with and without them. It counts as a stem itself, since stemmers cut
 * some base forms further than their inflections: Hungarian "hibákat" gives "hiba", and that gives "hi".
 */
const formsOf = (word: string, { stem }: Language): Array<string> => {
  const bare = folded(word);
  return [bare, folded(stem(word)), ...(bare === word ? [] : [folded(stem(bare))])];
};

/** The start of every stem of a language, or of no known one. As a term, it says that a segment has such stems. */
export const markOf = (language?: Language): string => `${language?.name ?? ""}~`;

/** The stems of a plain word in one language. None if it has letters that the language lacks. */
export const stemsIn = (language: Language, word: string): Array<string> =>
  language.alphabet.test(word) ? [...new Set(formsOf(word, language))].map((form) => markOf(language) + form) : [];

/** One of the many stemmers for Latin letters cuts nearly any word short, and such a stump matches too much. */
const isLongEnough = (form: string, word: string): boolean =>
  form.length >= (/^[a-z]*$/.test(form) ? Math.max(Math.min(4, word.length - 1), 3, word.length / 2) : 2);

/** A search asks for the same word's several times, and each time would take a dozen stemmers. */
const knownPossible = new Map<string, ReadonlyArray<string>>();
const MOST_KNOWN = 2048;

/** The stems of a plain word in every language that it may be of. */
export const possibleStems = (word: string): ReadonlyArray<string> => {
  const known = knownPossible.get(word);
  if (known) return known;
  const forms = LANGUAGES.flatMap((language) => (language.alphabet.test(word) ? formsOf(word, language) : []));
  const stems = [...new Set(forms)].filter((form) => isLongEnough(form, word)).map((form) => markOf() + form);
  if (knownPossible.size >= MOST_KNOWN) knownPossible.clear();
  knownPossible.set(word, stems);
  return stems;
};
