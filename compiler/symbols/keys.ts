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
  /** Its key as a `DEFINITION`. */
  readonly name: number;
  /** A second hash, which tells apart the words that share a key. */
  readonly check: number;
  readonly terms: ReadonlyArray<string>;
  /** Of its terms, as `TEXT`. */
  readonly keys: ReadonlyArray<number>;
  /** Spelt as only names are: `Config`, `parse_config`, `parseConfig`. */
  readonly isName: boolean;
}

const MOST_REMEMBERED = 100_000;
const LONGEST_REMEMBERED = 200;
const remembered = new Map<number, Word>();

const learn = (start: number, end: number, name: number, check: number): Word => {
  const text = buffer.toString("utf16le", 2 * start, 2 * end);
  const { terms } = wordTerms(text);
  const keys: Array<number> = [];
  for (const term of terms) keys.push(keyOf(TEXT, term));
  const word = { name, check, terms, keys, isName: /^[A-Z]|_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}/.test(text) };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (text.length <= LONGEST_REMEMBERED) remembered.set(name, word);
  return word;
};

// A text is copied here before it is read. V8 has many kinds of string, and compiles a loop again for each that it meets.
let buffer = Buffer.alloc(0);
let codes = new Uint16Array(0);
/** For each word of that text: its start, its end and its two hashes. */
let spans = new Int32Array(0);

const load = (text: string): void => {
  if (text.length + 2 > codes.length) {
    codes = new Uint16Array(2 * text.length + 1024);
    buffer = Buffer.from(codes.buffer);
    spans = new Int32Array(2 * codes.length);
  }
  // A zero on each side ends the words there.
  codes[1 + buffer.write(text, 2, "utf16le") / 2] = 0;
};

const ASCII_IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

const isInWord = (code: number): boolean => code > 127 || ASCII_IN_WORD[code] === 1;

/** Fills `spans`, and gives the length of what it wrote. */
const findWords = (length: number): number => {
  let written = 0;
  for (let at = 1; at <= length; at++) {
    const start = at;
    let name = DEFINITION;
    let check = 0;
    for (let code = codes[at] ?? 0; isInWord(code); code = codes[++at] ?? 0) {
      name = mixed(name, code);
      check = Math.imul(check ^ (check >>> 13) ^ code, 0x5bd1e995);
    }
    if (at === start) continue;
    spans[written++] = start;
    spans[written++] = at;
    spans[written++] = finished(name);
    spans[written++] = finished(check);
  }
  return written;
};

const [DOT, COLON, ARROW, BRACKET] = [...".:>("].map((mark) => mark.charCodeAt(0));

const isCallOrMember = (start: number, end: number): boolean =>
  codes[end] === BRACKET || codes[start - 1] === DOT || codes[start - 1] === COLON || codes[start - 1] === ARROW;

/**
 * The raw words of text/words.ts. It makes no string for a word that it has met before. `uses` is given the keys of those
 * that stand for something defined elsewhere, by their spelling or as a call or a member.
 */
export const wordsOf = (text: string, uses?: Set<number>): Array<Word> => {
  load(text);
  const words: Array<Word> = [];
  for (let at = 0, written = findWords(text.length); at < written; at += 4) {
    const start = spans[at] ?? 0;
    const end = spans[at + 1] ?? 0;
    const name = spans[at + 2] ?? 0;
    const check = spans[at + 3] ?? 0;
    const known = remembered.get(name);
    const word = known?.check === check ? known : learn(start, end, name, check);
    words.push(word);
    if (uses && (word.isName || isCallOrMember(start, end))) uses.add(name);
  }
  return words;
};

export const keysOf = (field: number, text: string): Array<number> => {
  const found: Array<number> = [];
  for (const { keys, terms } of wordsOf(text))
    for (const key of field === TEXT ? keys : terms.map((term) => keyOf(field, term))) found.push(key);
  return found;
};

export const phraseKeys = (text: string): Array<number> => {
  const found: Array<number> = [];
  let [first, second] = [-1, -1];
  for (const { keys } of wordsOf(text)) {
    const third = keys[keys.length - 1] ?? 0;
    if (first >= 0) found.push(finished(mixed(mixed(mixed(PHRASE, first), second), third)));
    first = second;
    second = third;
  }
  return found;
};

/** `--max-size`, `max_size` and `Max.Size` are one option. */
export const optionKey = (name: string): number => keyOf(OPTION, name.toLowerCase().replace(/[-_.:/]+/g, ""));

const STRING_LITERAL = /"[^"]{0,400}"|'[^']{0,400}'|`[^`]{0,400}`/g;
const OPTION_NAME = /^.[-\w.:/]{3,80}.$/;

/** The phrases and options in the string literals of a line of code. */
export const quotedKeys = (line: string): Array<number> => {
  const found: Array<number> = [];
  for (const literal of line.match(STRING_LITERAL) ?? [])
    if (OPTION_NAME.test(literal)) found.push(optionKey(literal.slice(1, -1)));
    else found.push(...phraseKeys(literal));
  return found;
};

/** In the characters of its words. A shorter line is found in too many places. */
const SHORTEST_LINE = 16;

/** Only its words count, so that indentation and the marks of a quotation or a diff do not. */
export const lineKey = (line: string): number | undefined => {
  if (line.length < SHORTEST_LINE) return undefined;
  load(line);
  let hash = LINE;
  let length = 0;
  for (let at = 1, last = line.length; at <= last; at++) {
    const code = codes[at] ?? 0;
    if (!isInWord(code)) continue;
    hash = mixed(hash, code);
    length++;
  }
  return length < SHORTEST_LINE ? undefined : finished(hash);
};
