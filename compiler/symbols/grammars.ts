/** The languages that are parsed: which syntax nodes of each define a symbol or import a module. */
import { extname } from "node:path/posix";
import type { SymbolKind } from "../../schemas/compiler/code.js";

/** Files of one family can import each other. */
export type Family = "javascript" | "python" | "go" | "rust" | "java" | "c" | "c-sharp" | "ruby" | "php";

export interface Grammar {
  /** As in the name of its WebAssembly file. */
  readonly name: string;
  readonly family: Family;
  readonly definitions: Readonly<Record<string, SymbolKind>>;
  /** Functions without a name, whose variables are local. */
  readonly closures: ReadonlyArray<string>;
  /** Comments and annotations, which belong to the definition below them. */
  readonly leads: ReadonlyArray<string>;
  readonly imports: ReadonlyArray<string>;
  /** Blanks what the parser must not see. Everything else keeps its line and column. */
  readonly mask?: (text: string) => string;
}

const each = (kind: SymbolKind, types: string): Record<string, SymbolKind> =>
  Object.fromEntries(types.split(" ").map((type) => [type, kind]));

const blanked = (text: string): string => text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));

const JAVASCRIPT: Grammar = {
  name: "javascript",
  family: "javascript",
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

/** A comment, or a script with its content as the group. An attribute's value may hold a `>`, as Vue's `generic` does. */
const SCRIPT = /<!--[\s\S]*?(?:-->|$)|<script(?=[\s>])(?:"[^"]*"|'[^']*'|[^<>"'])*(?<!\/)>([\s\S]*?)(?=<\/script|$)/g;

/** Vue and Svelte. TypeScript's grammar also reads their scripts that are plain JavaScript. */
const COMPONENT: Grammar = {
  ...TYPESCRIPT,
  mask: (text) => {
    let masked = "";
    for (const { 0: whole, 1: script = "", index } of text.matchAll(SCRIPT))
      masked += blanked(text.slice(masked.length, index + whole.length - script.length)) + script;
    return masked;
  },
};

const PYTHON: Grammar = {
  name: "python",
  family: "python",
  definitions: { function_definition: "function", class_definition: "class", assignment: "variable" },
  closures: [],
  leads: ["comment", "decorator"],
  imports: ["import_statement", "import_from_statement"],
};

/** Without IPython's magics and shell commands. */
const NOTEBOOK: Grammar = { ...PYTHON, mask: (text) => text.replace(/^[%!].*/gm, blanked) };

const GO: Grammar = {
  name: "go",
  family: "go",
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
  family: "rust",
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
  family: "java",
  definitions: {
    ...each("method", "method_declaration constructor_declaration compact_constructor_declaration"),
    ...each("class", "class_declaration interface_declaration enum_declaration record_declaration"),
    ...each("type", "annotation_type_declaration"),
  },
  closures: [],
  leads: ["line_comment", "block_comment"],
  imports: ["import_declaration"],
};

const MACRO = "[A-Z][A-Z0-9]*_[A-Z0-9_]+";
/** Macros that stand for a keyword or an attribute: alone on a line, before a declaration's type, or in a class's head. */
const BARE_MACRO = new RegExp(
  [
    String.raw`^\ufeff?${MACRO}(?=\r?$)`,
    String.raw`\b${MACRO}(?= +\w[\w:]*(?:<| +[*&]*\w|[*&]))(?<!#.{0,80})`,
    String.raw`\b${MACRO}(?<=\b(?:class|struct) \w+)(?= \w+\s*[:{])`,
  ].join("|"),
  "gm",
);

/** C is read with the grammar of C++. Nothing is preprocessed. */
const C: Grammar = {
  name: "cpp",
  family: "c",
  definitions: {
    ...each("function", "function_definition preproc_function_def"),
    ...each("class", "class_specifier struct_specifier union_specifier"),
    ...each("type", "enum_specifier type_definition alias_declaration concept_definition"),
    ...each("variable", "declaration field_declaration preproc_def"),
  },
  closures: ["lambda_expression"],
  leads: ["comment"],
  imports: ["preproc_include"],
  mask: (text) => text.replace(BARE_MACRO, blanked),
};

const C_SHARP: Grammar = {
  name: "c-sharp",
  family: "c-sharp",
  definitions: {
    ...each("function", "local_function_statement"),
    ...each("method", "method_declaration constructor_declaration destructor_declaration property_declaration"),
    ...each("class", "class_declaration interface_declaration struct_declaration record_declaration"),
    ...each("type", "enum_declaration delegate_declaration"),
  },
  closures: [],
  leads: ["comment"],
  imports: ["using_directive"],
};

const RUBY: Grammar = {
  name: "ruby",
  family: "ruby",
  definitions: {
    ...each("function", "method singleton_method"),
    class: "class",
    module: "module",
    assignment: "variable",
  },
  closures: ["do_block", "block"],
  leads: ["comment"],
  imports: ["call"],
};

const PHP: Grammar = {
  name: "php",
  family: "php",
  definitions: {
    function_definition: "function",
    method_declaration: "method",
    ...each("class", "class_declaration interface_declaration trait_declaration enum_declaration"),
    const_element: "variable",
  },
  closures: ["anonymous_function", "arrow_function"],
  leads: ["comment"],
  imports: [
    "namespace_use_clause",
    "require_expression",
    "require_once_expression",
    "include_expression",
    "include_once_expression",
  ],
};

const EXTENSIONS: ReadonlyArray<readonly [Grammar, string]> = [
  [JAVASCRIPT, "js jsx mjs cjs"],
  [TYPESCRIPT, "ts mts cts"],
  [{ ...TYPESCRIPT, name: "tsx" }, "tsx"],
  [COMPONENT, "vue svelte"],
  [PYTHON, "py pyi"],
  [NOTEBOOK, "ipynb"],
  [GO, "go"],
  [RUST, "rs"],
  [JAVA, "java"],
  [C, "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp"],
  [C_SHARP, "cs"],
  [RUBY, "rb rake"],
  [PHP, "php"],
];

const BY_EXTENSION: ReadonlyMap<string, Grammar> = new Map(
  EXTENSIONS.flatMap(([grammar, extensions]) => extensions.split(" ").map((one) => [`.${one}`, grammar] as const)),
);

export const grammarOf = (path: string): Grammar | undefined => BY_EXTENSION.get(extname(path).toLowerCase());
