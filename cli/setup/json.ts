/** Edits JSON in place. Comments and trailing commas are accepted, and new members take the file's own layout. */
import { type ArrayNode, evaluate, type Node, type ObjectNode, parse, type ValueNode } from "@humanwhocodes/momoa";
import {
  appendMember,
  indentAt,
  type KeyPath,
  type List,
  lineBreakOf,
  nested,
  type Range,
  removeMember,
  type Syntax,
  splice,
} from "./syntax.js";

type Container = ObjectNode | ArrayNode;

const treeOf = (text: string): ReturnType<typeof parse> =>
  parse(text, { mode: "jsonc", allowTrailingCommas: true, tokens: true });

const rangeOf = ({ loc }: Pick<Node, "loc">): Range => [loc.start.offset, loc.end.offset];

const membersOf = (node: Container): ReadonlyArray<{ readonly loc: Node["loc"]; readonly value: ValueNode }> =>
  node.type === "Object" ? node.members : node.elements;

/** Of two equal keys the last counts, as in `JSON.parse`. */
const positionOf = (node: Container, key: string | number): number =>
  node.type === "Array"
    ? Number(key)
    : node.members.findLastIndex(({ name }) => name.type === "String" && name.value === key);

interface Place {
  /** The innermost container on the path, and the keys from there on. */
  readonly container: Container;
  readonly keys: KeyPath;
  /** The position of the first of those keys, which is only there if the whole path is. */
  readonly at: number;
  readonly list: List;
}

const placeOf = (text: string, path: KeyPath): Place => {
  const { body, tokens = [] } = treeOf(text);
  const commas = tokens.flatMap(({ type, loc }) => (type === "Comma" ? [loc.start.offset] : []));
  const descend = (container: ValueNode, keys: KeyPath): Place => {
    if (container.type !== "Object" && container.type !== "Array") throw new Error("expected an object or an array");
    const at = positionOf(container, keys[0] ?? "");
    const inner = membersOf(container)[at]?.value;
    if (inner && keys.length > 1) return descend(inner, keys.slice(1));
    const list = { range: rangeOf(container), members: membersOf(container).map(rangeOf), commas };
    return { container, keys, at, list };
  };
  return descend(body, path);
};

const set = (original: string, path: KeyPath, value: unknown): string => {
  const text = original.trim() === "" ? `{}${original || "\n"}` : original;
  const { container, keys, at, list } = placeOf(text, path);
  const [lineBreak, step] = [lineBreakOf(text), /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "];
  const isOneLine = list.members.length > 0 && !text.slice(...list.range).includes("\n");
  const written = (inner: unknown, indent: string): string =>
    JSON.stringify(inner, null, isOneLine ? "" : step).replaceAll("\n", lineBreak + indent);

  const old = membersOf(container)[at]?.value;
  if (old) return splice(text, rangeOf(old), written(value, indentAt(text, old.loc.start.offset)));

  const [outer, last] = [indentAt(text, list.range[0]), list.members.at(-1)];
  const indent = last ? indentAt(text, last[0]) : outer + step;
  const name = container.type === "Object" ? `${JSON.stringify(keys[0])}: ` : "";
  const member = (isOneLine ? " " : lineBreak + indent) + name + written(nested(keys.slice(1), value), indent);
  if (last) return appendMember(text, list, member);
  const inside: Range = [list.range[0] + 1, list.range[1] - 1];
  return splice(text, inside, text.slice(...inside).trimEnd() + member + lineBreak + outer);
};

export const json: Syntax = {
  name: "JSON",
  parse: (text) => (text.trim() === "" ? {} : evaluate(treeOf(text))),
  set,
  remove: (text, path) => {
    const { list, at } = placeOf(text, path);
    return list.members[at] ? removeMember(text, list, at) : text;
  },
};
