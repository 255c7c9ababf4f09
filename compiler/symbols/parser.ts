/** tree-sitter, loaded when the first file of a language has to be parsed. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Node, Parser } from "web-tree-sitter";
import { sha256 } from "../cache.js";
import type { Grammar } from "./grammars.js";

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
