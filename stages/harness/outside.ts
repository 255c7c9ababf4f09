/**
 * Outside backends as stages see them. A stage knows one by name only: its command line may hold a secret, so it lies
 * in one private file, which is removed with the run's work folder.
 */

import { writeFile } from "node:fs/promises";
import { Effect, Record, Schema, type Scope } from "effect";
import { runPath } from "../../analysis/layout.js";
import type { Backend, BackendError } from "../../backends/backend.js";
import { openCommandBackend } from "../../backends/command/backend.js";
import { isBuiltIn, openBackend } from "../../backends/registry.js";
import { RecordedResult } from "../../schemas/evaluation/artifact.js";
import type { Run } from "../../schemas/evaluation/plan.js";
import { ProbedCommand } from "../../schemas/evaluation/protocol.js";
import type { InputError } from "../../schemas/input-error.js";
import { type FileError, onDisk, readJson } from "../../text/files.js";
import { type Check, type CheckStage, type Checks, runChecks } from "./cases.js";
import { defineStage, type Stage, SuiteError } from "./stage.js";

const commandsPath = (run: Run): string => runPath(run, "work", "backends.json");

export const saveCommands = (run: Run, commands: ReadonlyArray<ProbedCommand>): Effect.Effect<void, FileError> =>
  onDisk(() => writeFile(commandsPath(run), JSON.stringify(commands), { mode: 0o600, flush: true }));

export const commandOf = (run: Run, name: string): Effect.Effect<ProbedCommand, InputError | SuiteError> =>
  Effect.flatMap(readJson(commandsPath(run), Schema.Array(ProbedCommand)), (commands) => {
    const found = commands.find((command) => command.name === name);
    return found ? Effect.succeed(found) : new SuiteError({ message: `run ${run.id} has no backend ${name}` });
  });

/** A built-in backend, or one of the run's outside ones. */
export const openBackendOf = (
  run: Run,
  name: string,
  folder: string,
): Effect.Effect<Backend, InputError | SuiteError | BackendError, Scope.Scope> =>
  isBuiltIn(name)
    ? openBackend(name, folder)
    : Effect.flatMap(commandOf(run, name), (command) => openCommandBackend(command, folder));

export const checkWithout = (fact: string, check: Check): Check => ({
  ...check,
  expected: Record.remove(check.expected, fact),
  observe: Effect.map(check.observe, Record.remove(fact)),
});

/** Leaves out what cannot be observed of an outside backend, so that the gates on it are not measured. */
export const withoutFact = (fact: string, checks: Checks): Checks => ({
  ...checks,
  suites: Record.map(checks.suites, (rules) => rules.filter((rule) => rule.fact !== fact)),
  cases: (context, wanted) =>
    Effect.map(checks.cases(context, wanted), (all) => all.map((check) => checkWithout(fact, check))),
});

export const OutsideRequest = Schema.Struct({
  backend: Schema.String,
  operation: Schema.Literal("hint", "compile"),
  suites: Schema.Array(Schema.String),
});
export type OutsideRequest = typeof OutsideRequest.Type;

/** Runs on an outside backend the checks among `all` that need the request's operation. */
export const outsideStage = (
  all: ReadonlyArray<CheckStage>,
): Stage<OutsideRequest, OutsideRequest, ReadonlyArray<RecordedResult>, ReadonlyArray<typeof RecordedResult.Encoded>> =>
  defineStage({
    name: "outside-checks",
    input: OutsideRequest,
    result: Schema.Array(RecordedResult),
    subject: ({ backend, operation }) => ({ suite: operation, backend }),
    run: ({ backend, operation, suites }, context) =>
      Effect.gen(function* () {
        const outside = all.find((checks) => checks.outside?.operation === operation)?.outside;
        const command = yield* commandOf(context.run, backend);
        return outside ? yield* runChecks(yield* Effect.promise(() => outside.checks(command)), suites, context) : [];
      }),
  });
