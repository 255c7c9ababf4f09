/**
 * The backends of a run: built-in ones, those that the configuration names, and `cmd:` lines. Each outside backend is
 * started once during planning to learn its operations, and then gets only work that it can do.
 */
import { scryptSync } from "node:crypto";
import { resolve } from "node:path";
import { Data, Effect, Either } from "effect";
import { workPath } from "../../analysis/layout.js";
import { probe } from "../../backends/command/backend.js";
import { COMMAND_PREFIX, nameOfCommand, scriptsOf } from "../../backends/command/command-line.js";
import { BUILT_IN_NAMES, isBuiltIn } from "../../backends/registry.js";
import type { Plan, Run } from "../../schemas/evaluation/plan.js";
import type { BackendCommand, Operation, OutsideBackend } from "../../schemas/evaluation/protocol.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import { saveCommands } from "../../stages/harness/outside.js";
import { type FileError, hashFile } from "../../text/files.js";
import type { Configuration } from "./config.js";

/** By what was typed, the name that a run's files use. Commands whose names would be equal are numbered. */
export const backendNames = (given: ReadonlyArray<string>): ReadonlyMap<string, string> => {
  const counts = new Map<string, number>();
  return new Map(
    [...new Set(given)].map((typed) => {
      if (!typed.startsWith(COMMAND_PREFIX)) return [typed, typed];
      const name = nameOfCommand(typed.slice(COMMAND_PREFIX.length));
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return [typed, count > 1 ? `${name} (${count})` : name];
    }),
  );
};

/** Undefined for a built-in backend. */
const commandFor = (
  { backends = {}, folder }: Configuration,
  typed: string,
  name: string,
): Either.Either<BackendCommand | undefined, InputError> => {
  if (isBuiltIn(typed)) return Either.right(undefined);
  if (typed.startsWith(COMMAND_PREFIX)) {
    const command = typed.slice(COMMAND_PREFIX.length).trim();
    return command === ""
      ? Either.left(new InputError({ reason: 'cmd: needs a command line, as in "cmd:python3 backend.py"' }))
      : Either.right({ name, command, cwd: process.cwd() });
  }
  const { command, ...limits } = (Object.hasOwn(backends, typed) && backends[typed]) || {};
  if (command !== undefined) return Either.right({ name, command, cwd: folder, ...limits });
  const shown = /\s/.test(typed) ? nameOfCommand(typed).slice(COMMAND_PREFIX.length) : typed;
  const remedy = /[\s/\\.]/.test(typed)
    ? `a command line is given as "${COMMAND_PREFIX}${shown}"`
    : suggestion(typed, [...new Set([...Object.keys(backends), ...BUILT_IN_NAMES])]);
  return Either.left(new InputError({ reason: `unknown backend "${shown}"; ${remedy}` }));
};

/** The last three replace the settings of every outside backend. */
export interface BackendFlags extends Pick<BackendCommand, "concurrency" | "retries"> {
  readonly backends?: ReadonlyArray<string>;
  readonly timeout?: number | undefined;
}

export const chooseBackends = (
  config: Configuration,
  { backends: given = [], timeout, concurrency, retries }: BackendFlags,
): Either.Either<{ backends: ReadonlyArray<string>; commands: ReadonlyArray<BackendCommand> }, InputError> => {
  const configured = [...Object.keys(config.backends ?? {}), ...(config.gates ?? []).map(({ backend }) => backend)];
  const names = backendNames(given.length > 0 ? given : configured);
  return Either.map(Either.all(Array.from(names, ([typed, name]) => commandFor(config, typed, name))), (commands) => ({
    backends: [...names.values()],
    commands: commands.flatMap((command) =>
      command === undefined
        ? []
        : [
            {
              ...command,
              timeoutSeconds: timeout ?? command.timeoutSeconds,
              concurrency: concurrency ?? command.concurrency,
              retries: retries ?? command.retries,
            },
          ],
    ),
  }));
};

/** Of the command lines and the scripts that they name. It is a slow hash, since a line may hold a password. */
export const hashCommands = (commands: ReadonlyArray<BackendCommand>): Effect.Effect<string> =>
  Effect.map(
    Effect.forEach(commands, ({ command, cwd }) =>
      Effect.allSuccesses(scriptsOf(command).map((script) => hashFile(resolve(cwd, script)))),
    ),
    (scripts) => scryptSync(JSON.stringify([commands, scripts]), "recallgate", 32).toString("hex"),
  );

/** The shell's codes for a program that it cannot find or run. */
const NOT_RUNNABLE = /^exited with code 12[67]\b/;

/** An outside backend started, but did not say what it can do. */
export class ProbeError extends Data.TaggedError("ProbeError")<{ readonly message: string }> {}

export const probeCommands = (
  commands: ReadonlyArray<BackendCommand>,
  run: Run,
): Effect.Effect<ReadonlyArray<OutsideBackend>, InputError | FileError | ProbeError> =>
  Effect.gen(function* () {
    const probed = yield* Effect.forEach(commands, (command, at) =>
      Effect.mapError(probe(command, workPath(run, "probes", String(at))), ({ message, reason }) => {
        const told = `${message}\nrecallgate conform checks a backend step by step`;
        return NOT_RUNNABLE.test(reason) ? new InputError({ reason: message }) : new ProbeError({ message: told });
      }),
    );
    if (probed.length > 0) yield* saveCommands(run, probed);
    return probed.map(({ name, protocol, operations, persistent = false, version }) => ({
      name,
      protocol,
      operations,
      persistent,
      ...(version && { version }),
    }));
  });

export const able = (outside: Plan["outside"], operation: Operation): ReadonlyArray<string> =>
  outside.filter(({ operations }) => operations.includes(operation)).map(({ name }) => name);

export const searching = (backends: ReadonlyArray<string>, outside: Plan["outside"]): ReadonlyArray<string> =>
  backends.filter((name) => isBuiltIn(name) || able(outside, "search").includes(name));

/** Refuses an `eval` of a backend that lacks the operation needed. In other pipelines its gates show as not measured. */
export const requireOperations = ({ pipeline, outside, datasets }: Plan): Effect.Effect<void, InputError> => {
  const operation = datasets.length > 0 ? "search" : "compile";
  const idle = outside.find(({ name }) => !able(outside, operation).includes(name));
  if (pipeline !== "eval" || idle === undefined) return Effect.void;
  return new InputError({
    reason: `backend ${idle.name} lacks the operation "${operation}", which this data set needs`,
  });
};
