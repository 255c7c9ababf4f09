/** Stages know an outside backend by its name. Its command line lies in one private file, which goes with the run's work. */
import { writeFile } from "node:fs/promises";
import { Effect, Schema, type Scope } from "effect";
import { runPath } from "../../analysis/layout.js";
import type { Backend } from "../../backends/backend.js";
import { openCommandBackend } from "../../backends/command/backend.js";
import { isBuiltIn, openBackend } from "../../backends/registry.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import { ProbedCommand } from "../../schemas/evaluation/protocol.js";
import { onDisk, readJson } from "../../text/files.js";

const commandsPath = (run: Run): string => runPath(run, "work", "backends.json");

export const saveCommands = (run: Run, commands: ReadonlyArray<ProbedCommand>): Effect.Effect<void, Error> =>
  onDisk(() => writeFile(commandsPath(run), JSON.stringify(commands), { mode: 0o600, flush: true }));

export const commandOf = (run: Run, name: string): Effect.Effect<ProbedCommand, Error> =>
  Effect.flatMap(readJson(commandsPath(run), Schema.Array(ProbedCommand)), (commands) => {
    const found = commands.find((command) => command.name === name);
    return found ? Effect.succeed(found) : Effect.fail(new Error(`run ${run.id} has no backend ${name}`));
  });

/** A built-in backend, or one of the run's outside ones. */
export const openBackendOf = (run: Run, name: string, folder: string): Effect.Effect<Backend, Error, Scope.Scope> =>
  isBuiltIn(name)
    ? openBackend(name, folder)
    : Effect.flatMap(commandOf(run, name), (command) => openCommandBackend(command, folder));
