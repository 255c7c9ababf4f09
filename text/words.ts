/**
 * From words to terms. A raw word is a run of ASCII letters, digits, underscores and anything outside ASCII, which a
 * byte scanner can find without decoding. The costly work here is done once per distinct raw word.
 */
import { stem } from "porter2";
import { FOLDING, type Folding } from "./folding.js";

/**
 * English forms that a suffix stemmer cannot reach, each after its base form: questions say "did we build", and history
 * says "built". Forms that are mostly other words, such as left and bit, are not listed.
 */
const FORMS = `
  become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
  feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
  give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
  know knew known, lose lost, make made, mean meant, meet met, overwrite overwrote overwritten, pay paid,
  rebuild rebuilt, rerun reran, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, sell sold,
  send sent, show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent, stand stood, swim swam,
  take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke,
  wear wore worn, win won, write wrote written, child children, index indices, man men, woman women`;

const BASES: ReadonlyMap<string, string> = new Map(
  FORMS.split(",").flatMap((entry) => {
    const [base = "", ...forms] = entry.trim().split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);

export const baseForm = (lowerCaseWord: string): string => BASES.get(lowerCaseWord) ?? lowerCaseWord;

export interface WordTerms {
  /** Stems of the word's parts, and of an identifier as a whole: `parseConfig` gives pars, config and parseconfig. */
  readonly terms: ReadonlyArray<string>;
  /** How many words it counts for in a text's length. */
  readonly length: number;
  /** One term for each identifier in it that all its spellings share, by which exact matches are looked up. */
  readonly keys: ReadonlyArray<string>;
  /** The keys that touch its two ends, if any do. They pair up with those of the words next to it. */
  readonly head: string | undefined;
  readonly tail: string | undefined;
}

export const RAW_WORD = /[\w\u0080-\u{10ffff}]+/gu;

/** Scripts that are written without spaces between words, or that attach particles to them. */
export const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const UNIT = new RegExp(
  `([${UNSPACED}]+)|((?:(?![${UNSPACED}])[\\p{L}\\p{N}_]\\p{M}*)+)|\\p{Extended_Pictographic}`,
  "gu",
);
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}_]+|\p{N}+/gu;

/** The length of git's shortest usual abbreviation. */
export const HASH_PREFIX = 7;
export const HASH_LIKE = /^[0-9a-f]{7,}$/i;
const LONGEST_STEMMED = 48;

/** Identifiers are many, but their parts are few, and stemming is most of the cost of taking one apart. */
const knownStems = new Map<string, string>();
const MOST_KNOWN_STEMS = 8192;

/** The term of a plain word without capitals or accents. */
export const stemOf = (lower: string): string => {
  if (lower.length <= 2 || lower.length > LONGEST_STEMMED) return lower;
  const known = knownStems.get(lower);
  if (known !== undefined) return known;
  if (!/^[a-z]+$/.test(lower)) return lower;
  const term = stem(baseForm(lower));
  if (knownStems.size >= MOST_KNOWN_STEMS) knownStems.clear();
  // A longer string may be a slice, which would keep the whole text that it is from in memory.
  if (lower.length <= 12) knownStems.set(lower, term);
  return term;
};

const FORMS_OF_TERMS = new Map<string, ReadonlyArray<string>>();
for (const form of [...BASES.keys(), "dying", "lying", "tying"]) {
  const term = stem(baseForm(form));
  FORMS_OF_TERMS.set(term, [...(FORMS_OF_TERMS.get(term) ?? []), form]);
}

/**
 * Every ASCII word that has a term holds one of these, once it is in lower case and without underscores. Of the letters
 * that the stemmer keeps, it changes only the last, but for a few irregular forms.
 */
export const tracesOf = (term: string): ReadonlyArray<string> => [
  term.slice(0, Math.max(1, term.length - 1)),
  ...(FORMS_OF_TERMS.get(term) ?? []),
];

const single = (terms: ReadonlyArray<string>, length: number, key: string): WordTerms => ({
  terms,
  length,
  keys: [key],
  head: key,
  tail: key,
});

const identifierTerms = (word: string, lowerCase: Folding["lowerCase"]): WordTerms => {
  if (HASH_LIKE.test(word)) {
    const hash = word.toLowerCase();
    const prefix = hash.slice(0, HASH_PREFIX);
    return single(hash === prefix ? [hash] : [hash, prefix], 1, prefix);
  }
  const termOf = (part: string): string => stemOf(lowerCase(part));
  const parts = word.match(PART) ?? [word];
  const whole = termOf(parts.join(""));
  return single(parts.length > 1 ? [...parts.map(termOf), whole] : [whole], parts.length, whole);
};

/** Each character and each pair of characters, since words cannot be told apart without a dictionary. */
const unspacedTerms = (run: string): WordTerms => {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, at) => `${characters[at]}${character}`);
  const keys = pairs.length > 0 ? pairs : characters;
  return { terms: [...characters, ...pairs], length: characters.length, keys, head: undefined, tail: undefined };
};

const unicodeTerms = (raw: string, { letters, lowerCase }: Folding): WordTerms => {
  const text = letters(raw);
  const matches = [...text.matchAll(UNIT)];
  const units = matches.map(([unit, unspaced, identifier]): WordTerms => {
    if (identifier !== undefined) return identifierTerms(unit, lowerCase);
    return unspaced === undefined
      ? { ...single([unit], 1, unit), head: undefined, tail: undefined }
      : unspacedTerms(unit);
  });
  const last = matches.at(-1);
  return {
    terms: units.flatMap((unit) => unit.terms),
    length: units.reduce((sum, unit) => sum + unit.length, 0),
    keys: units.flatMap((unit) => unit.keys),
    head: matches[0]?.index === 0 ? units[0]?.head : undefined,
    tail: last !== undefined && last.index + last[0].length === text.length ? units.at(-1)?.tail : undefined,
  };
};

const asciiLowerCase = (text: string): string => text.toLowerCase();

/** Reads raw words with some folding. An index of an earlier format had another. */
export const analyser =
  (folding: Folding) =>
  (raw: string): WordTerms =>
    /^\w+$/.test(raw) ? identifierTerms(raw, asciiLowerCase) : unicodeTerms(raw, folding);

export const wordTerms: (raw: string) => WordTerms = analyser(FOLDING);

export const termsOf = (text: string): Array<string> =>
  (text.match(RAW_WORD) ?? []).flatMap((raw) => wordTerms(raw).terms);
