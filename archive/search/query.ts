import { isStopWord } from "../../text/stop-words.js";
import { HASH_LIKE, RAW_WORD, type WordTerms, wordTerms } from "../../text/words.js";
import { anchorId, isJoint, isSpace, pairId, type TermId, textId } from "../index/term-ids.js";
import type { Moment } from "./dates.js";
import { longQueryShares } from "./long-query.js";
import type { Meaning } from "./meaning.js";
import type { Stretch } from "./occurrences.js";
import { blanked, NO_TIMING, type Timing, timingOf } from "./timing.js";
import { foreignStopShares } from "./variants.js";

export interface SearchQuery extends Timing {
  /** Present where the models answer. */
  readonly meaning?: Meaning | undefined;
  readonly text: string;
  /**
   * Each term with its share of a word: 1, less for the pieces of an identifier, words of time and stop words of other
   * languages, and more for those that a long query stresses.
   */
  readonly terms: ReadonlyMap<string, number>;
  /** Those of the terms that stand only in a date or in a word of order. */
  readonly timeTerms: ReadonlySet<string>;
  /** One term for each word, in the query's order. Any of them may be an author's name. */
  readonly words: ReadonlyArray<string>;
  readonly literals: ReadonlyArray<Literal>;
  /** A pasted issue, log or prompt, of which only the most telling terms are scored. */
  readonly isLong: boolean;
  /** The query is a single path, name, hash or quotation, with no words around it. */
  readonly isOneLiteral: boolean;
}

/** A stretch of a query that is looked for as it is written. */
export interface Literal {
  readonly text: string;
  /**
   * `verbatim`: a quotation, or a whole query without spaces. `phrase`: a whole query of several words. `anchor`: a
   * path, an identifier, a hash or a pasted message within a longer query. `token`: a short name with digits or signs
   * in it, such as `v2` or `C++`. `folded`: a long word in lower case, which may be an identifier without its capitals.
   * `middle`: the words in the middle of a phrase. They score nothing, but find where a part of it was pasted from.
   */
  readonly form: "verbatim" | "phrase" | "anchor" | "token" | "folded" | "middle";
  /** Some of the terms that every window with this literal has. */
  readonly keys: ReadonlyArray<TermId>;
}

const LONGEST_LITERAL = 2000;
const MOST_LITERALS = 8;

const QUOTED = /"([^"]+)"|`([^`]+)`|“([^“”]+)”|(?<!\w)'([^']+)'(?!\w)/g;
const SENTENCE_MARKS = /^[("'[“]+|(?<![)"'\]”.,;:?!])[)"'\]”.,;:?!]+$/g;
/** A path, a member, an identifier of several parts, a flag, an error code or a hash. */
const ANCHOR =
  /[A-Za-z]{2}[.:@#=>]+\w|\w[/\\_]\w|[a-z]{2}[A-Z][a-z]|^--[a-z]|\w-\w+-\w|^[A-Z]+\d{4,}$|^[0-9a-f]{7,}$|^[A-Z]{7,}$/;
const SHORTEST_ANCHOR = 6;
const TOKEN = /[a-z][A-Z]|[A-Za-z]\d|\d[a-z]|\w[._]\w|^-[a-z]|\w[+#]+$/;
const FOLDED = /^[a-z]{14,}$/;
const MIDDLE_WORDS = 4;
/** As in "this fails again: cannot open the socket". */
const INTRODUCED = /:\s+(\S+\s+\S+\s+\S.*)$/s;

export const quotationsIn = (text: string): Array<Stretch> =>
  [...text.matchAll(QUOTED)].map(({ 0: { length }, index }) => ({ at: index, length }));

export const singleSpaced = (text: string): string => text.replace(/\s+/g, " ");

/**
 * Each key costs a read in every segment. A short phrase needs all its pairs, since any one may be what sets it apart from
 * the other messages of its template. The words of a long one do that.
 */
const KEYS = { most: 16, pairs: 8, least: 5 };

/** The rarest keys, as far as the text tells: words and anchors, then pairs of long words, and stop words last. */
const keysOf = (text: string): Array<TermId> => {
  const [telling, stopWords] = [new Set<TermId>(), new Set<TermId>()];
  const pairs = new Map<TermId, number>();
  let before: { readonly tail: TermId; readonly end: number; readonly size: number } | undefined;
  for (const { 0: raw, index } of text.matchAll(RAW_WORD)) {
    const { head, keys, tail } = wordTerms(raw);
    const size = isStopWord(raw) ? 0 : raw.length;
    if (before && head !== undefined) {
      const gap = Buffer.from(text.slice(before.end, index));
      if (isSpace(gap, 0, gap.length)) pairs.set(pairId(before.tail, textId(head)), Math.min(before.size, size));
      else if (isJoint(gap, 0, gap.length)) telling.add(anchorId(before.tail, textId(head)));
    }
    for (const key of keys) (size > 0 ? telling : stopWords).add(textId(key));
    if (telling.size >= KEYS.most) break;
    before = tail === undefined ? undefined : { tail: textId(tail), end: index + raw.length, size };
  }
  const words = [...telling].slice(0, KEYS.most);
  const longestFirst = [...pairs].sort(([, one], [, other]) => other - one).map(([id]) => id);
  const spare = Math.max(Math.min(KEYS.pairs, pairs.size), KEYS.least - words.length);
  return [...new Set([...words, ...[...longestFirst, ...stopWords].slice(0, spare)])];
};

const formOf = (word: string): Literal["form"] | undefined => {
  if (word.length >= SHORTEST_ANCHOR && ANCHOR.test(word)) return "anchor";
  if (FOLDED.test(word)) return "folded";
  return TOKEN.test(word) ? "token" : undefined;
};

const literalsOf = (query: string): ReadonlyArray<Literal> => {
  const whole = query.trim();
  const forms = new Map<string, Literal["form"]>();
  const add = (text: string | undefined, form: Literal["form"] | undefined): void => {
    if (text && form && text.length <= LONGEST_LITERAL && !forms.has(text)) forms.set(text, form);
  };
  const quoted = [...whole.matchAll(QUOTED)].map((match) => match.slice(1).find(Boolean)?.trim());
  // One ordinary word is left to BM25, which also finds its other forms.
  if (!/^\p{Ll}+$/u.test(whole) && quoted[0] !== whole.slice(1, -1))
    add(whole, /\s/.test(whole) ? "phrase" : "verbatim");
  for (const text of quoted) add(text, "verbatim");
  if (whole.length <= LONGEST_LITERAL) add(INTRODUCED.exec(whole)?.[1], "anchor");
  for (const token of whole.replace(QUOTED, " ").split(/\s+/)) {
    const word = token.length <= LONGEST_LITERAL ? token.replace(SENTENCE_MARKS, "") : "";
    add(word, formOf(word));
  }
  const words = forms.get(whole) === "phrase" ? whole.split(/\s+/) : [];
  const beside = Math.ceil((words.length - MIDDLE_WORDS) / 2);
  if (words.length > MIDDLE_WORDS + 1) add(words.slice(beside, beside + MIDDLE_WORDS).join(" "), "middle");
  return [...forms].slice(0, MOST_LITERALS).map(([text, form]) => ({ text, form, keys: keysOf(singleSpaced(text)) }));
};

/** Stop words included. */
const LONG_QUERY_WORDS = 30;
const LONGEST_WORD = 400;
/** The words after these are not weighed for standing together, nor taken for names. */
const MOST_IN_ORDER = 400;
const PIECE_SHARE = 0.5;

const termsToScore = (raw: string, { terms, keys }: WordTerms): ReadonlyArray<string> => {
  // A long number shares its first digits with others by chance, unlike a hash with its abbreviation.
  if (HASH_LIKE.test(raw) && /^\d+$/.test(raw)) return [raw];
  // In a script without spaces, single characters say little where the query has pairs.
  return terms.filter((term) => keys.includes(term) || [...term].length > 1 || /^\w$/.test(term));
};

/** The terms by which a word is scored, each with its share of the word. */
const termsOf = (raw: string): Array<[term: string, share: number]> => {
  const word = wordTerms(raw.slice(0, LONGEST_WORD));
  const scored = termsToScore(raw, word);
  return scored.map((term) => [term, scored.length > word.keys.length ? PIECE_SHARE : 1]);
};

const sharesOf = (words: ReadonlyArray<{ readonly raw: string; readonly share: number }>): Map<string, number> => {
  const shares = new Map<string, number>();
  for (const word of words)
    for (const [term, share] of termsOf(word.raw))
      shares.set(term, Math.max(share * word.share, shares.get(term) ?? 0));
  return shares;
};

/** Without a `moment`, dates are read as words like any other. */
export const parseQuery = (text: string, moment?: Moment): SearchQuery => {
  const { timing, cues } = moment ? timingOf(text, () => quotationsIn(text), moment) : { timing: NO_TIMING, cues: [] };
  const opening: Array<RegExpExecArray> = [];
  for (const match of text.matchAll(RAW_WORD)) if (opening.push(match) === 2 * MOST_IN_ORDER) break;
  const telling = opening.filter(([raw]) => !isStopWord(raw));
  const inOrder = (telling.length > 0 ? telling : opening).map(({ 0: raw, index }) => ({
    raw,
    cue: cues.find(({ at, length }) => at <= index && index < at + length),
  }));
  const plain = inOrder.flatMap(({ raw, cue }) => (cue ? [] : [raw]));

  const isLong = opening.length > LONG_QUERY_WORDS && telling.length > 0;
  const ofTime = inOrder.flatMap(({ raw, cue }) => (cue?.share ? [{ raw, share: cue.share }] : []));
  const stopShare = foreignStopShares(text);
  const termsOfWord = (raw: string): Array<[string, number]> =>
    termsOf(raw).map(([term, share]) => [term, share * stopShare(raw)]);
  const subject = isLong
    ? longQueryShares(blanked(text, cues), termsOfWord)
    : sharesOf(plain.map((raw) => ({ raw, share: stopShare(raw) })));
  const timeShares = [...sharesOf(ofTime)].filter(([term]) => !subject.has(term));
  const terms = new Map([...subject, ...timeShares]);
  const timeTerms = new Set(timeShares.map(([term]) => term));
  const words = plain.flatMap((raw) => wordTerms(raw.slice(0, LONGEST_WORD)).keys).slice(0, MOST_IN_ORDER);
  // That someone once asked the same does not answer what happened then.
  const literals = literalsOf(text).map((one): Literal => (timing.isOnlyDate ? { ...one, form: "token" } : one));
  const isOneLiteral =
    literals.length === 1 && literals[0]?.form === "verbatim" && literals[0].text.length + 2 >= text.trim().length;
  return { text, terms, timeTerms, words, ...timing, isLong, literals, isOneLiteral };
};
