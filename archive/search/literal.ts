/** Stretches of a query that are looked for as they are written, and how well a text holds one. */
import { HASH_LIKE, HASH_PREFIX, RAW_WORD, UNSPACED, wordTerms } from "../../text/words.js";
import { anchorId, isJoint, isSpace, pairId, type TermId, termId } from "../index/term-ids.js";

export interface Literal {
  readonly text: string;
  /**
   * `verbatim`: a quotation, or a whole query without spaces. `phrase`: a whole query of several words. `anchor`: a
   * path, an identifier, a hash or a pasted message within a longer query. `token`: a short name with digits or signs in
   * it, such as `v2` or `C++`. `folded`: a long word in lower case, which may be an identifier without its capitals.
   * `middle`: the words in the middle of a phrase. They score nothing, but find where a part of it was pasted from.
   */
  readonly form: "verbatim" | "phrase" | "anchor" | "token" | "folded" | "middle";
  /** Terms that every window with this literal has. */
  readonly keys: ReadonlyArray<TermId>;
}

export interface LiteralMatch {
  /** 4: as written. 3: in another case. 2 and 1: the same, but as a part of a longer path or name. */
  readonly grade: number;
  /** In UTF-16 units. */
  readonly at: number;
  readonly length: number;
}

export const BEST_GRADE = 4;
const LONGEST_LITERAL = 2000;
const MOST_LITERALS = 8;
const MOST_KEYS = 32;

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

const tidy = (text: string): string => text.replace(/\s+/g, " ");

const keysOf = (text: string): Array<TermId> => {
  const keys = new Set<TermId>();
  let tail: TermId | undefined;
  let tailEnd = 0;
  for (const { 0: raw, index } of text.matchAll(RAW_WORD)) {
    const word = wordTerms(raw);
    const gap = Buffer.from(text.slice(tailEnd, index));
    const link = isSpace(gap, 0, gap.length) ? pairId : isJoint(gap, 0, gap.length) ? anchorId : undefined;
    if (link && tail !== undefined && word.head !== undefined) keys.add(link(tail, termId("text", word.head)));
    for (const key of word.keys) keys.add(termId("text", key));
    tail = word.tail === undefined ? undefined : termId("text", word.tail);
    tailEnd = index + raw.length;
  }
  return [...keys].slice(0, MOST_KEYS);
};

const formOf = (word: string): Literal["form"] | undefined => {
  if (word.length >= SHORTEST_ANCHOR && ANCHOR.test(word)) return "anchor";
  if (FOLDED.test(word)) return "folded";
  return TOKEN.test(word) ? "token" : undefined;
};

export const literalsOf = (query: string): ReadonlyArray<Literal> => {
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
  return [...forms].slice(0, MOST_LITERALS).map(([text, form]) => ({ text, form, keys: keysOf(tidy(text)) }));
};

const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}_]`;
const STARTS_IN_WORD = new RegExp(`^${LETTER}`, "u");
const ENDS_IN_WORD = new RegExp(`${LETTER}$`, "u");
const JOINED_BEFORE = /\w[./\\-]$/;
const JOINED_AFTER = /^[./\\-]\w/;

/** A hash and its abbreviation name one commit. A number and its first digits are different numbers. */
const isSameHash = (one: string, other: string): boolean => {
  const [short = "", long = ""] = [one, other].map((hash) => hash.toLowerCase()).sort();
  return long === short || (long.startsWith(short) && /[a-f]/.test(long));
};

/** Any run of white space matches any other. */
export const matcherFor = ({
  text: literal,
  form,
}: Pick<Literal, "text" | "form">): ((text: string) => LiteralMatch | undefined) => {
  const written = tidy(literal);
  const isHash = HASH_LIKE.test(written);
  const anyCase = isHash || (form === "phrase" && /^[\p{Ll} ]+$/u.test(written));
  const source = written.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+");
  const pattern = new RegExp(isHash ? `${written.slice(0, HASH_PREFIX)}[0-9a-f]*` : source, "giu");
  const [opensWord, closesWord] = [STARTS_IN_WORD.test(written), ENDS_IN_WORD.test(written)];

  return (text) => {
    let best: LiteralMatch | undefined;
    for (const { 0: found, index: at } of text.matchAll(pattern)) {
      if (isHash && !isSameHash(found, written)) continue;
      if (form === "folded" && !/[a-z][A-Z]/.test(found)) continue;
      const before = text.slice(Math.max(0, at - 2), at);
      const after = text.slice(at + found.length, at + found.length + 2);
      if ((opensWord && ENDS_IN_WORD.test(before)) || (closesWord && STARTS_IN_WORD.test(after))) continue;
      const isPart = (opensWord && JOINED_BEFORE.test(before)) || (closesWord && JOINED_AFTER.test(after));
      const grade = BEST_GRADE - (isPart ? 2 : 0) - (anyCase || tidy(found) === written ? 0 : 1);
      if (grade > (best?.grade ?? 0)) best = { grade, at, length: found.length };
      if (grade === BEST_GRADE) break;
    }
    return best;
  };
};
