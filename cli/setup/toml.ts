/**
 * Edits TOML in place. One value can be written under a header, with dotted keys or in an inline table, so a file is
 * first flattened into entries that have their whole paths.
 */
import { Predicate } from "effect";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import {
  appendMember,
  indentAt,
  type KeyPath,
  type List,
  lineBreakOf,
  nested,
  removeMember,
  type Syntax,
  splice,
} from "./syntax.js";

type Inline = AST.TOMLInlineTable | AST.TOMLArray;

interface Entry {
  readonly path: KeyPath;
  readonly node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;
  /** Undefined for a table with a header. */
  readonly value: AST.TOMLContentNode | undefined;
}

const treeOf = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: "1.1" });

const isInline = (node: AST.TOMLNode | undefined): node is Inline =>
  node?.type === "TOMLInlineTable" || node?.type === "TOMLArray";

const membersOf = (node: Inline): ReadonlyArray<Entry["node"]> =>
  node.type === "TOMLArray" ? node.elements : node.body;

/** In the order of the file, and so each before those that it holds. */
const flattened = (nodes: ReadonlyArray<Entry["node"]>, parent: KeyPath): ReadonlyArray<Entry> =>
  nodes.flatMap((node, at) => {
    if (node.type === "TOMLTable")
      return [{ path: node.resolvedKey, node, value: undefined }, ...flattened(node.body, node.resolvedKey)];
    const [keys, value] = node.type === "TOMLKeyValue" ? [getStaticTOMLValue(node.key), node.value] : [[at], node];
    const path = [...parent, ...keys];
    return [{ path, node, value }, ...(isInline(value) ? flattened(membersOf(value), path) : [])];
  });

const startsWith = (path: KeyPath, start: KeyPath): boolean => start.every((key, at) => path[at] === key);

const listOf = (tree: AST.TOMLProgram, node: Inline): List => ({
  range: node.range,
  members: membersOf(node).map(({ range }) => range),
  commas: tree.tokens.flatMap(({ type, value, range }) => (type === "Punctuator" && value === "," ? [range[0]] : [])),
});

const dotted = (path: KeyPath): string =>
  path.flatMap((key) => (typeof key === "number" ? [] : /^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".");

const pairsOf = (table: object): ReadonlyArray<string> =>
  Object.entries(table).map(([key, value]) => `${dotted([key])} = ${written(value)}`);

/** JSON's strings, numbers and booleans are TOML's too. */
const written = (value: unknown): string => {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  return Predicate.isRecord(value) ? `{ ${pairsOf(value).join(", ")} }` : JSON.stringify(value);
};

const endOfLine = (text: string, offset: number): number => offset + text.slice(offset).search(/\r?\n|$/);

/** The end of the last line before `offset`, past at most `most` line breaks. */
const beforeBreaks = (text: string, offset: number, most: number): number => {
  const size = text.endsWith("\r\n", offset) ? 2 : Number(text.endsWith("\n", offset));
  return size === 0 || most === 0 ? offset : beforeBreaks(text, offset - size, most - 1);
};

const set = (text: string, path: KeyPath, value: unknown): string => {
  const tree = treeOf(text);
  const entries = flattened(tree.body[0].body, []);
  const lineBreak = lineBreakOf(text);

  const holder = entries.findLast((entry) => entry.value && startsWith(path, entry.path));
  if (holder?.value && holder.path.length === path.length) return splice(text, holder.value.range, written(value));
  if (holder && isInline(holder.value)) {
    const [list, keys] = [listOf(tree, holder.value), path.slice(holder.path.length)];
    if (list.members.length === 0) return splice(text, list.range, written(nested(keys, value)));
    const names = typeof keys.at(-1) === "number" ? keys.slice(0, -1) : keys;
    const member =
      names.length > 0 ? `${dotted(names)} = ${written(nested(keys.slice(names.length), value))}` : written(value);
    // An array may have a comment on its last line.
    const space = text.slice(...list.range).includes("\n") ? `${lineBreak}  ` : " ";
    return appendMember(text, list, space + member);
  }

  if (Predicate.isRecord(value)) {
    const header = typeof path.at(-1) === "number" ? `[[${dotted(path)}]]` : `[${dotted(path)}]`;
    const table = [header, ...pairsOf(value)].join(lineBreak);
    const end = beforeBreaks(text, text.length, 1);
    return text === "" ? table + lineBreak : splice(text, [end, end], lineBreak + lineBreak + table);
  }

  // A new line after a sibling's, which shows how much of the path its key must spell.
  const parent = path.slice(0, -1);
  const { node } =
    entries.findLast((entry) => entry.path.length === path.length && entry.value && startsWith(entry.path, parent)) ??
    {};
  if (node?.type !== "TOMLKeyValue") throw new Error(`${dotted(parent)} has no key`);
  const end = endOfLine(text, node.range[1]);
  const line = `${indentAt(text, node.range[0])}${dotted(path.slice(-node.key.keys.length))} = ${written(value)}`;
  return splice(text, [end, end], lineBreak + line);
};

/** A value may be spread over several tables and lines. The last goes first, as it may lie inside an earlier one. */
const remove = (text: string, path: KeyPath): string => {
  const tree = treeOf(text);
  const nodes = flattened(tree.body[0].body, []).flatMap((entry) => (startsWith(entry.path, path) ? [entry.node] : []));
  const outermost = nodes.filter(
    ({ range }) => !nodes.some((other) => other.range[0] < range[0] && other.range[1] >= range[1]),
  );
  const node = outermost.at(-1);
  if (node === undefined) return text;
  const start = node.range[0] - indentAt(text, node.range[0]).length;
  const rest = isInline(node.parent)
    ? removeMember(text, listOf(tree, node.parent), membersOf(node.parent).indexOf(node))
    : splice(text, [beforeBreaks(text, start, node.type === "TOMLTable" ? 2 : 1), endOfLine(text, node.range[1])], "");
  // The first line has no break before it, and so gives up those after it.
  if (start === 0) return rest.replace(/^[\r\n]+/, "");
  return outermost.length > 1 ? remove(rest, path) : rest;
};

export const toml: Syntax = { name: "TOML", parse: (text) => getStaticTOMLValue(treeOf(text)), set, remove };
