import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Effect } from "effect";
import { Redactor } from "../../archive/redaction.js";
import { makeCompiler } from "../../compiler/compiler.js";
import { commitFiles, type Files, makeRepository, writeFiles } from "../../corpus-gen/repositories.js";
import { tempFolder } from "./files.js";

export const run = Effect.runPromise;

export const gitIn = (root: string, ...args: string[]) =>
  execFileSync("git", ["-C", root, ...args], { encoding: "utf8", stdio: "pipe" }).trim();

export const repository = (files: Files, folder = join(tempFolder(), "shop")) => run(makeRepository(folder, files));
export const commit = (root: string, files: Files, message = "Change") => run(commitFiles(root, files, message));
export const write = (root: string, files: Files) => run(writeFiles(root, files));

/** With its memories in a map. The archive's part is tested through the commands. */
export const newCompiler = (cache = tempFolder(), version?: string) => {
  const memories = new Map();
  const store = {
    list: () => Effect.sync(() => [...memories.values()]),
    save: (_root, memory) => Effect.sync(() => memories.set(memory.id, memory).get(memory.id)),
    windows: () => Effect.succeed([]),
  };
  return makeCompiler(
    cache,
    store,
    Effect.succeed((text) => new Redactor().text(text)),
    version,
  );
};

export const SHOP = {
  "src/cart.ts": `import { round } from "./money.js";\n\n/** The sum of the prices, less the discount. */\nexport function total(prices: number[], discount: number): number {\n  return round(prices.reduce((a, b) => a + b, 0) - discount);\n}\n`,
  "src/money.ts": "export const round = (cents: number): number => Math.round(cents);\n",
  "src/mail.py": "def send(address):\n    return smtp.post(address)\n",
  "README.md": "A shop.\n",
};
