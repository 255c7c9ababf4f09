/** Where each agent keeps its MCP servers and its hooks, and how recallgate's entries there are found and written. */
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { Effect, Predicate } from "effect";
import parseShell from "shell-quote/parse.js";
import quote from "shell-quote/quote.js";
import type { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { type ConfigFile, readConfig } from "./config-file.js";
import { type KeyPath, valueAt } from "./syntax.js";

export const AGENT_NAMES = ["claude", "codex"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export interface AgentConfig {
  readonly serverFile: ConfigFile;
  readonly serverPath: KeyPath;
  readonly hookFile: ConfigFile;
  /** What the server's entry needs besides its command. */
  readonly serverKeys: Readonly<Record<string, unknown>>;
  /** The setting that keeps every hook from running, if the user has made it. */
  readonly hooksOffBy: string | undefined;
  /** What the user has to do before the agent uses a new entry. */
  readonly nextStep: string;
}

const NAME = "recallgate";
const HOOKS: KeyPath = ["hooks", "UserPromptSubmit"];

export const listAt = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : []);

/** Every variable that moves the store, the caches or the transcripts. Codex gives a server none unless it is named. */
export const PASSED_VARIABLES: ReadonlyArray<string> = [
  "RECALLGATE_STORE",
  "RECALLGATE_CACHE",
  "RECALLGATE_MODELS",
  "RECALLGATE_IDLE_SECONDS",
  "XDG_DATA_HOME",
  "XDG_CACHE_HOME",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "CLAUDE_CONFIG_DIR",
  "CODEX_HOME",
  "PI_CODING_AGENT_DIR",
  "GEMINI_CLI_HOME",
  "COPILOT_HOME",
];

export const homeOf = (agent: AgentName): string =>
  (agent === "claude" ? process.env.CLAUDE_CONFIG_DIR : process.env.CODEX_HOME) || join(homedir(), `.${agent}`);

const claude: Effect.Effect<AgentConfig, InputError> = Effect.gen(function* () {
  const serverFile = yield* readConfig(join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"));
  const hookFile = yield* readConfig(join(homeOf("claude"), "settings.json"));
  return {
    serverFile,
    serverPath: ["mcpServers", NAME],
    hookFile,
    serverKeys: { type: "stdio" },
    hooksOffBy: hookFile.at(["disableAllHooks"]) === true ? `disableAllHooks in ${hookFile.path}` : undefined,
    nextStep: "Start Claude Code again.",
  };
});

const codex: Effect.Effect<AgentConfig, InputError> = Effect.gen(function* () {
  const config = yield* readConfig(join(homeOf("codex"), "config.toml"));
  const apart = yield* readConfig(join(homeOf("codex"), "hooks.json"));
  const serverPath = ["mcp_servers", NAME];
  const passed = listAt(config.at([...serverPath, "env_vars"]));
  // Codex warns when both files have hooks, so the hook joins those that the user has.
  const hasInline = Object.values(Object(config.at(["hooks"]))).some(Array.isArray);
  const switchedOff = ["hooks", "codex_hooks"].find((feature) => config.at(["features", feature]) === false);
  return {
    serverFile: config,
    serverPath,
    hookFile: hasInline && hooksIn(apart).length === 0 ? config : apart,
    serverKeys: { env_vars: [...new Set([...passed, ...PASSED_VARIABLES])] },
    hooksOffBy: switchedOff && `features.${switchedOff} in ${config.path}`,
    nextStep: "Start Codex again, and trust the hook under /hooks: until then Codex skips it.",
  };
});

export const readAgent = (agent: AgentName): Effect.Effect<AgentConfig, InputError> => ({ claude, codex })[agent];

/** An agent that a desktop starts has another `PATH`, and the native modules were built for this Node. */
const launcher = (): readonly [string, string] => [process.execPath, packagePath("dist", "cli.js")];

/** What follows `command` among the words, with `store` in place of the store that they name. */
const flagsAfter = (command: string, words: ReadonlyArray<unknown>, store: string | undefined): Array<string> => {
  const flags = words.includes(command) ? words.slice(words.indexOf(command) + 1).map(String) : [];
  if (store === undefined) return flags;
  return ["--store", store, ...flags.filter((flag, at) => !/^--store(=|$)/.test(flag) && flags[at - 1] !== "--store")];
};

/** The server's entry. The flags and keys that the user added to an earlier one stay. */
export const serverEntry = (agent: AgentConfig, store: string | undefined): Readonly<Record<string, unknown>> => {
  const [command, script] = launcher();
  const before = listAt(agent.serverFile.at([...agent.serverPath, "args"]));
  return { command, args: [script, "mcp", ...flagsAfter("mcp", before, store)], ...agent.serverKeys };
};

export interface InstalledHook {
  readonly path: KeyPath;
  /** Of its command line. */
  readonly words: ReadonlyArray<string>;
  /** The user wrote it, or added to it what only a shell understands. Its command is then left alone. */
  readonly isHandWritten: boolean;
}

const OWN_PROGRAM = new RegExp(`^${NAME}(@.*|\\.cmd)?$`);

/** recallgate's hooks, in order. The path of a checkout need not hold its name, so `setup` marks those that it writes. */
export const hooksIn = (file: ConfigFile): ReadonlyArray<InstalledHook> =>
  listAt(file.at(HOOKS)).flatMap((group, groupAt) =>
    listAt(valueAt(group, ["hooks"])).flatMap((hook, at) => {
      const parsed = parseShell(String(valueAt(hook, ["command"])), process.env);
      const words = parsed.filter(Predicate.isString);
      const isMarked = valueAt(hook, ["statusMessage"]) === NAME;
      if (!isMarked && !OWN_PROGRAM.test(basename(words[words.indexOf("hook") - 1] ?? ""))) return [];
      const isHandWritten = !isMarked || words.length < parsed.length || words.indexOf("hook") !== launcher().length;
      return [{ path: [...HOOKS, groupAt, "hooks", at], words, isHandWritten }];
    }),
  );

export const hookCommand = (before: InstalledHook | undefined, store: string | undefined): string =>
  quote([...launcher(), "hook", ...flagsAfter("hook", before?.words ?? [], store)]);

/** A new hook goes last, because Codex remembers by their position which hooks the user trusts. */
export const newHook = (file: ConfigFile, command: string): readonly [KeyPath, unknown] => [
  [...HOOKS, listAt(file.at(HOOKS)).length],
  { hooks: [{ type: "command", command, statusMessage: NAME }] },
];
