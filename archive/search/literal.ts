/** Stretches of a query that are looked for as they are written, and how well a text holds one. */
import { HASH_LIKE, RAW_WORD, UNSPACED, wordTerms } from "../../text/words.js";
import { anchorId, isJoint, type TermId, termId } from "../index/term-ids.js";

export interface Literal {
  readonly text: string;
  /** The whole query or a quotation: a text that holds it outranks every text that does not. */
  readonly decisive: boolean;
  /** Only ordinary words, not quoted. Then case does not matter, and the search for it gives up sooner. */
  readonly plain: boolean;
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

const QUOTED = /"([^"]+)"|`([^`]+)`|“([^”]+)”|(?<!\w)'([^']+)'(?!\w)/g;
const SENTENCE_MARKS = /^[("'[“]+|(?<![)"'\]”.,;:?!])[)"'\]”.,;:?!]+$/g;
/** A path, a member, an identifier of several parts, a flag, an error code, or a name such as C++. */
const CODE_LIKE = /\w[./\\:@#=>]+\w|\w_\w|[a-z][A-Z]|[A-Za-z]\d|\d[a-z]|^--?[a-z]|\w-\w+-\w|\w[+#]+$|^[A-Z]{5,}$/;

const keysOf = (text: string): Array<TermId> => {
  const keys = new Set<TermId>();
  let tail: TermId | undefined;
  let tailEnd = 0;
  for (const { 0: raw, index } of text.matchAll(RAW_WORD)) {
    const word = wordTerms(raw);
    const gap = Buffer.from(text.slice(tailEnd, index));
    if (tail !== undefined && word.head !== undefined && isJoint(gap, 0, gap.length)) {
      keys.add(anchorId(tail, termId("text", word.head)));
    }
    for (const key of word.keys) keys.add(termId("text", key));
    tail = word.tail === undefined ? undefined : termId("text", word.tail);
    tailEnd = index + raw.length;
  }
  return [...keys].slice(0, MOST_KEYS);
};

export const literalsOf = (query: string): ReadonlyArray<Literal> => {
  const whole = query.trim();
  const quoted = [...whole.matchAll(QUOTED)].map((match) => (match.slice(1).find(Boolean) ?? "").trim());
  const anchors = whole
    .replace(QUOTED, " ")
    .split(/\s+/)
    .filter((token) => token.length <= LONGEST_LITERAL)
    .map((token) => token.replace(SENTENCE_MARKS, ""))
    .filter((token) => CODE_LIKE.test(token));
  const plain = /^[\p{Ll}\s]+$/u.test(whole);
  // One ordinary word is left to BM25, which also finds its other forms.
  const asWhole = (plain && !/\s/.test(whole)) || quoted[0] === whole.slice(1, -1) ? [] : [whole];
  const decisive = new Set([...asWhole, ...quoted]);
  return [...new Set([...decisive, ...anchors])]
    .filter((text) => text.length > 0 && text.length <= LONGEST_LITERAL)
    .slice(0, MOST_LITERALS)
    .map((text) => ({ text, decisive: decisive.has(text), plain: plain && text === whole, keys: keysOf(text) }));
};

const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}_]`;
const STARTS_IN_WORD = new RegExp(`^${LETTER}`, "u");
const ENDS_IN_WORD = new RegExp(`${LETTER}$`, "u");
const JOINED_BEFORE = /\w[./\\-]$/;
const JOINED_AFTER = /^[./\\-]\w/;

const tidy = (text: string): string => text.replace(/\s+/g, " ");

/** Any run of white space matches any other, and a commit's abbreviation matches its full hash. */
export const matcherFor = ({ text: literal, plain }: Literal): ((text: string) => LiteralMatch | undefined) => {
  const written = tidy(literal);
  const isHash = HASH_LIKE.test(/\w+$/.exec(written)?.[0] ?? "");
  const source = written.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+");
  const pattern = new RegExp(`(${source})${isHash ? "[0-9a-f]*" : ""}`, "giu");
  const [opensWord, closesWord] = [STARTS_IN_WORD.test(written), ENDS_IN_WORD.test(written)];

  return (text) => {
    let best: LiteralMatch | undefined;
    for (const { 0: found, 1: spelling = "", index: at } of text.matchAll(pattern)) {
      const before = text.slice(Math.max(0, at - 2), at);
      const after = text.slice(at + found.length, at + found.length + 2);
      if ((opensWord && ENDS_IN_WORD.test(before)) || (closesWord && STARTS_IN_WORD.test(after))) continue;
      const isPart = (opensWord && JOINED_BEFORE.test(before)) || (closesWord && JOINED_AFTER.test(after));
      const grade = BEST_GRADE - (isPart ? 2 : 0) - (plain || tidy(spelling) === written ? 0 : 1);
      if (grade > (best?.grade ?? 0)) best = { grade, at, length: found.length };
      if (grade === BEST_GRADE) break;
    }
    return best;
  };
};
