/** The symbols that a syntax tree defines. What is local to a function is part of that function. */
import { Schema } from "effect";
import type { Node } from "web-tree-sitter";
import { CodeSymbol, Lines, type SymbolKind } from "../../schemas/compiler/code.js";
import type { Grammar } from "./grammars.js";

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
