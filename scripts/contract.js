// Lists what a built checkout offers to its users, as JSON: node scripts/contract.js CHECKOUT FILE
// A release keeps its list under fixtures/contract/, and test/contract.test.ts fails if an entry of a kept list goes.
// Everything is observed from outside: in help texts, in output, over MCP and through the package's exports.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Database from "better-sqlite3";
import { Effect } from "effect";
import ts from "typescript";

if (process.argv.length !== 4) throw new Error("usage: node scripts/contract.js CHECKOUT FILE");
const [root, target] = process.argv.slice(2).map((path) => resolve(path));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const urlOf = (path) => pathToFileURL(join(root, path)).href;

/** The entries under each heading, such as the flags of one command. */
const contract = {};
const note = (heading, entries) => {
  contract[heading] = [...new Set([...(contract[heading] ?? []), ...entries])].sort();
};

/** The path of every field in a JSON value, such as `hits[].locator`. */
const fieldsOf = (value, path = "") => {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const field = path === "" ? key : `${path}.${key}`;
    return [field, ...fieldsOf(inner, field)];
  });
};

let invocations = 0;

/**
 * Runs an executable in this process, and gives its stdout. A process for each of some eighty command lines would
 * spend most of a minute loading the same code. The command has ended when it leaves nothing to wait for.
 */
const invoke = async (executable, args) => {
  const { argv, exit, stdout } = process;
  const { write } = stdout;
  let printed = "";
  stdout.write = (chunk, ...rest) => {
    printed += chunk;
    rest.find((one) => typeof one === "function")?.();
    return true;
  };
  process.exit = () => {};
  process.argv = [argv[0], join(root, manifest.bin[executable]), ...args];
  const ended = new Promise((done) => process.once("beforeExit", () => setImmediate(done)));
  await import(`${urlOf(manifest.bin[executable])}?${invocations++}`);
  await ended;
  Object.assign(process, { argv, exit, exitCode: 0 });
  stdout.write = write;
  return printed;
};

/** Notes a command's subcommands, flags and choices, from the rows of its help. */
const noteHelp = async (executable, words = []) => {
  const help = await invoke(executable, [...words, "--help"]);
  const rows = Array.from(help.matchAll(/^ {2}(\S+(?: \S+)*?)(?: {2,}(.*))?$/gm), ([, ...columns]) => columns);
  const heading = [executable, ...words].join(" ");
  if (help === "") throw new Error(`${heading} --help printed nothing`);
  const subcommands = rows.map(([label]) => label).filter((label) => /^[a-z][a-z-]*$/.test(label));
  note(heading, subcommands);
  for (const [label, description = ""] of rows.filter(([label]) => /^(-|[a-z]+\|)/.test(label))) {
    const flags = label.match(/(?<=^| )--?[a-z][a-z-]*/g) ?? [];
    // Choices stand in the label as a|b|c or, if they are long, end the description as ": a, b, c".
    const [list] = label.match(/[\w-]+(\|[\w-]+)+/) ?? description.match(/(?<=: )[\w-]+(, [\w-]+)+$/) ?? [];
    const choices = (list?.split(/\||, /) ?? []).map((choice) => [...flags.slice(-1), choice].join(" "));
    const repeats = label.endsWith("...") ? flags.slice(-1).map((flag) => `${flag} repeats`) : [];
    note(heading, [...flags, ...choices, ...repeats]);
  }
  for (const word of subcommands) await noteHelp(executable, [...words, word]);
};

/** Notes the fields that a command prints, and gives the value. The words of `command` name the heading. */
const json = async (command, ...args) => {
  const [first, ...rest] = command.split(" ");
  const [executable, words] = first in manifest.bin ? [first, rest] : ["recallgate", [first, ...rest]];
  const printed = await invoke(executable, [...words, ...args, "--json"]);
  if (printed === "") throw new Error(`${command} ${args.join(" ")} printed nothing`);
  const value = JSON.parse(printed);
  note(`JSON of ${command}`, fieldsOf(value));
  return value;
};

const writeLines = (path, values) => writeFileSync(path, values.map((value) => `${JSON.stringify(value)}\n`).join(""));

const TASK = "The cart total ignores the discount";
const ANSWER = "The request timeout of the gateway is 45 seconds, set in src/gateway/limits.ts.";
const QUESTION = "What request timeout did we give the gateway?";

const makeRepository = () => {
  const git = (...args) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.invalid", ...args]);
  git("init", "--quiet");
  for (const total of ["cart.sum", "cart.sum - cart.discount"]) {
    writeFileSync("cart.js", `export function total(cart) {\n  return ${total};\n}\n`);
    git("add", "cart.js");
    git("commit", "--quiet", "--message", TASK);
  }
};

const useArchive = async () => {
  const common = { project: "shop", kind: "message", createdAt: Date.now() - 86_400_000 };
  writeLines("../documents.jsonl", [
    { ...common, id: "asked", session: "old", role: "user", text: "How long may calls take?" },
    { ...common, id: "answered", session: "old", role: "assistant", author: "agent", metadata: {}, text: ANSWER },
    { id: "incomplete" },
  ]);
  const project = ["--project", "shop"];
  await json("import", "../documents.jsonl");
  const { hits } = await json("search", QUESTION, "--explain", ...project);
  await json("search", "--relation", "latest-question", "--session", "old", ...project);
  await json("recall", hits[0].locator);
  await json("hint", QUESTION, "--session", "new", "--threshold", "0", ...project);
  await json("status");
  await json("export", ...project);
  await json("mine history", "--output", "../mined.jsonl", ...project);
  await json("retention", "--keep", "900d", "--kind", "message", ...project);
  await json("alias", "old-shop", "shop");
  await json("forget", "--document", "asked", ...project);
  await json("compact");
  await json("reindex");
  const event = JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: "hooked",
    cwd: ".",
    prompt: QUESTION,
  });
  const hook = [join(root, manifest.bin.recallgate), "hook", "--threshold", "0", "--deadline-ms", "60000", ...project];
  note("JSON of hook", fieldsOf(JSON.parse(execFileSync(process.execPath, hook, { input: event }))));
};

const useCompiler = async () => {
  const { id } = await json("memory add", "The cart total is in cents", "--evidence", "cart.js#total");
  await json("memory contradict", id, "It is in euros");
  await json("memory list");
  await json("compile", TASK, "--explain");
  await json("symbols", "HEAD~1");
  await json("mine repo", "--output", "../tasks.jsonl");
};

const useMcp = async () => {
  const client = new Client({ name: "contract", version: "1" });
  const args = [join(root, manifest.bin.recallgate), "mcp", "--no-import", "--project", "shop"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env }));
  for (const { name, inputSchema } of (await client.listTools()).tools) {
    note("MCP tools", [name]);
    for (const [argument, schema] of Object.entries(inputSchema.properties ?? {})) {
      const optional = inputSchema.required?.includes(argument) ? [] : [`${argument} is optional`];
      const choices = (schema.enum ?? []).map((choice) => `${argument} ${choice}`);
      note(`arguments of MCP ${name}`, [argument, ...optional, ...choices]);
    }
  }
  const call = async (name, given) => {
    // A tool that has gone shows as missing entries, which say more than a failed call would.
    if (!contract["MCP tools"].includes(name)) return {};
    const { structuredContent, content } = await client.callTool({ name, arguments: given });
    if (structuredContent === undefined) throw new Error(`the MCP tool ${name} failed: ${JSON.stringify(content)}`);
    note(`result of MCP ${name}`, fieldsOf(structuredContent));
    return structuredContent;
  };
  const [{ locator }] = (await call("search", { query: QUESTION })).hits;
  await call("recall", { locator });
  await call("remember", { text: "Deploys are on Tuesdays." });
  await call("supersede", { locator, text: "The timeout is 60 seconds." });
  await call("status", {});
  await call("compile", { task: TASK, repo: resolve() });
  const { id } = await call("memory_add", { text: "Totals are rounded", repo: resolve() });
  await call("memory_contradict", { id, reason: "They are not", repo: resolve() });
  await call("memory_list", { repo: resolve() });
  await client.close();
};

const useLibrary = async () => {
  for (const [entry, { types, default: code }] of Object.entries(manifest.exports).filter(([, to]) => to.types)) {
    note(`values of ${entry}`, Object.keys(await import(urlOf(code))));
    // The declarations are emitted from this source file, and need not have been built.
    const source = join(root, types.replace("dist/types/", "").replace(/\.d\.ts$/, ".ts"));
    const program = ts.createProgram([source], { noResolve: true, noLib: true, types: [] });
    const checker = program.getTypeChecker();
    const declared = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(source)));
    note(
      `declarations of ${entry}`,
      declared.map(({ name }) => name),
    );
  }
  const library = await import(urlOf(manifest.exports["."].default));
  note("fields of LIMITS", Object.keys(library.LIMITS));
  for (const name of ["connect", "createCompiler"]) {
    const client = await library[name]();
    note(`methods of ${name}()`, Object.keys(client));
    await client.close();
  }
  for (const [name, ...args] of [["connectArchive"], ["openArchive", resolve("../own-store")], ["openCompiler"]])
    note(`methods of ${name}()`, Object.keys(await Effect.runPromise(Effect.scoped(library[name](...args)))));
};

/** `bench`, `release` and `local-evidence` take too long, so their JSON is left to their own tests. */
const usePipelines = async () => {
  const gate = ["--only", "adversarial.expired"];
  await json("run", "quick", ...gate, "--allow-partial");
  await json("eval", "--dataset", join(root, "fixtures/runs/format-1/tiny.jsonl"));
  await json("compare", "latest:sqlite", "latest:archive");
  const exported = await json("trec", "latest", "--output", "trec");
  const { qrels, run } = Object.values(exported)
    .flat()
    .find((one) => one.qrels);
  await json("score", qrels, run, "--per-query");
  const saved = await json("sql", "--list");
  note(
    "saved queries",
    Object.values(saved)
      .flat()
      .map(({ name }) => name),
  );
  const columns = "SELECT table_name AS view, column_name AS name FROM information_schema.columns";
  for (const { view, name } of JSON.parse(await invoke("recallgate", ["sql", columns, "--json"])))
    note(`columns of ${view}`, [name]);
  await json("prune", "--keep", "0", "--last-passing", "--dry-run");
  await json("selftest", ...gate);
  await json("corpus", "--scale", "10k", "--output", "corpus.jsonl");
  await json("held-out new", "--suite", "structural-history", "--seed", "7");
  await json("held-out inspect", "structural-history/seed-7");
  await json("held-out list");
  const backend = `import { serveBackend } from "${urlOf(manifest.exports["./backend"].default)}";
    await serveBackend(() => ({ put: () => {}, search: () => ({ hits: [] }) }));`;
  writeFileSync("backend.mjs", backend);
  await json("conform", "--backend", "cmd:node backend.mjs");
  await json("init");
};

const useMigration = async () => {
  const legacy = new Database("legacy.db");
  legacy.exec(readFileSync(new URL("../corpus-gen/legacy/old.sql", import.meta.url), "utf8"));
  legacy.exec("INSERT INTO documents VALUES ('a', 's', '/shop', 'manual', 1, 'A note', '{}')");
  legacy.close();
  const store = ["--store", resolve("../migrated")];
  await json("context-window-migrate start", "--offline", "--source", "legacy.db", ...store);
  await json("context-window-migrate verify", "--source", "legacy.db", "--artifact", "verified.json", ...store);
  await json("context-window-migrate status", ...store);
};

const home = realpathSync(mkdtempSync(join(tmpdir(), "rg-contract-")));
for (const name of Object.keys(process.env))
  if (/^(XDG|CLAUDE|CODEX|PI|GIT|RECALLGATE)_/.test(name)) delete process.env[name];
for (const name of ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]) process.env[name] = home;
process.env.RECALLGATE_STORE = join(home, "store");
mkdirSync(join(home, "shop"));
process.chdir(join(home, "shop"));
process.setMaxListeners(0);
try {
  note("executables", Object.keys(manifest.bin));
  note("npm scripts", Object.keys(manifest.scripts));
  note("entry points", Object.keys(manifest.exports));
  for (const executable of Object.keys(manifest.bin)) await noteHelp(executable);
  makeRepository();
  for (const use of [useArchive, useCompiler, useMcp, useLibrary, usePipelines, useMigration]) await use();
  await json("stop");
  writeFileSync(target, `${JSON.stringify(contract, null, 1)}\n`);
} finally {
  for (const store of ["store", "migrated"]) await invoke("recallgate", ["stop", "--store", join(home, store)]);
  process.chdir(root);
  rmSync(home, { recursive: true, force: true });
}
