import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Effect, FastCheck } from "effect";
import { beforeEach, describe, expect, it } from "vitest";
import { toPromise } from "../../../api/promises.js";
import { hooksIn, PASSED_VARIABLES, readAgent } from "../../../cli/setup/agents.js";
import { diagnose } from "../../../cli/setup/doctor.js";
import { setUp } from "../../../cli/setup/install.js";
import { json } from "../../../cli/setup/json.js";
import { cliPath, recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { claude, jsonLines } from "../../support/transcripts.js";

let folder: string;
beforeEach(() => {
  folder = tempFolder();
  Object.assign(process.env, { CLAUDE_CONFIG_DIR: join(folder, "claude"), CODEX_HOME: join(folder, "codex") });
});

const write = (name: string, text: string | Buffer) => {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
};
const read = (name: string) => readFileSync(join(folder, name), "utf8");
const agent = (name) => toPromise(readAgent(name));
const run = async (name, options = {}) => {
  const given = { store: undefined, undo: false, dryRun: false, ...options };
  return (await toPromise(Effect.flatMap(readAgent(name), (read) => setUp(read, given)))).map(({ action }) => action);
};
const isSubsequence = (part: string, whole: string) =>
  [...whole].reduce((at, character) => (part.startsWith(character, at) ? at + character.length : at), 0) ===
  part.length;

const THEIRS = '{"hooks": [{"type": "command", "command": "other hook"}]}';

it.each([
  ["claude/.claude.json", '{\n  "numStartups": 12345678901234567890,\n  "10": 1.0,\n  "2": "\\u00e9🎉"\n}'],
  ["claude/.claude.json", '{"mcpServers":{"other":{"command":"x"}},"theme":"dark"}'],
  ["claude/.claude.json", '{\n  "mcpServers": {},\n  "projects": {}\n}\n'],
  ["claude/settings.json", '\ufeff{\r\n\t// mine\r\n\t"model": "opus" // for now\r\n}\r\n'],
  [
    "claude/settings.json",
    `{\n    "hooks": {\n        "UserPromptSubmit": [\n            ${THEIRS},\n        ],\n    },\n}\n`,
  ],
  ["claude/settings.json", '{ "hooks": { "Stop": [] } }'],
  ["claude/settings.json", "{}\n"],
  ["codex/hooks.json", `{"hooks": {"UserPromptSubmit": [${THEIRS}]}}`],
  ["codex/config.toml", '# mine\nmodel = "o3"  # for now\n\n[mcp_servers.other]\ncommand = "x"\n# the end\n'],
  ["codex/config.toml", '\ufeffmodel = "o3"\r\nnote = """\r\n[mcp_servers.recallgate]\r\n"""'],
  ["codex/config.toml", '[mcp_servers]\nother = { command = "x" }\n\n\n'],
  ["codex/config.toml", 'mcp_servers = { other = { command = "x" } }\n'],
  ["codex/config.toml", 'mcp_servers.other.command = "x"\n'],
  ["codex/config.toml", '[[hooks.UserPromptSubmit]]\n[[hooks.UserPromptSubmit.hooks]]\ncommand = "x"\n'],
  ["codex/config.toml", "[hooks]\nUserPromptSubmit = [\n  { hooks = [] }, # none\n]\n"],
  ["codex/config.toml", "hooks = { Stop = [] }\n"],
  ["codex/config.toml", ""],
])("only adds to %s, once, and undoes it to the byte: %j", async (name, text) => {
  const which = dirname(name);
  write(name, text);
  expect(await run(which, { dryRun: true })).toEqual(["add", "add"]);
  expect(read(name)).toBe(text);

  expect(await run(which)).toEqual(["add", "add"]);
  const { serverFile, serverPath, hookFile } = await agent(which);
  expect(serverFile.at(serverPath)).toMatchObject({ command: process.execPath, args: [cliPath, "mcp"] });
  expect(hooksIn(hookFile).map(({ words }) => words)).toEqual([[process.execPath, cliPath, "hook"]]);
  expect(isSubsequence(text, read(name)), read(name)).toBe(true);
  expect(/(?<!\r)\n/.test(read(name)) && text.includes("\r\n")).toBe(false);
  expect(await run(which)).toEqual(["none", "none"]);

  expect(await run(which, { undo: true })).toEqual(["remove", "remove"]);
  expect(read(name)).toBe(text);
  expect([...new Set([serverFile.path, hookFile.path])].filter(existsSync)).toEqual([join(folder, name)]);
});

it("sets and removes any member of any JSON object, whatever the layout", () => {
  const objects = FastCheck.dictionary(FastCheck.stringMatching(/^[a-c]{1,2}$/), FastCheck.jsonValue({ maxDepth: 2 }));
  const property = FastCheck.property(objects, FastCheck.constantFrom("", "\t", "  "), (object, indent) => {
    const text = JSON.stringify(object, null, indent);
    const added = json.set(text, ["new", 0], { x: 1 });
    expect(JSON.parse(added)).toEqual({ ...JSON.parse(text), new: [{ x: 1 }] });
    expect(json.remove(added, ["new"])).toBe(text);
    for (const key of Object.keys(object))
      expect(JSON.parse(json.remove(text, [key]))).toEqual({ ...JSON.parse(text), [key]: undefined });
  });
  FastCheck.assert(property, { seed: 1, numRuns: 100 });
});

it.each([
  '[mcp_servers.recallgate]\ncommand = "recallgate"\nargs = ["mcp", "--no-redact"]\n[x]\n[mcp_servers.recallgate.env]\nA = "b"\n',
  '[x]\n[mcp_servers]\n"recallgate".command = "recallgate"\nrecallgate.args = ["mcp", "--no-redact"]\nrecallgate.env.A = "b"\n',
  '[x]\n[mcp_servers]\nrecallgate = { command = "recallgate", args = ["mcp", "--no-redact"], env = { A = "b" } }\n',
])("keeps the flags and keys of a server that the user wrote, and passes on the variables: %j", async (text) => {
  write("codex/config.toml", text);
  expect(await run("codex", { store: "/it's here" })).toEqual(["update", "add"]);
  const { serverFile, serverPath, hookFile } = await agent("codex");
  expect(serverFile.at(serverPath)).toEqual({
    command: process.execPath,
    args: [cliPath, "mcp", "--store", "/it's here", "--no-redact"],
    env: { A: "b" },
    env_vars: expect.arrayContaining(["RECALLGATE_STORE", "XDG_DATA_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"]),
  });
  expect(hooksIn(hookFile)[0].words.slice(2)).toEqual(["hook", "--store", "/it's here"]);
  await run("codex", { undo: true });
  expect(read("codex/config.toml")).toMatch(/^\s*\[x\]\n(\[mcp_servers\]\n)?$/);
});

it("passes on every variable that locates a store or a transcript", () => {
  const source = ["api/settings.ts", "api/compiler.ts", "archive/transcripts/folders.ts"].map((path) =>
    readFileSync(path),
  );
  const named = source.join().match(/(?<=\benv\.)[A-Z_]+/g);
  expect(named.filter((variable) => !PASSED_VARIABLES.includes(variable))).toEqual([]);
});

it("adds no second hook beside one that the user wrote, and takes out no other", async () => {
  const hooks = [{ command: "A=1 npx recallgate hook --tool-days 3 2>>log" }, { command: "other hook" }];
  write("claude/settings.json", JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks }] } }));
  expect(await run("claude")).toEqual(["add", "none"]);
  await run("claude", { undo: true });
  expect(JSON.parse(read("claude/settings.json")).hooks.UserPromptSubmit).toEqual([{ hooks: hooks.slice(1) }]);
});

it.skipIf(process.platform === "win32")("keeps a link and the file's permissions", async () => {
  write("dotfiles/settings.json", "{}");
  write("claude/.claude.json", "{}");
  chmodSync(join(folder, "dotfiles/settings.json"), 0o640);
  symlinkSync(join(folder, "dotfiles/settings.json"), join(folder, "claude/settings.json"));
  await run("claude");
  expect(lstatSync(join(folder, "claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(statSync(join(folder, "dotfiles/settings.json")).mode & 0o777).toBe(0o640);
  expect(read("dotfiles/settings.json")).toContain("UserPromptSubmit");
});

it.each([
  ["claude/settings.json", '{\n"token": "sk-1" "a": 1}', /line 2: is not valid JSON; mend/],
  ["claude/settings.json", "[]", /must hold one JSON object/],
  ["claude/settings.json", '{"hooks": {"UserPromptSubmit": {}}}', /"hooks.UserPromptSubmit": must be a list/],
  ["claude/settings.json", Buffer.from("\ufeff{}", "utf16le"), /save the file as UTF-8/],
  ["codex/config.toml", "a = 1\na = 2\n", /line 2: is not valid TOML/],
])("writes nothing if %s is %j", async (name, text, message) => {
  write(name, text);
  await expect(run(dirname(name))).rejects.toMatchObject({
    _tag: "InputError",
    message: expect.stringMatching(message),
  });
  expect(["claude/.claude.json", "codex/hooks.json"].filter((other) => existsSync(join(folder, other)))).toEqual([]);
});

describe("doctor", () => {
  const findings = async (store = process.env.RECALLGATE_STORE) =>
    Object.fromEntries(
      (await toPromise(diagnose(store))).map(({ name, status, detail, remedy }) => [
        name,
        `${status}: ${detail}; ${remedy}`,
      ]),
    );

  it("says what is missing and what to do, and makes no store", async () => {
    write("claude/projects/shop/s1.jsonl", jsonLines(claude("user", "Hello")));
    write("codex/config.toml", '[features]\nhooks = false\n[mcp_servers.recallgate]\ncommand = "node"\nargs = ["mcp"]');
    expect(await findings()).toMatchObject({
      "rocksdb-native": expect.stringMatching(/^ok/),
      store: expect.stringMatching(/^warning.*recallgate import/),
      transcripts: expect.stringMatching(/1 with new lines; recallgate import/),
      "claude hook": expect.stringMatching(/^warning.*recallgate setup claude/),
      "codex server": expect.stringMatching(/not given RECALLGATE_STORE.*CODEX_HOME/),
    });
    expect(existsSync(process.env.RECALLGATE_STORE)).toBe(false);

    await run("claude");
    await run("codex", { store: "/elsewhere" });
    expect(await findings()).toMatchObject({
      "claude server": "ok: installed; null",
      "claude hook": "ok: installed; null",
      "codex server": expect.stringContaining("another store, /elsewhere"),
      "codex hook": expect.stringContaining("remove features.hooks"),
    });
  });

  it("exits 1 for a command that is gone, which setup mends", async () => {
    await run("claude");
    write("claude/settings.json", read("claude/settings.json").replace(process.execPath, "/gone/node"));
    const { code, json } = await recallgate(["doctor", "--json"]);
    expect([code, json().checks.filter(({ status }) => status === "failed")]).toMatchObject([
      1,
      [{ name: "claude hook", detail: "it runs /gone/node, which is gone" }],
    ]);
    expect((await recallgate(["setup", "claude"])).stdout).toContain("Updated the hook");
    expect((await findings())["claude hook"]).toMatch(/^ok/);
  });
});
