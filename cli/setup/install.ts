/**
 * Adds recallgate's MCP server and hook to an agent's configuration, and takes them out again. Every file is read and
 * edited before any is saved, so a file at fault leaves all of them as they were.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Effect, Predicate, Schema } from "effect";
import envPaths from "env-paths";
import { InputError } from "../../schemas/input-error.js";
import { type FileError, readJson, remove, writeJson } from "../../text/files.js";
import { type AgentConfig, hookCommand, hooksIn, listAt, newHook, serverEntry } from "./agents.js";
import type { ConfigFile } from "./config-file.js";
import type { KeyPath } from "./syntax.js";

export interface SetupChange {
  readonly part: "server" | "hook";
  readonly path: string;
  readonly action: "add" | "update" | "remove" | "none";
  /** What recallgate runs as, once the change is made. */
  readonly entry?: unknown;
}

/**
 * By file, the objects and lists that `setup` had to make, as dotted keys; "" is the file itself. Undoing removes those
 * that are empty again, and leaves the user's own empty ones.
 */
const Created = Schema.Record({ key: Schema.String, value: Schema.Array(Schema.String) });
type Created = Map<string, ReadonlyArray<string>>;

const createdFile = (): string => join(envPaths("recallgate", { suffix: "" }).data, "setup.json");

/** The innermost first, down to the file's own empty path. */
const parentsOf = (path: KeyPath): ReadonlyArray<KeyPath> => path.map((_, depth) => path.slice(0, depth)).reverse();

const add = (file: ConfigFile, path: KeyPath, value: unknown, created: Created): void => {
  const missing = parentsOf(path).filter((parent) => !file.exists || file.at(parent) === undefined);
  created.set(file.path, [...new Set([...(created.get(file.path) ?? []), ...missing.map((keys) => keys.join("."))])]);
  file.set(path, value);
};

const install = (agent: AgentConfig, store: string | undefined, created: Created): ReadonlyArray<SetupChange> => {
  const { serverFile, serverPath, hookFile } = agent;
  const [serverBefore, entry] = [serverFile.at(serverPath), serverEntry(agent, store)];
  if (serverBefore === undefined) add(serverFile, serverPath, entry, created);
  else for (const [key, value] of Object.entries(entry)) serverFile.set([...serverPath, key], value);

  const [hook] = hooksIn(hookFile);
  const commandBefore = hook && hookFile.at([...hook.path, "command"]);
  const command = hook?.isHandWritten ? String(commandBefore) : hookCommand(hook, store);
  if (hook === undefined) add(hookFile, ...newHook(hookFile, command), created);
  else hookFile.set([...hook.path, "command"], command);

  const action = (before: unknown, after: unknown): SetupChange["action"] =>
    before === undefined ? "add" : isDeepStrictEqual(before, after) ? "none" : "update";
  return [
    { part: "server", path: serverFile.path, action: action(serverBefore, serverFile.at(serverPath)), entry },
    { part: "hook", path: hookFile.path, action: action(commandBefore, command), entry: command },
  ];
};

const takeOut = (file: ConfigFile, path: KeyPath, created: Created): void => {
  file.remove(path);
  for (const parent of parentsOf(path).slice(0, -1)) {
    const left = file.at(parent);
    const isEmpty = Predicate.isObject(left) && Object.keys(left).length === 0;
    if (isEmpty && created.get(file.path)?.includes(parent.join("."))) file.remove(parent);
  }
};

const uninstall = ({ serverFile, serverPath, hookFile }: AgentConfig, created: Created): ReadonlyArray<SetupChange> => {
  const [hasServer, hooks] = [serverFile.at(serverPath) !== undefined, hooksIn(hookFile)];
  for (const { path } of hooks.toReversed()) {
    const isAlone = listAt(hookFile.at(path.slice(0, -1))).length === 1;
    takeOut(hookFile, isAlone ? path.slice(0, -2) : path, created);
  }
  if (hasServer) takeOut(serverFile, serverPath, created);
  return [
    { part: "server", path: serverFile.path, action: hasServer ? "remove" : "none" },
    { part: "hook", path: hookFile.path, action: hooks.length > 0 ? "remove" : "none" },
  ];
};

interface SetupOptions {
  /** Undefined: the entries name no store, unless they did before. */
  readonly store: string | undefined;
  readonly undo: boolean;
  readonly dryRun: boolean;
}

export const setUp = (
  agent: AgentConfig,
  { store, undo, dryRun }: SetupOptions,
): Effect.Effect<ReadonlyArray<SetupChange>, InputError | FileError> =>
  Effect.gen(function* () {
    const record = createdFile();
    const created: Created = new Map(existsSync(record) ? Object.entries(yield* readJson(record, Created)) : []);
    const changes = yield* Effect.try({
      try: () => (undo ? uninstall(agent, created) : install(agent, store, created)),
      catch: (cause) => (cause instanceof InputError ? cause : new InputError({ reason: String(cause) })),
    });
    const changed = [...new Set([agent.serverFile, agent.hookFile])].filter((file) => file.isChanged);
    yield* Effect.forEach(changed, (file) => file.checkWritable);
    if (dryRun) return changes;

    for (const file of changed) {
      yield* file.isBlank && created.get(file.path)?.includes("") ? file.delete : file.save;
      if (undo) created.delete(file.path);
    }
    const kept = [...created].filter(([, keys]) => keys.length > 0);
    yield* kept.length > 0 ? writeJson(record, Created, Object.fromEntries(kept)) : remove(record);
    return changes;
  });
