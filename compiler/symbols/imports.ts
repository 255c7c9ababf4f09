/** Reads from a syntax tree the modules that a file imports. */
import type { Node } from "web-tree-sitter";
import type { Family, Grammar } from "./grammars.js";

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

const ruby = (node: Node): Array<string> => {
  const method = node.firstChild?.type === "identifier" ? node.firstChild.text : "";
  if (!/^(require|require_relative|autoload)$/.test(method)) return [];
  const paths = unquoted(node.childForFieldName("arguments")?.lastNamedChild);
  return method === "require_relative" ? paths.map((path) => `./${path}`) : paths;
};

/** `use A\{B, C}` gives A/B and A/C. A required file is taken from the file's folder, as `__DIR__ . "/a.php"` is. */
const php = (node: Node): Array<string> => {
  if (node.type !== "namespace_use_clause")
    return unquoted(node.descendantsOfType(["string", "encapsed_string"]).at(-1)).map((path) => `./${path}`);
  const group = node.parent?.type === "namespace_use_group" ? `${node.parent.previousNamedSibling?.text}/` : "";
  return [`${group}${node.firstNamedChild?.text}`.replaceAll("\\", "/").replace(/^\//, "")];
};

const READERS: Readonly<Record<Family, (node: Node) => Array<string>>> = {
  javascript,
  python,
  rust,
  ruby,
  php,
  go: (node) => unquoted(node.childForFieldName("path")),
  c: (node) => unquoted(node.childForFieldName("path")),
  java: (node) => [node.firstNamedChild?.text.replaceAll(".", "/") ?? ""],
  "c-sharp": (node) => [node.lastNamedChild?.text.replaceAll(".", "/") ?? ""],
};

/**
 * The modules that a grammar's `imports` nodes name, each as a path with slashes. One that starts with a dot is relative
 * to the file's folder. A path may end in the name of something inside the module.
 */
export const importsOf = (nodes: ReadonlyArray<Node>, { family }: Grammar): Array<string> => [
  ...new Set(nodes.flatMap(READERS[family])),
];
