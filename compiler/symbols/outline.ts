/** Reads from a syntax tree the symbols that a file defines. What is local to a function is part of that function. */
import type { Node } from "web-tree-sitter";
import type { Definition } from "../../schemas/compiler/analysis.js";
import type { SymbolKind } from "../../schemas/compiler/code.js";
import type { Grammar } from "./grammars.js";

const LONGEST_SIGNATURE = 8;
const LONGEST_NAME = 120;
/** A longer function serves as a module, and the functions in it are symbols of their own. */
const LONGEST_PLAIN_FUNCTION = 150;
const NAME_FIELDS = ["name", "left", "key", "property"];
/** These are symbols only when their value is a function. */
const MEMBERS = new Set(["pair", "field_definition", "public_field_definition", "field_declaration"]);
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

/** C nests a declared name in declarators: `*f(void)` is a pointer around a function around `f`. The outermost first. */
const declaratorsOf = (node: Node): Array<Node> => {
  const found: Array<Node> = [];
  for (let next = node.childForFieldName("declarator"); next !== null; ) {
    found.push(next);
    next = next.childForFieldName("declarator") ?? (next.type.endsWith("_declarator") ? next.lastNamedChild : null);
  }
  return found;
};

/** `list<T>::push` gives `list::push`, and a pointer to a function its own name. */
const declaredName = (node: Node): string | undefined =>
  (declaratorsOf(node).at(-1) ?? node.childForFieldName("name"))?.text
    .slice(0, 2 * LONGEST_NAME)
    .replace(/(?<!operator<?)<.*>|\s+/gs, "");

const NAME = /^[\p{L}\p{N}_$#.~-]+([?!=]|(?<=operator)[^\s\w.`]{1,3})?$/u;

/** The name as it is written, which may have several parts: `Lexer.lex`. */
const writtenName = (node: Node, { family }: Grammar): string | undefined => {
  if (node.type === "impl_item") return typeName(node.childForFieldName("type"));
  if (node.type === "export_statement") return node.childForFieldName("value")?.namedChildCount ? "default" : undefined;
  if (node.type === "const_element") return node.firstNamedChild?.text;
  const name =
    family === "c"
      ? declaredName(node)
      : NAME_FIELDS.reduce<Node | null>((found, field) => found ?? node.childForFieldName(field), null)?.text;
  const receiver = typeName(node.childForFieldName("receiver"));
  const written = `${receiver ? `${receiver}.` : ""}${name ?? ""}`
    .replace(/^["']|["']$|^::/g, "")
    .replaceAll("::", ".")
    .replace(/\.prototype\b|^(this|(module\.)?exports)\./g, "");
  return written.length <= LONGEST_NAME && NAME.test(written) ? written : undefined;
};

const isCalledAtOnce = ({ parent }: Node): boolean => parent?.type === "parenthesized_expression";

const isImport = (value: Node | null): boolean =>
  value?.type === "call_expression" && value.firstChild?.text === "require";

/** In C, `struct point` without a body only names a type, and a macro without a value is a switch. */
const kindInC = (node: Node, declared: SymbolKind | undefined): SymbolKind | undefined => {
  if (node.type.endsWith("_specifier")) return node.childForFieldName("body") ? declared : undefined;
  if (node.type === "preproc_def") return node.childForFieldName("value") ? declared : undefined;
  if (declared !== "variable" && node.type !== "function_definition") return declared;
  // After a macro that it cannot place, the parser may take a whole namespace for a function or a variable.
  const declarators = declaratorsOf(node).map(({ type }) => type);
  if (declared === "function") return declarators.includes("function_declarator") ? declared : undefined;
  if (node.hasError) return undefined;
  return declarators.at(-2) === "function_declarator" ? "function" : declared;
};

/** Undefined if the node is no symbol in this scope. */
const kindIn = (scope: Scope, node: Node, value: Node | null, grammar: Grammar): SymbolKind | undefined => {
  const listed = grammar.definitions[node.type];
  const declared = grammar.family === "c" ? kindInC(node, listed) : listed;
  const valued =
    value?.type === "class" ? "class" : grammar.closures.includes(value?.type ?? "") ? "function" : declared;
  const kind = declared === "variable" ? valued : declared;
  if (kind === "variable") {
    const isAlias = node.type === "assignment_expression" && ALIASED.has(value?.type ?? "");
    return scope.admits !== "all" || MEMBERS.has(node.type) || isAlias || isImport(value) ? undefined : kind;
  }
  // In a function, `buffer text(size);` makes a variable.
  if (node.type === "declaration" && (scope.kind === "function" || scope.kind === "method")) return undefined;
  if (kind === "module" && node.childForFieldName("body") === null) return undefined;
  return kind === "function" && scope.kind === "class" ? "method" : kind;
};

const lastRow = ({ startPosition, endPosition }: Node): number =>
  Math.max(startPosition.row, endPosition.row - (endPosition.column === 0 ? 1 : 0));

const signatureEnd = (node: Node, value: Node | null, lines: ReadonlyArray<string>): number => {
  const body = node.childForFieldName("body") ?? value?.childForFieldName("body");
  if (!body) return (node.childForFieldName("declarator") ?? node.childForFieldName("name") ?? node).startPosition.row;
  // An indented block starts on the line after its header, or after the comments that follow the header.
  let header = body.previousSibling;
  while (header?.type === "comment") header = header.previousSibling;
  const opensLine = lines[body.startPosition.row]?.slice(0, body.startPosition.column).trim() === "";
  return opensLine && header ? header.endPosition.row : body.startPosition.row;
};

export const outlinedTypes = ({ definitions, closures, leads }: Grammar): Array<string> => [
  ...Object.keys(definitions),
  ...closures,
  ...leads,
];

/**
 * From the nodes of `outlinedTypes`, in the order of the text. The symbols are in that order too, so each comes after
 * the one that encloses it.
 */
export const outline = (
  nodes: ReadonlyArray<Node>,
  grammar: Grammar,
  lines: ReadonlyArray<string>,
): Array<Definition> => {
  const file: Scope = { end: Number.POSITIVE_INFINITY, prefix: "", kind: "module", admits: "all" };
  const scopes: Array<Scope> = [];
  /** The first row of each comment or annotation that has its lines to itself, by its last row. */
  const leads = new Map<number, number>();
  const found: Array<Definition> = [];
  const prototypes = new Set<Definition>();

  for (const node of nodes) {
    while ((scopes.at(-1) ?? file).end <= node.startIndex) scopes.pop();
    const scope = scopes.at(-1) ?? file;
    if (scope.admits === "none" || !node.isNamed) continue;
    const template = grammar.family === "c" && node.parent?.type === "template_declaration" ? node.parent : undefined;
    const { row, column } = (template ?? node).startPosition;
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
    const target = kind && writtenName(node, grammar);
    const written = (EXPORTS.has(target ?? "") && value?.childForFieldName("name")?.text) || target;
    if (!kind || !written) continue;

    let first = row;
    for (let above = leads.get(first - 1); above !== undefined; above = leads.get(first - 1)) first = above;
    const last = lastRow(node);
    const qualifiedName = scope.prefix + written;
    const symbol: Definition = {
      name: written.slice(written.lastIndexOf(".") + 1),
      qualifiedName,
      kind,
      lines: [first + 1, last + 1],
      signature: [row + 1, Math.min(signatureEnd(node, value, lines), row + LONGEST_SIGNATURE - 1) + 1],
    };
    found.push(symbol);
    if (kind === "function" && node.type === "declaration") prototypes.add(symbol);
    const isPlain = (kind === "function" || kind === "method") && last - row < LONGEST_PLAIN_FUNCTION;
    const admits = isPlain ? "none" : kind === "module" ? "all" : "functions";
    scopes.push({
      end: node.endIndex,
      prefix: EXPORTS.has(written) ? scope.prefix : `${qualifiedName}.`,
      kind,
      admits,
    });
  }
  // A function that is declared ahead of its definition is one symbol.
  const defined = new Set(found.flatMap((symbol) => (prototypes.has(symbol) ? [] : symbol.qualifiedName)));
  return found.filter((symbol) => !prototypes.has(symbol) || !defined.has(symbol.qualifiedName));
};
