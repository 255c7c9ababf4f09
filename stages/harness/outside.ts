/**
 * Outside backends as stages see them. A stage knows one by name only: its command line may hold a secret, so it lies
 * in one private file, which is removed with the run's work folder.
 */
import { writeFile } from "node:fs/promises";
import { Effect, Record, Schema, type Scope } from "effect";
import { runPath } from "../../analysis/layout.js";
import type { Backend } from "../../backends/backend.js";
import { openCommandBackend } from "../../backends/command/backend.js";
import { isBuiltIn, openBackend } from "../../backends/registry.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import { ProbedCommand } from "../../schemas/evaluation/protocol.js";
import { onDisk, readJson } from "../../text/files.js";
import type { Check, Checks } from "./cases.js";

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

export const checkWithout = (fact: string, check: Check): Check => ({
  ...check,
  expected: Record.remove(check.expected, fact),
  observe: Effect.map(check.observe, Record.remove(fact)),
});

export const withoutFact = (fact: string, checks: Checks): Checks => ({
  ...checks,
  suites: Record.map(checks.suites, (rules) => rules.filter((rule) => rule.fact !== fact)),
  cases: (context, wanted) =>
    Effect.map(checks.cases(context, wanted), (all) => all.map((check) => checkWithout(fact, check))),
});
