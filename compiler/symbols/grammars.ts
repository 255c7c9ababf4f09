/** For each language, the syntax nodes that define a symbol or import a module. */
import { extname } from "node:path/posix";
import type { SymbolKind } from "../../schemas/compiler/code.js";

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
