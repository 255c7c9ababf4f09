/** Checks an installation, and says what to do about each fault. It changes no configuration and makes no store. */
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Effect, Either } from "effect";
import { connectArchive } from "../../api/archive.js";
import { listFiles } from "../../api/import/files.js";
import { defaultStore } from "../../api/settings.js";
import { storeExists } from "../../archive/store/folder.js";
import { presentFolders, usualFolders } from "../../archive/transcripts/folders.js";
import { ImportNotes } from "../../archive/transcripts/ledger.js";
import { messageOf } from "../../schemas/message.js";
import { nativeFault } from "../../schemas/native-fault.js";
import { fileError } from "../../text/lines.js";
import { counted, mebibytes } from "../table.js";
import { AGENT_NAMES, type AgentName, homeOf, hooksIn, listAt, PASSED_VARIABLES, readAgent } from "./agents.js";

export interface Check {
  readonly name: string;
  /** `warning`: something is not in use yet. `failed`: something is broken. */
  readonly status: "ok" | "warning" | "failed";
  readonly detail: string;
  /** Null where there is nothing to do, or the detail says it. */
  readonly remedy: string | null;
}

type Finding = Omit<Check, "name">;

const ok = (detail: string): Finding => ({ status: "ok", detail, remedy: null });
const warning = (detail: string, remedy: string): Finding => ({ status: "warning", detail, remedy });
const failed = (detail: string, remedy: string | null = null): Finding => ({ status: "failed", detail, remedy });

/** What each is needed for, and the least that makes it load its binary. */
const NATIVE_MODULES: ReadonlyArray<readonly [name: string, use: string, load: () => Promise<unknown>]> = [
  ["rocksdb-native", "the archive", () => import("rocksdb-native")],
  ["lz4-napi", "the archive", () => import("lz4-napi")],
  ["better-sqlite3", "pipelines", async () => new (await import("better-sqlite3")).default(":memory:").close()],
  ["duckdb", "metrics and reports", () => import("@duckdb/node-api")],
];

const nativeChecks: Effect.Effect<ReadonlyArray<Check>> = Effect.forEach(NATIVE_MODULES, ([name, use, load]) =>
  Effect.match(Effect.tryPromise(load), {
    onSuccess: () => ({ name, ...ok(`loads, for ${use}`) }),
    onFailure: ({ error }) => ({ name, ...failed(nativeFault(error) ?? messageOf(error), "install recallgate again") }),
  }),
);

const storeFinding = (store: string): Effect.Effect<Finding> =>
  Effect.gen(function* () {
    if (!storeExists(store)) return warning(`there is none at ${store} yet`, "recallgate import");
    const archive = yield* connectArchive({ store });
    const [status, { problem }] = [yield* archive.status(), yield* archive.modelsStatus()];
    if (status.warning) return failed(status.warning, "free some space, or move the store");
    if (problem) return warning(`searches go without the models: ${problem}`, "recallgate models enable, or disable");
    return ok(`${store}: ${counted(status.documents, "document")}, ${mebibytes(status.diskBytes)}`);
  }).pipe(
    Effect.scoped,
    Effect.catchAll(({ message }) => Effect.succeed(failed(message))),
  );

const transcriptFindings = (store: string): ReadonlyArray<Finding> => {
  const notes = new ImportNotes(store);
  const findings = presentFolders().map((folder) => {
    const { files, unreadable } = listFiles([folder]);
    if (unreadable[0])
      return failed(fileError(unreadable[0].path, unreadable[0].cause).message, "let this user read it");
    const behind = files.filter((file) => !notes.isUnchanged(file)).length;
    const held = `${folder}: ${counted(files.length, "file")}`;
    return behind === 0
      ? ok(`${held}, all imported`)
      : warning(`${held}, ${behind} with new lines`, "recallgate import");
  });
  return findings.length > 0 ? findings : [warning(`none in ${usualFolders().join(", ")}`, "recallgate import PATH")];
};

const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .some((folder) => ["", ".cmd", ".exe"].some((ending) => existsSync(join(folder, program + ending))));

/** Whether the command line of a server or a hook would start, and use this store. */
const commandFinding = (words: ReadonlyArray<string>, verb: string, store: string, setup: string): Finding => {
  const [program = "", ...scripts] = words.slice(0, words.indexOf(verb)).filter((word) => !/^\w+=/.test(word));
  const gone = [program, ...scripts].find((word) => isAbsolute(word) && !existsSync(word));
  if (gone !== undefined) return failed(`it runs ${gone}, which is gone`, `${setup} --undo, and then ${setup}`);
  if (!/[/\\]/.test(program) && !isOnPath(program))
    return failed(`it runs "${program}", which is not on the PATH`, `${setup} --undo, and then ${setup}`);
  const { values } = parseArgs({ args: [...words], options: { store: { type: "string" } }, strict: false });
  const used = typeof values.store === "string" ? resolve(values.store) : defaultStore();
  return used === store ? ok("installed") : warning(`it uses another store, ${used}`, `${setup} --store ${store}`);
};

const agentChecks = (name: AgentName, store: string): Effect.Effect<ReadonlyArray<Check>> =>
  Effect.gen(function* () {
    const read = yield* Effect.either(readAgent(name));
    if (Either.isLeft(read)) return [{ name, ...failed(read.left.message) }];
    const { serverFile, serverPath, serverKeys, hookFile, hooksOffBy } = read.right;
    if (!existsSync(homeOf(name)) && !serverFile.exists) return [{ name, ...ok("not in use on this machine") }];
    const setup = `recallgate setup ${name}`;
    const entry = (key: string): unknown => serverFile.at([...serverPath, key]);

    const server = (): Finding => {
      if (entry("command") === undefined) return warning(`not in ${serverFile.path}`, setup);
      if (entry("enabled") === false) return warning("it is switched off", `remove "enabled" in ${serverFile.path}`);
      const finding = commandFinding([entry("command"), ...listAt(entry("args"))].map(String), "mcp", store, setup);
      const stripped = PASSED_VARIABLES.filter(
        (variable) =>
          "env_vars" in serverKeys && process.env[variable] && !listAt(entry("env_vars")).includes(variable),
      );
      return finding.status === "ok" && stripped.length > 0
        ? warning(`it is not given ${stripped.join(", ")}`, setup)
        : finding;
    };
    const hook = (): Finding => {
      const [first, second] = hooksIn(hookFile);
      if (first === undefined) return warning(`not in ${hookFile.path}`, setup);
      if (second) return warning(`it is in ${hookFile.path} more than once`, `${setup} --undo, and then ${setup}`);
      if (hooksOffBy) return warning("hooks are switched off", `remove ${hooksOffBy}`);
      return commandFinding(first.words, "hook", store, setup);
    };
    return [
      { name: `${name} server`, ...server() },
      { name: `${name} hook`, ...hook() },
    ];
  });

export const diagnose = (store: string): Effect.Effect<ReadonlyArray<Check>> =>
  Effect.gen(function* () {
    return [
      ...(yield* nativeChecks),
      { name: "store", ...(yield* storeFinding(store)) },
      ...transcriptFindings(store).map((finding) => ({ name: "transcripts", ...finding })),
      ...(yield* Effect.forEach(AGENT_NAMES, (name) => agentChecks(name, store))).flat(),
    ];
  });
