/** The backends of a run: built-in ones, those that the configuration names, and `cmd:` lines. */
import { Either } from "effect";
import { COMMAND_PREFIX, nameOfCommand } from "../../backends/command/command-line.js";
import { BUILT_IN_NAMES, isBuiltIn } from "../../backends/registry.js";
import type { BackendCommand } from "../../schemas/evaluation/outside.js";
import { InputError, suggestion } from "../../schemas/input-error.js";
import type { Configuration } from "./read.js";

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

export const chooseBackends = (
  config: Configuration,
  {
    backends: given = [],
    timeout,
  }: { readonly backends?: ReadonlyArray<string>; readonly timeout?: number | undefined },
): Either.Either<{ backends: ReadonlyArray<string>; commands: ReadonlyArray<BackendCommand> }, InputError> => {
  const configured = [...Object.keys(config.backends ?? {}), ...(config.gates ?? []).map(({ backend }) => backend)];
  const names = backendNames(given.length > 0 ? given : configured);
  return Either.map(Either.all(Array.from(names, ([typed, name]) => commandFor(config, typed, name))), (commands) => ({
    backends: [...names.values()],
    commands: commands.flatMap((command) =>
      command === undefined ? [] : [{ ...command, timeoutSeconds: timeout ?? command.timeoutSeconds }],
    ),
  }));
};
