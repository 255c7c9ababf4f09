/** The reference run that `--reference` or the configuration names. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Effect } from "effect";
import { namedRun } from "../../analysis/history.js";
import type { Plan } from "../../schemas/evaluation/plan.js";
import { InputError } from "../../schemas/input-error.js";
import type { FileError } from "../../text/files.js";
import type { Configuration } from "./config.js";

/** They would stand for another run every night, a failed one too. */
const MOVING = ["latest", "previous"];

export const pinnedRun = (
  { out, reference: flag }: { readonly out: string; readonly reference?: string | undefined },
  { reference: configured, folder, errorAt }: Configuration,
): Effect.Effect<Plan["reference"], InputError | FileError> =>
  Effect.gen(function* () {
    const fault = (reason: string): InputError =>
      flag === undefined
        ? errorAt({ field: ["reference"], reason })
        : new InputError({ reason: `--reference: ${reason}` });
    if (flag === undefined && configured !== undefined && MOVING.includes(configured))
      return yield* fault(`"${configured}" would make a failed run the reference; name one run, or leave the key out`);
    const isFolder = configured !== undefined && /[\\/]/.test(configured) && existsSync(resolve(folder, configured));
    const name = flag ?? (isFolder ? resolve(folder, configured) : configured);
    if (name === undefined) return undefined;
    const named = yield* Effect.catchTag(namedRun(out, name), "InputError", ({ message }) => fault(message));
    return { out: resolve(named.out), id: named.run.runId };
  });
