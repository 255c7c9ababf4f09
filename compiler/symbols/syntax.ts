/**
 * Parses source files with tree-sitter, which is loaded when the first file of a language needs it, and reads from the
 * syntax tree the symbols that a file defines and the modules that it imports. What is local to a function is part of
 * that function.
 */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { extname } from "node:path/posix";
import { Schema } from "effect";
import type { Node, Parser } from "web-tree-sitter";
import { CodeSymbol, Lines, type SymbolKind } from "../../schemas/compiler/code.js";
import { sha256 } from "../cache.js";

/** The syntax nodes of a language that define a symbol or import a module. */
export interface Grammar {
  /** As in the name of its WebAssembly file. */
  readonly name: string;
  readonly definitions: Readonly<Record<string, SymbolKind>>;
  /** Functions without a name, whose variables are local. */
  readonly closures: ReadonlyArray<string>;
  /** Comments and annotations, which belong to the definition below them. */
  readonly leads: ReadonlyArray<string>;
  readonly imports: ReadonlyArray<string>;
}

const each = (kind: SymbolKind, types: string): Record<string, SymbolKind> =>
  Object.fromEntries(types.split(" ").map((type) => [type, kind]));

const JAVASCRIPT: Grammar = {
  name: "javascript",
  definitions: {
    ...each("function", "function_declaration generator_function_declaration"),
    ...each("method", "method_definition"),
    ...each("class", "class_declaration"),
    ...each("variable", "variable_declarator assignment_expression pair field_definition export_statement"),
  },
  closures: ["function_expression", "arrow_function", "generator_function"],
  leads: ["comment", "decorator"],
  imports: ["import_statement", "export_statement", "call_expression"],
};

const TYPESCRIPT: Grammar = {
  ...JAVASCRIPT,
  name: "typescript",
  definitions: {
    ...JAVASCRIPT.definitions,
    ...each("function", "function_signature"),
    ...each("method", "abstract_method_signature"),
    ...each("class", "abstract_class_declaration"),
    ...each("type", "interface_declaration type_alias_declaration enum_declaration"),
    ...each("module", "internal_module"),
    ...each("variable", "public_field_definition"),
  },
};

const PYTHON: Grammar = {
  name: "python",
  definitions: { function_definition: "function", class_definition: "class", assignment: "variable" },
  closures: [],
  leads: ["comment", "decorator"],
  imports: ["import_statement", "import_from_statement"],
};

const GO: Grammar = {
  name: "go",
  definitions: {
    function_declaration: "function",
    method_declaration: "method",
    ...each("type", "type_spec type_alias"),
    ...each("variable", "const_spec var_spec"),
  },
  closures: ["func_literal"],
  leads: ["comment"],
  imports: ["import_spec"],
};

const RUST: Grammar = {
  name: "rust",
  definitions: {
    ...each("function", "function_item function_signature_item macro_definition"),
    ...each("class", "impl_item trait_item"),
    ...each("type", "struct_item enum_item union_item type_item"),
    ...each("module", "mod_item"),
    ...each("variable", "const_item static_item"),
  },
  closures: [],
  leads: ["line_comment", "block_comment", "attribute_item"],
  imports: ["use_declaration"],
};

const JAVA: Grammar = {
  name: "java",
  definitions: {
    ...each("method", "method_declaration constructor_declaration compact_constructor_declaration"),
    ...each("class", "class_declaration interface_declaration enum_declaration record_declaration"),
    ...each("type", "annotation_type_declaration"),
  },
  closures: [],
  leads: ["line_comment", "block_comment"],
  imports: ["import_declaration"],
};

const BY_EXTENSION: ReadonlyMap<string, Grammar> = new Map([
  ...[".js", ".jsx", ".mjs", ".cjs"].map((extension) => [extension, JAVASCRIPT] as const),
  ...[".ts", ".mts", ".cts"].map((extension) => [extension, TYPESCRIPT] as const),
  [".tsx", { ...TYPESCRIPT, name: "tsx" }],
  [".py", PYTHON],
  [".pyi", PYTHON],
  [".go", GO],
  [".rs", RUST],
  [".java", JAVA],
]);

export const grammarOf = (path: string): Grammar | undefined => BY_EXTENSION.get(extname(path).toLowerCase());

const { resolve } = createRequire(import.meta.url);
const grammarManifest = (): string => resolve("@vscode/tree-sitter-wasm/package.json");

/** Changes with any upgrade of the runtime or of the grammars. */
export const parserVersion = (): string =>
  [join(dirname(resolve("web-tree-sitter")), "package.json"), grammarManifest()]
    .map((manifest) => sha256(readFileSync(manifest)))
    .join(" ");

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<string, Promise<Parser>>();

const load = async ({ name }: Grammar): Promise<Parser> => {
  runtime ??= import("web-tree-sitter").then((module) => module.Parser.init().then(() => module));
  const { Parser, Language } = await runtime;
  const language = await Language.load(join(dirname(grammarManifest()), "wasm", `tree-sitter-${name}.wasm`));
  return new Parser().setLanguage(language);
};

/** The tree lives only while `use` runs. Text with syntax errors gives a tree of the parts that parse. */
export const withSyntax = async <A>(grammar: Grammar, text: string, use: (root: Node) => A): Promise<A | undefined> => {
  const parser = parsers.get(grammar.name) ?? load(grammar);
  parsers.set(grammar.name, parser);
  const tree = (await parser).parse(text);
  try {
    return tree ? use(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
  }
};

export const Definition = Schema.Struct({
  /** Its `lines` begin with the comments and annotations above it. */
  ...CodeSymbol.omit("path").fields,
  signature: Lines,
});
export type Definition = typeof Definition.Type;

const LONGEST_SIGNATURE = 8;
const LONGEST_NAME = 120;
/** A longer function serves as a module, and the functions in it are symbols of their own. */
const LONGEST_PLAIN_FUNCTION = 150;
const NAME_FIELDS = ["name", "left", "key", "property"];
/** These are symbols only when their value is a function. */
const MEMBERS = new Set(["pair", "field_definition", "public_field_definition"]);
/** Assigning one of these only gives another name to something that is defined elsewhere. */
const ALIASED = new Set(["identifier", "member_expression", "assignment_expression"]);
const EXPORTS = new Set(["default", "module.exports"]);

interface Scope {
  readonly end: number;
  readonly prefix: string;
  readonly kind: SymbolKind | "closure";
  /** Which definitions in it are symbols. */
  readonly admits: "all" | "functions" | "none";
}

const typeName = (node: Node | null | undefined): string | undefined =>
  node?.type === "type_identifier" ? node.text : (node?.descendantsOfType("type_identifier")[0]?.text ?? node?.text);

/** The name as it is written, which may have several parts: `Lexer.lex`. */
const writtenName = (node: Node): string | undefined => {
  if (node.type === "impl_item") return typeName(node.childForFieldName("type"));
  if (node.type === "export_statement") return node.childForFieldName("value")?.namedChildCount ? "default" : undefined;
  const name = NAME_FIELDS.reduce<Node | null>((found, field) => found ?? node.childForFieldName(field), null)?.text;
  const receiver = typeName(node.childForFieldName("receiver"));
  const written = `${receiver ? `${receiver}.` : ""}${name ?? ""}`
    .replace(/^["']|["']$/g, "")
    .replace(/\.prototype\b|^(this|(module\.)?exports)\./g, "");
  return written.length <= LONGEST_NAME && /^[\p{L}\p{N}_$#.-]+$/u.test(written) ? written : undefined;
};

const isCalledAtOnce = ({ parent }: Node): boolean => parent?.type === "parenthesized_expression";

const isImport = (value: Node | null): boolean =>
  value?.type === "call_expression" && value.firstChild?.text === "require";

/** Undefined if the node is no symbol in this scope. */
const kindIn = (scope: Scope, node: Node, value: Node | null, grammar: Grammar): SymbolKind | undefined => {
  const declared = grammar.definitions[node.type];
  const valued =
    value?.type === "class" ? "class" : grammar.closures.includes(value?.type ?? "") ? "function" : declared;
  const kind = declared === "variable" ? valued : declared;
  if (kind === "variable") {
    const isAlias = node.type === "assignment_expression" && ALIASED.has(value?.type ?? "");
    return scope.admits !== "all" || MEMBERS.has(node.type) || isAlias || isImport(value) ? undefined : kind;
  }
  if (kind === "module" && node.childForFieldName("body") === null) return undefined;
  return kind === "function" && scope.kind === "class" ? "method" : kind;
};

const lastRow = ({ startPosition, endPosition }: Node): number =>
  Math.max(startPosition.row, endPosition.row - (endPosition.column === 0 ? 1 : 0));

const signatureEnd = (node: Node, value: Node | null, lines: ReadonlyArray<string>): number => {
  const body = node.childForFieldName("body") ?? value?.childForFieldName("body");
  if (!body) return node.startPosition.row;
  // An indented block starts on the line after its header, or after the comments that follow the header.
  let header = body.previousSibling;
  while (header?.type === "comment") header = header.previousSibling;
  const opensLine = lines[body.startPosition.row]?.slice(0, body.startPosition.column).trim() === "";
  return opensLine && header ? header.endPosition.row : body.startPosition.row;
};

/** In the order of their first lines, so that a symbol comes after the one that encloses it. */
export const outline = (root: Node, grammar: Grammar, lines: ReadonlyArray<string>): Array<Definition> => {
  const types = [...Object.keys(grammar.definitions), ...grammar.closures, ...grammar.leads];
  const file: Scope = { end: Number.POSITIVE_INFINITY, prefix: "", kind: "module", admits: "all" };
  const scopes: Array<Scope> = [];
  /** The first row of each comment or annotation that has its lines to itself, by its last row. */
  const leads = new Map<number, number>();
  const found: Array<Definition> = [];

  for (const node of root.descendantsOfType(types)) {
    while ((scopes.at(-1) ?? file).end <= node.startIndex) scopes.pop();
    const scope = scopes.at(-1) ?? file;
    if (scope.admits === "none") continue;
    const { row, column } = node.startPosition;
    if (grammar.leads.includes(node.type)) {
      if (lines[row]?.slice(0, column).trim() === "") leads.set(lastRow(node), row);
      continue;
    }
    if (grammar.closures.includes(node.type)) {
      if (!isCalledAtOnce(node)) scopes.push({ ...scope, end: node.endIndex, kind: "closure", admits: "functions" });
      continue;
    }
    const value = node.childForFieldName("value") ?? node.childForFieldName("right");
    const kind = kindIn(scope, node, value, grammar);
    const target = kind && writtenName(node);
    const written = (EXPORTS.has(target ?? "") && value?.childForFieldName("name")?.text) || target;
    if (!kind || !written) continue;

    let first = row;
    for (let above = leads.get(first - 1); above !== undefined; above = leads.get(first - 1)) first = above;
    const last = lastRow(node);
    const qualifiedName = scope.prefix + written;
    found.push({
      name: written.slice(written.lastIndexOf(".") + 1),
      qualifiedName,
      kind,
      lines: [first + 1, last + 1],
      signature: [row + 1, Math.min(signatureEnd(node, value, lines), row + LONGEST_SIGNATURE - 1) + 1],
    });
    const isPlain = (kind === "function" || kind === "method") && last - row < LONGEST_PLAIN_FUNCTION;
    const admits = isPlain ? "none" : kind === "module" ? "all" : "functions";
    scopes.push({
      end: node.endIndex,
      prefix: EXPORTS.has(written) ? scope.prefix : `${qualifiedName}.`,
      kind,
      admits,
    });
  }
  return found;
};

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

/**
 * The modules that a syntax tree imports, each as a path with slashes. One that starts with a dot is relative to the
 * file's folder. A path may end in the name of something inside the module.
 */
export const importsOf = (root: Node, { name, imports }: Grammar): Array<string> => [
  ...new Set(root.descendantsOfType([...imports]).flatMap(READERS[name] ?? javascript)),
];
