/**
 * All that ranking needs of one file's content. Each line belongs to one unit: its innermost symbol, or else a range
 * of the lines between symbols. The file's index says which units hold each term, and how often. Terms are hashed to
 * 30-bit keys, so that the index is plain numbers and shares no dictionary with other files.
 */

import { Schema } from "effect";
import { LeftOutReason, Lines } from "../../schemas/compiler/code.js";
import { RAW_WORD, wordTerms } from "../../text/words.js";
import { refusedContent } from "../repository/file-kinds.js";
import { Definition, type Grammar, importsOf, outline, withSyntax } from "./syntax.js";

/** A field is the seed of its keys' hash. */
export const TEXT = 0x811c9dc5;
/** The terms of defined names. */
export const NAME = 0x2f0b4a87;
/** Defined names exactly as they are spelt. */
export const DEFINITION = 0x6d2b79f5;
/** Runs of three words inside string literals. */
export const PHRASE = 0x1b873593;

/** FNV-1a. */
export const keyOf = (field: number, term: string): number => {
  let hash = field;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  // 30 bits stay a small integer in V8.
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
};

const MOST_REMEMBERED = 100_000;
const LONGEST_WORD = 200;
const remembered = new Map<string, ReadonlyArray<string>>();

const termsOfWord = (word: string): ReadonlyArray<string> => {
  let terms = remembered.get(word);
  if (terms === undefined) {
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    // A copy, since a slice would keep the whole of its file in memory.
    const own = Buffer.from(word).toString();
    terms = wordTerms(own).terms;
    if (word.length <= LONGEST_WORD) remembered.set(own, terms);
  }
  return terms;
};

export const keysOf = (field: number, text: string): Array<number> => {
  const keys: Array<number> = [];
  for (const word of text.match(RAW_WORD) ?? []) for (const term of termsOfWord(word)) keys.push(keyOf(field, term));
  return keys;
};

export const phraseKeys = (text: string): Array<number> => {
  const words = text.toLowerCase().match(RAW_WORD) ?? [];
  return words.slice(2).map((word, at) => keyOf(PHRASE, `${words[at]} ${words[at + 1]} ${word}`));
};

/** Raise it whenever the same content would be analysed differently. */
export const ANALYSIS_FORMAT = 2;

const Numbers = Schema.instanceOf(Uint32Array);

export const Analysis = Schema.Struct({
  /** The first units. */
  symbols: Schema.Array(Definition),
  /** The units after those. */
  ranges: Schema.Array(Lines),
  imports: Schema.Array(Schema.String),
  generated: Schema.Boolean,
  /** How many terms the file has, and each unit. */
  length: Schema.Number,
  lengths: Numbers,
  keys: Numbers,
  /** Where each key's postings start, and where the last ones end. */
  starts: Numbers,
  postings: Numbers,
});
export type Analysis = typeof Analysis.Type;

export const AnalysisOutcome = Schema.Union(LeftOutReason, Analysis);
export type AnalysisOutcome = typeof AnalysisOutcome.Type;

/** A posting is a unit and, in its low bits, a count. */
export const COUNT_BITS = 8;
export const MOST_COUNTED = (1 << COUNT_BITS) - 1;

const RANGE_LINES = { least: 20, most: 40 };
const RANGE_CHARACTERS = 3000;
const STRING_LITERAL = /"[^"]{8,400}"|'[^']{8,400}'|`[^`]{8,400}`/g;
const GENERATED =
  /^\W*(@generated|(code |this file (is|was) )?(auto-?|automatically )?generated (by|from|file)|DO NOT EDIT)/im;
const HEADER_CHARACTERS = 600;

/** Each with its line break. */
export const linesOf = (text: string): Array<string> => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** For each line, the index of its innermost symbol, or -1. */
const ownersOf = (symbols: ReadonlyArray<Definition>, lineCount: number): Int32Array =>
  symbols.reduce(
    (owners, { lines }, at) => owners.fill(at, lines[0] - 1, lines[1]),
    new Int32Array(lineCount).fill(-1),
  );

/** Gives the lines without a symbol to ranges, which end at a blank line where they can. */
const claimRanges = (lines: ReadonlyArray<string>, owners: Int32Array, firstUnit: number): Array<Lines> => {
  const ranges: Array<[number, number]> = [];
  let open: [number, number] | undefined;
  let characters = 0;
  for (const [row, line] of lines.entries()) {
    const blank = line.trim() === "";
    const isFull = open && row + 1 - open[0] >= (blank ? RANGE_LINES.least : RANGE_LINES.most);
    if (owners[row] !== -1 || isFull || characters > RANGE_CHARACTERS) [open, characters] = [undefined, 0];
    if (owners[row] !== -1 || blank) continue;
    if (open === undefined) {
      open = [row + 1, row + 1];
      ranges.push(open);
    }
    open[1] = row + 1;
    characters += line.length;
    owners[row] = firstUnit + ranges.length - 1;
  }
  return ranges;
};

export const analyse = async (text: string, grammar: Grammar | undefined): Promise<AnalysisOutcome> => {
  const refused = refusedContent(text);
  if (refused) return refused;
  const lines = linesOf(text);
  const parsed =
    grammar &&
    (await withSyntax(grammar, text, (root) => [outline(root, grammar, lines), importsOf(root, grammar)] as const));
  const [symbols, imports] = parsed ?? [[], []];
  const owners = ownersOf(symbols, lines.length);
  const ranges = claimRanges(lines, owners, symbols.length);

  const lengths = new Uint32Array(symbols.length + ranges.length);
  const unitLines = Array.from(lengths, (): Array<string> => []);
  for (const [row, line] of lines.entries()) unitLines[owners[row] ?? -1]?.push(line);
  const index = new Map<number, Array<number>>();
  const add = (unit: number, keys: ReadonlyArray<number>): void => {
    for (const key of keys) {
      const postings = index.get(key);
      const last = postings?.at(-1) ?? 0;
      if (postings === undefined) index.set(key, [(unit << COUNT_BITS) | 1]);
      else if (last >>> COUNT_BITS !== unit) postings.push((unit << COUNT_BITS) | 1);
      else if ((last & MOST_COUNTED) < MOST_COUNTED) postings[postings.length - 1] = last + 1;
    }
  };
  for (const [unit, own] of unitLines.entries()) {
    const keys = keysOf(TEXT, own.join(""));
    lengths[unit] = keys.length;
    add(unit, keys);
    const name = symbols[unit]?.name;
    if (name !== undefined) add(unit, [...keysOf(NAME, name), keyOf(DEFINITION, name)]);
    if (grammar) add(unit, own.flatMap((line) => line.match(STRING_LITERAL) ?? []).flatMap(phraseKeys));
  }

  const starts = new Uint32Array(index.size + 1);
  const postings: Array<number> = [];
  let at = 0;
  for (const list of index.values()) {
    for (const posting of list) postings.push(posting);
    starts[++at] = postings.length;
  }
  return {
    // A copy, since the names are slices that would keep the whole text in memory.
    ...structuredClone({ symbols, imports }),
    ranges,
    generated: GENERATED.test(text.slice(0, HEADER_CHARACTERS)),
    length: lengths.reduce((sum, length) => sum + length, 0),
    lengths,
    keys: Uint32Array.from(index.keys()),
    starts,
    postings: Uint32Array.from(postings),
  };
};
