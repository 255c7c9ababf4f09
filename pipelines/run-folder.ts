/**
 * A run's folder: its id, the lock that keeps it to one process at a time, the disk space that it needs, and what is
 * removed when the run is complete.
 */
import { randomBytes } from "node:crypto";
import { chmod, mkdir, readdir, realpath, statfs } from "node:fs/promises";
import { basename } from "node:path";
import { Clock, Data, Effect, type Scope } from "effect";
import { runPath, workPath } from "../analysis/layout.js";
import { SCALES } from "../corpus-gen/corpus.js";
import type { Scale } from "../schemas/evaluation/artifact.js";
import { type Run, RunId } from "../schemas/evaluation/plan.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { sum } from "../scoring/statistics.js";
import { type FileError, makeFolder, onDisk, remove } from "../text/files.js";
import { type LockError, tryLock } from "./runtime/locks.js";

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

export const claimRun = (run: Run): Effect.Effect<void, InputError | FileError | LockError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* makeFolder(runPath(run));
    if (yield* tryLock(runPath(run, "lock"), "claimed")) return;
    return yield* new InputError({
      reason: `run ${run.id} is in progress in another process; wait for it or choose another id`,
    });
  });

/** Removes the work folder of a complete run, and the drafts that killed stages left beside their files. */
export const tidyRun = (run: Run): Effect.Effect<void, FileError> =>
  Effect.gen(function* () {
    yield* remove(workPath(run));
    const names = yield* onDisk(() => readdir(runPath(run), { recursive: true }));
    for (const name of names) if (DRAFT.test(basename(name))) yield* remove(runPath(run, name));
  });

const GIB = 2 ** 30;

/** For each window: the corpus file, which stays, and the stores of one scale, with room for a compaction. */
const CORPUS_BYTES = 1300;
const STORE_BYTES = 10_000;

/** What the benchmarks write on top, at any scale. */
const WRITTEN_BYTES = GIB;

/** All that a run on a cluster needs of its output folder. */
export const corpusBytes = (scales: ReadonlyArray<Scale>): number =>
  sum(scales.map((scale) => SCALES[scale])) * CORPUS_BYTES;

export const neededBytes = (scales: ReadonlyArray<Scale>): number =>
  corpusBytes(scales) + Math.max(0, ...scales.map((scale) => SCALES[scale])) * STORE_BYTES + WRITTEN_BYTES;

export class DiskSpaceError extends Data.TaggedError("DiskSpaceError")<{ readonly message: string }> {}

/** Refuses a run that would fill the disk, before it has spent any time. */
export const requireFreeDisk = (folder: string, needed: number): Effect.Effect<void, FileError | DiskSpaceError> =>
  Effect.flatMap(
    onDisk(() => statfs(folder)),
    ({ bavail, bsize }) => {
      if (bavail * bsize >= needed) return Effect.void;
      const [wanted, free] = [needed, bavail * bsize].map((bytes) => `${(bytes / GIB).toFixed(1)} GiB`);
      const remedy = "free some space, or choose another --out or a smaller --scale";
      return new DiskSpaceError({ message: `this run needs ${wanted} of disk, and ${folder} has ${free}; ${remedy}` });
    },
  );
