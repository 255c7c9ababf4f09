/**
 * The modules that a syntax tree imports, each as a path with slashes. One that starts with a dot is relative to the
 * file's folder. A path may end in the name of something inside the module.
 */
import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammars.js";

const unquoted = (node: Node | null | undefined): Array<string> =>
  node?.type.includes("string") ? [node.text.slice(1, -1)] : [];

const pythonPath = (dotted: string): string => {
  const dots = dotted.length - dotted.replace(/^\.+/, "").length;
  return (dots > 0 ? `./${"../".repeat(dots - 1)}` : "") + dotted.slice(dots).replaceAll(".", "/");
};

const python = (node: Node): Array<string> => {
  const from = node.childForFieldName("module_name")?.text;
  const names = node.childrenForFieldName("name").map((name) => pythonPath(name.text.split(/\s/)[0] ?? ""));
  if (from === undefined) return names;
  return names.length > 0 ? names.map((name) => `${pythonPath(from)}/${name}`) : [pythonPath(from)];
};

/** `a::{b, c::{d}}` gives a/b and a/c/d. */
const rust = (node: Node): Array<string> => {
  const prefixes = [""];
  const paths: Array<string> = [];
  const text = (node.childForFieldName("argument")?.text ?? "").replace(/\sas\s+\w+/g, "");
  for (const [piece] of text.matchAll(/[\w:]*\{|\}|[\w:]+/g)) {
    if (piece === "}") prefixes.pop();
    else (piece.endsWith("{") ? prefixes : paths).push((prefixes.at(-1) ?? "") + piece.replace("{", ""));
  }
  return paths.map((path) => path.replaceAll("::", "/").replace(/^((crate|self|super)\/)+/, ""));
};

const javascript = (node: Node): Array<string> => {
  if (node.type !== "call_expression") return unquoted(node.childForFieldName("source"));
  const callee = node.firstChild;
  const isImport = callee?.type === "import" || (callee?.type === "identifier" && callee.text === "require");
  return isImport ? unquoted(node.childForFieldName("arguments")?.firstNamedChild) : [];
};

const READERS: Readonly<Record<string, (node: Node) => Array<string>>> = {
  python,
  rust,
  go: (node) => unquoted(node.childForFieldName("path")),
  java: (node) => [node.firstNamedChild?.text.replaceAll(".", "/") ?? ""],
};

export const importsOf = (root: Node, { name, imports }: Grammar): Array<string> => [
  ...new Set(root.descendantsOfType([...imports]).flatMap(READERS[name] ?? javascript)),
];
