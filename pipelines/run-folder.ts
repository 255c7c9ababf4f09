/** Makes a run's folder, and keeps it to one process at a time. */
import { randomBytes } from "node:crypto";
import { chmod, mkdir, readdir, realpath } from "node:fs/promises";
import { basename } from "node:path";
import { Clock, Effect, type Scope } from "effect";
import { runPath, workPath } from "../analysis/layout.js";
import { type Run, RunId } from "../schemas/evaluation/plan.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { makeFolder, onDisk, remove } from "../text/files.js";
import { tryLock } from "./file-lock.js";

const PRIVATE = 0o700;
const DRAFT = /^\.writing-|\.draft$/;

/** New ids sort by time. */
export const chooseRunId = (given: string | undefined): Effect.Effect<RunId, InputError> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const time = new Date(now).toISOString().replace(/[-:]|\.\d+/g, "");
    return inputDecoder(RunId)(given ?? `${time}-${randomBytes(3).toString("hex")}`);
  });

/** Returns the real path. A folder that already holds other things keeps its mode; each run's folder is private anyway. */
export const makeOutFolder = (path: string): Effect.Effect<string, InputError> =>
  Effect.tryPromise({
    try: async () => {
      await mkdir(path, { recursive: true, mode: PRIVATE });
      if ((await readdir(path)).length === 0) await chmod(path, PRIVATE);
      return realpath(path);
    },
    catch: (cause) => new InputError({ path, reason: `cannot be the output folder (${String(cause)})` }),
  });

export const claimRun = (run: Run): Effect.Effect<void, Error, Scope.Scope> =>
  Effect.gen(function* () {
    yield* makeFolder(runPath(run));
    if (yield* tryLock(runPath(run, "lock"), "claimed")) return;
    return yield* new InputError({
      reason: `run ${run.id} is in progress in another process; wait for it or choose another id`,
    });
  });

/** Removes the work folder of a complete run, and the drafts that killed stages left beside their files. */
export const tidyRun = (run: Run): Effect.Effect<void, Error> =>
  Effect.gen(function* () {
    yield* remove(workPath(run));
    const names = yield* onDisk(() => readdir(runPath(run), { recursive: true }));
    for (const name of names) if (DRAFT.test(basename(name))) yield* remove(runPath(run, name));
  });
