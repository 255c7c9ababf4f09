/**
 * All that ranking needs of one file's content. Each line belongs to one unit: its innermost symbol, or else a range of
 * the lines between symbols. The index says which units hold each key, and how often.
 */
import { Schema } from "effect";
import { LeftOutReason, Lines } from "../../schemas/compiler/code.js";
import { refusedContent } from "../repository/admission.js";
import type { Grammar } from "./grammars.js";
import { importsOf } from "./imports.js";
import { DEFINITION, keyOf, keysOf, NAME, phraseKeys, TEXT } from "./keys.js";
import { Definition, outline } from "./outline.js";
import { withSyntax } from "./parser.js";

/** Raise it whenever the same content would be analysed differently. */
export const ANALYSIS_FORMAT = 1;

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

export const Outcome = Schema.Union(LeftOutReason, Analysis);
export type Outcome = typeof Outcome.Type;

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
export const ownersOf = (symbols: ReadonlyArray<Definition>, lineCount: number): Int32Array =>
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

export const analyse = async (text: string, grammar: Grammar | undefined): Promise<Outcome> => {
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
