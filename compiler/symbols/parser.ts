/** Parses with tree-sitter, which is loaded when the first file of a language needs it, and again after a crash. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Node, Parser } from "web-tree-sitter";
import type { Grammar } from "./grammars.js";

type TreeSitter = typeof import("web-tree-sitter");

const load = createRequire(import.meta.url);
const grammarManifest = (): string => load.resolve("@vscode/tree-sitter-wasm/package.json");

/** Changes with any upgrade of the runtime or of the grammars. */
export const parserVersion = (): string =>
  [join(dirname(load.resolve("web-tree-sitter")), "package.json"), grammarManifest()]
    .map((manifest) => createHash("sha256").update(readFileSync(manifest)).digest("hex"))
    .join(" ");

/** One WebAssembly instance, whose memory all its parsers share. */
class Runtime {
  private readonly parsers = new Map<string, Promise<Parser>>();
  private readonly ready: Promise<TreeSitter>;

  constructor() {
    // The module holds on to its instance, so a new one takes a new copy of the module.
    delete load.cache[load.resolve("web-tree-sitter")];
    const module: TreeSitter = load("web-tree-sitter");
    this.ready = module.Parser.init({ printErr: () => {} }).then(() => module);
  }

  parser(name: string): Promise<Parser> {
    const file = join(dirname(grammarManifest()), "wasm", `tree-sitter-${name}.wasm`);
    const parser =
      this.parsers.get(name) ??
      this.ready.then(async ({ Parser, Language }) => new Parser().setLanguage(await Language.load(file)));
    this.parsers.set(name, parser);
    return parser;
  }
}

let current: Runtime | undefined;

/** Ordinary code takes a hundredth of this. Some text takes time that grows with the square of its length. */
const PATIENCE_MS = { least: 5000, aCharacter: 0.02 };

/**
 * The tree lives only while `use` runs. Text with syntax errors gives a tree of the parts that parse. Undefined if the
 * parser crashed or did not finish.
 */
export const withSyntax = async <A>(grammar: Grammar, text: string, use: (root: Node) => A): Promise<A | undefined> => {
  current ??= new Runtime();
  const runtime = current;
  const parser = await runtime.parser(grammar.name);
  if (runtime !== current) return withSyntax(grammar, text, use);
  const deadline = performance.now() + PATIENCE_MS.least + text.length * PATIENCE_MS.aCharacter;
  try {
    const tree = parser.parse(grammar.mask?.(text) ?? text, null, {
      progressCallback: () => performance.now() > deadline,
    });
    if (tree !== null) {
      const result = use(tree.rootNode);
      tree.delete();
      return result;
    }
    parser.reset();
  } catch {
    // A crash leaves the shared memory in any state.
    current = undefined;
  }
  return undefined;
};
