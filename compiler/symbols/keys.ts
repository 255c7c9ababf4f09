/**
 * What files and tasks are matched by. Everything is hashed to 30-bit keys, so that a file's index is plain numbers and
 * shares no dictionary with other files. A field is the seed of its keys' hash.
 */
import { wordTerms } from "../../text/words.js";

/** The terms of any text. */
export const TEXT = 0x811c9dc5;
/** The terms of defined names. */
export const NAME = 0x2f0b4a87;
/** Defined names exactly as they are spelt. */
export const DEFINITION = 0x6d2b79f5;
/** Runs of three words inside string literals, as messages are. */
export const PHRASE = 0x1b873593;
/** String literals without a space, as the names of options are. */
export const OPTION = 0x3c6ef372;
/** Whole lines of code, as stack traces quote them. */
export const LINE = 0x510e527f;

const mixed = (hash: number, value: number): number => Math.imul(hash ^ value, 0x01000193);

/** 30 bits stay a small integer in V8. */
const finished = (hash: number): number => (hash ^ (hash >>> 15)) & 0x3fffffff;

/** FNV-1a. */
export const keyOf = (field: number, term: string): number => {
  let hash = field;
  for (let at = 0; at < term.length; at++) hash = mixed(hash, term.charCodeAt(at));
  return finished(hash);
};

/** Without the mark that may end a name in Ruby. */
export const definitionKey = (name: string): number => keyOf(DEFINITION, name.replace(/[?!]$/, ""));

export interface Word {
  readonly text: string;
  /** Its key as a `DEFINITION`. */
  readonly name: number;
  readonly terms: ReadonlyArray<string>;
  /** Of its terms, as `TEXT`. */
  readonly keys: ReadonlyArray<number>;
  /** Such as `parse_config` and `parseConfig`. */
  readonly isCompound: boolean;
  readonly isCapitalised: boolean;
}

const MOST_REMEMBERED = 100_000;
const LONGEST_REMEMBERED = 200;
const remembered = new Map<number, Word>();

const learn = (slice: string, name: number): Word => {
  // A copy, since a slice would keep the whole of its file in memory.
  const text = Buffer.from(slice).toString();
  const { terms } = wordTerms(text);
  const word = {
    text,
    name,
    terms,
    keys: terms.map((term) => keyOf(TEXT, term)),
    isCompound: /_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(text),
    isCapitalised: /^[A-Z]/.test(text),
  };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (text.length <= LONGEST_REMEMBERED) remembered.set(name, word);
  return word;
};

const ASCII_IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

const isInWord = (code: number): boolean => code > 127 || ASCII_IN_WORD[code] === 1;

/** Visits the raw words of text/words.ts. It makes no string for a word that it has met before. */
export const eachWord = (text: string, visit: (word: Word, start: number, text: string) => void): void => {
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let hash = DEFINITION;
    for (; at < text.length && isInWord(text.charCodeAt(at)); at++) hash = mixed(hash, text.charCodeAt(at));
    if (at === start) continue;
    const known = remembered.get(finished(hash));
    const isSame = known?.text.length === at - start && text.startsWith(known.text, start);
    visit(isSame ? known : learn(text.slice(start, at), finished(hash)), start, text);
  }
};

export const keysOf = (field: number, text: string): Array<number> => {
  const found: Array<number> = [];
  eachWord(text, ({ keys, terms }) => {
    for (const key of field === TEXT ? keys : terms.map((term) => keyOf(field, term))) found.push(key);
  });
  return found;
};

export const phraseKeys = (text: string): Array<number> => {
  const found: Array<number> = [];
  let [first, second] = [-1, -1];
  eachWord(text, ({ keys }) => {
    const third = keys[keys.length - 1] ?? 0;
    if (first >= 0) found.push(finished(mixed(mixed(mixed(PHRASE, first), second), third)));
    first = second;
    second = third;
  });
  return found;
};

/** `--max-size`, `max_size` and `Max.Size` are one option. */
export const optionKey = (name: string): number => keyOf(OPTION, name.toLowerCase().replace(/[-_.:/]+/g, ""));

const STRING_LITERAL = /"[^"]{0,400}"|'[^']{0,400}'|`[^`]{0,400}`/g;
const OPTION_NAME = /^.[-\w.:/]{3,80}.$/;

/** The phrases and options in the string literals of a line of code. */
export const quotedKeys = (line: string): ReadonlyArray<number> =>
  line
    .match(STRING_LITERAL)
    ?.flatMap((literal) => (OPTION_NAME.test(literal) ? optionKey(literal.slice(1, -1)) : phraseKeys(literal))) ?? [];

/** In the characters of its words. A shorter line is found in too many places. */
const SHORTEST_LINE = 16;

/** Only its words count, so that indentation and the marks of a quotation or a diff do not. */
export const lineKey = (line: string): number | undefined => {
  let [hash, length] = [LINE, 0];
  for (let at = 0; at < line.length; at++) {
    if (!isInWord(line.charCodeAt(at))) continue;
    hash = mixed(hash, line.charCodeAt(at));
    length++;
  }
  return length < SHORTEST_LINE ? undefined : finished(hash);
};
