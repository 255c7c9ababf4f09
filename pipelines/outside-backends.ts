/** The part of planning that concerns outside backends: each is started once, and then gets only work that it can do. */
import { scryptSync } from "node:crypto";
import { resolve } from "node:path";
import { Effect } from "effect";
import { workPath } from "../analysis/layout.js";
import { scriptsOf } from "../backends/command/command-line.js";
import { probe } from "../backends/command/session.js";
import { isBuiltIn } from "../backends/registry.js";
import type { BackendCommand, OutsideBackend } from "../schemas/evaluation/outside.js";
import type { Plan, Run } from "../schemas/evaluation/plan.js";
import type { Operation } from "../schemas/evaluation/protocol.js";
import { InputError } from "../schemas/input-error.js";
import { saveCommands } from "../stages/outside/commands.js";
import { hashFile } from "../text/files.js";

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

export const probeCommands = (
  commands: ReadonlyArray<BackendCommand>,
  run: Run,
): Effect.Effect<ReadonlyArray<OutsideBackend>, Error> =>
  Effect.gen(function* () {
    const probed = yield* Effect.forEach(commands, (command, at) =>
      Effect.mapError(probe(command, workPath(run, "probes", String(at))), ({ message, reason }) => {
        const told = `${message}\nrecallgate conform checks a backend step by step`;
        return NOT_RUNNABLE.test(reason) ? new InputError({ reason: message }) : new Error(told);
      }),
    );
    if (probed.length > 0) yield* saveCommands(run, probed);
    return probed.map(({ name, protocol, operations, persistent = false, version }) => ({
      ...{ name, protocol, operations, persistent },
      ...(version && { version }),
    }));
  });

export const able = (outside: Plan["outside"], operation: Operation): ReadonlyArray<string> =>
  outside.filter(({ operations }) => operations.includes(operation)).map(({ name }) => name);

export const searching = (backends: ReadonlyArray<string>, outside: Plan["outside"]): ReadonlyArray<string> =>
  backends.filter((name) => isBuiltIn(name) || able(outside, "search").includes(name));

/** In a run such a backend's gates are not measured. An evaluation has no gates, and would show nothing at all. */
export const refuseIdle = ({ pipeline, outside, datasets }: Plan): Effect.Effect<void, InputError> => {
  const operation = datasets.length > 0 ? "search" : "compile";
  const idle = outside.find(({ name }) => !able(outside, operation).includes(name));
  if (pipeline !== "eval" || idle === undefined) return Effect.void;
  return new InputError({
    reason: `backend ${idle.name} lacks the operation "${operation}", which this data set needs`,
  });
};
