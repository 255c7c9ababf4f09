/**
 * What the editors of JSON and TOML have in common. An edit splices the text at the places that the parser names, so
 * every other byte stays, and removing what was added gives the same text again.
 */
import { Predicate } from "effect";

export type KeyPath = ReadonlyArray<string | number>;

/** Each function throws if the text does not parse. */
export interface Syntax {
  readonly name: string;
  readonly parse: (text: string) => unknown;
  /** Adds or replaces a value, with the objects and arrays that lead to it. An index may only be an array's next. */
  readonly set: (text: string, path: KeyPath, value: unknown) => string;
  readonly remove: (text: string, path: KeyPath) => string;
}

export type Range = readonly [start: number, end: number];

/** Members between brackets, with commas between them. */
export interface List {
  readonly range: Range;
  readonly members: ReadonlyArray<Range>;
  /** Where the text has a comma that is no part of a string or a comment. */
  readonly commas: ReadonlyArray<number>;
}

export const valueAt = (value: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>(
    (inner, key) => (Predicate.isObject(inner) && Object.hasOwn(inner, key) ? Reflect.get(inner, key) : undefined),
    value,
  );

/** The value inside new objects and arrays, so that the path leads to it. */
export const nested = (path: KeyPath, value: unknown): unknown =>
  path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);

export const splice = (text: string, [start, end]: Range, replacement: string): string =>
  text.slice(0, start) + replacement + text.slice(end);

export const lineBreakOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** The white space that opens the line of an offset. */
export const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset))?.[0] ?? "";

const beforeSpace = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length;

const commaAfter = ({ range, members, commas }: List, at: number): number | undefined => {
  const [from, to] = [members[at]?.[1] ?? range[1], members[at + 1]?.[0] ?? range[1]];
  return commas.find((comma) => comma >= from && comma < to);
};

/** Adds to a list that has members. `member` starts with its own white space. A comment stays with the old member. */
export const appendMember = (text: string, list: List, member: string): string => {
  const end = beforeSpace(text, list.range[1] - 1);
  if (commaAfter(list, list.members.length - 1) !== undefined) return splice(text, [end, end], `${member},`);
  const last = list.members.at(-1)?.[1] ?? end;
  return splice(splice(text, [end, end], member), [last, last], ",");
};

export const removeMember = (text: string, list: List, at: number): string => {
  const [start, end] = list.members[at] ?? list.range;
  const following = commaAfter(list, at);
  const from = beforeSpace(text, start);
  // What follows on this line must not end up in a comment of the line before.
  const gap = /^[ \t]*[\r\n]/.test(text.slice((following ?? end - 1) + 1)) ? from : start;
  if (following !== undefined) return splice(splice(text, [following, following + 1], ""), [gap, end], "");
  const [open, close] = [list.range[0] + 1, list.range[1] - 1];
  if (from === open && beforeSpace(text, close) === end) return splice(text, [open, close], "");
  const rest = splice(text, [text.slice(from, start).includes("\n") ? gap : from, end], "");
  const preceding = commaAfter(list, at - 1);
  return preceding === undefined ? rest : splice(rest, [preceding, preceding + 1], "");
};
