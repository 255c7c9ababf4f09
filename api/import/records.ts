/**
 * Finds the JSON objects in a file's lines. One a line is the rule. Writers that share a file or die within a line also
 * leave several on one, with padding or half a record between, and people save arrays and indented JSON.
 */
import { Either, Predicate } from "effect";
import { type Fields, parseFields } from "../../archive/transcripts/format.js";
import type { Line } from "../../text/lines.js";

/** `isCut`: the text stops before its object does, which a writer may yet complete. */
export type Found = { readonly line: number } & (
  | { readonly record: Fields }
  | { readonly problem: string; readonly isCut?: boolean }
);

const NOT_JSON = "is not valid JSON; expected one value a line";
const NOT_AN_OBJECT = "is not a JSON object; expected one document or record a line";
const LONGEST_OBJECT = 256 * 1024 * 1024;

/** The index after the string whose content starts at `from`, or the text's length. */
const endOfString = (text: string, from: number): number => {
  for (let at = from; at < text.length; at++) {
    if (text[at] === '"') return at + 1;
    if (text[at] === "\\") at++;
  }
  return text.length;
};

/** Goes on from `from`, within `depth` braces, until all are closed or the text ends. */
const scan = (text: string, from: number, depth: number): { readonly end: number; readonly depth: number } => {
  let [at, open] = [from, depth];
  while (at < text.length) {
    const character = text[at++];
    if (character === '"') at = endOfString(text, at);
    else if (character === "{") open++;
    else if (character === "}" && --open === 0) break;
  }
  return { end: at, depth: open };
};

/** White space takes in byte order marks. A crash leaves NUL where blocks were never written. */
const PADDING = /[\s\0,]*/y;
const PADDING_OR_BRACKETS = /[\s\0,[\]]*/y;

const skip = (pattern: RegExp, text: string, from: number): number => {
  pattern.lastIndex = from;
  pattern.test(text);
  return pattern.lastIndex;
};

/** The whole objects that follow one another from `from`, and where they stop. */
const runOf = (text: string, from: number): { readonly records: ReadonlyArray<Fields>; readonly end: number } => {
  const records: Array<Fields> = [];
  for (let at = skip(PADDING, text, from); ; ) {
    const { end } = text[at] === "{" ? scan(text, at, 0) : { end: at };
    const record = end > at ? parseFields(text.slice(at, end)) : undefined;
    if (record === undefined) return { records, end: at };
    records.push(record);
    at = skip(PADDING, text, end);
  }
};

const MOST_ATTEMPTS = 32;
/** How the agents' records start, and documents. */
const RECORD_START = /\{\s*"(?:parentUuid|timestamp|type|id)":/g;

/** Whole records after a damaged stretch. They must fill the line, or they might be members of the damaged one. */
const recordsAfterCut = (text: string, from: number): ReadonlyArray<Fields> => {
  let attempts = 0;
  for (const { index } of text.slice(from).matchAll(RECORD_START)) {
    const { records, end } = runOf(text, from + index);
    if (end === text.length && (records[0]?.timestamp ?? records[0]?.createdAt) !== undefined) return records;
    if (++attempts === MOST_ATTEMPTS) break;
  }
  return [];
};

const parsed = (text: string): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
};

const fromValue = (value: unknown, line: number): Found =>
  Predicate.isRecord(value) ? { line, record: value } : { line, problem: NOT_AN_OBJECT };

export const foundOnLine = (text: string, line: number): ReadonlyArray<Found> => {
  const value = parsed(text);
  if (value !== undefined) return [fromValue(value, line)];
  const { records, end } = runOf(text, 0);
  const whole = records.map((record): Found => ({ line, record }));
  if (end === text.length) return whole;
  const rest = recordsAfterCut(text, end + 1).map((record): Found => ({ line, record }));
  return [...whole, { line, problem: NOT_JSON, isCut: rest.length === 0 }, ...rest];
};

/** The first line of an array of objects, or of an indented object. */
const OPENS_SPREAD = /^\s*(?:\[\s*(?:\{|\]?\s*$)|\{\s*$)/;

export class RecordFinder {
  /** Whether objects may span lines. The first line decides. */
  isSpread = false;
  private open: { readonly line: number; text: string; depth: number } | undefined;

  constructor(private isAtStart: boolean = true) {}

  read({ number, text: given }: Line): ReadonlyArray<Found> {
    if (Either.isLeft(given)) return [{ line: number, problem: given.left.reason, isCut: true }];
    const text = given.right;
    // JSON has no raw CR within a string, so in a file without line feeds it ends the lines.
    const lines = this.isAtStart && text.includes("\r") ? text.split("\r") : [text];
    return lines.flatMap((one, at) => {
      if (!/\S/.test(one)) return [];
      if (this.isAtStart) this.isSpread = OPENS_SPREAD.test(one);
      this.isAtStart = false;
      return this.isSpread ? this.spread(one, number + at) : foundOnLine(one, number + at);
    });
  }

  end(): ReadonlyArray<Found> {
    return this.open ? [{ line: this.open.line, problem: "starts a JSON object that the file does not close" }] : [];
  }

  private spread(text: string, line: number): ReadonlyArray<Found> {
    const found: Array<Found> = [];
    for (let at = 0; at < text.length; ) {
      if (this.open === undefined) {
        at = skip(PADDING_OR_BRACKETS, text, at);
        if (at === text.length) break;
        if (text[at] !== "{") return [...found, { line, problem: "has something other than JSON objects" }];
      }
      const open = this.open ?? { line, text: "", depth: 0 };
      const { end, depth } = scan(text, at, open.depth);
      open.depth = depth;
      if (open.text.length <= LONGEST_OBJECT) open.text += `${text.slice(at, end)}\n`;
      this.open = depth > 0 ? open : undefined;
      at = end;
      if (depth > 0) continue;
      const record = parseFields(open.text);
      const flaw = open.text.length > LONGEST_OBJECT ? `has over ${LONGEST_OBJECT} characters` : "is malformed";
      found.push(
        record ? { line: open.line, record } : { line: open.line, problem: `starts a JSON object that ${flaw}` },
      );
    }
    return found;
  }
}
