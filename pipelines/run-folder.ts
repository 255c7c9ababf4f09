/** Makes a run's folder, and keeps it to one process at a time. */
import { randomBytes } from "node:crypto";
import { chmod, mkdir, readdir, realpath } from "node:fs/promises";
import Database from "better-sqlite3";
import { Clock, Effect, Predicate, type Scope } from "effect";
import { type Run, RunId } from "../schemas/evaluation/plan.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { makeFolder } from "../stages/files.js";
import { runPath } from "../stages/layout.js";

const PRIVATE = 0o700;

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

/** The lock is SQLite's, which the system releases however the process ends. */
export const claimRun = (run: Run): Effect.Effect<void, Error, Scope.Scope> =>
  Effect.gen(function* () {
    const path = runPath(run, "lock");
    const refusal = (cause: unknown): Error =>
      Predicate.hasProperty(cause, "code") && cause.code === "SQLITE_BUSY"
        ? new InputError({
            reason: `run ${run.id} is in progress in another process; wait for it or choose another id`,
          })
        : new Error(`cannot lock ${path}: ${String(cause)}`);
    yield* makeFolder(runPath(run));
    const lock = yield* Effect.acquireRelease(
      Effect.try({ try: () => new Database(path, { timeout: 0 }), catch: refusal }),
      (database) => Effect.sync(() => database.close()),
    );
    yield* Effect.try({ try: () => lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE"), catch: refusal });
  });
