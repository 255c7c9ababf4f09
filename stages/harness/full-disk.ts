/**
 * Notices a full disk, and names it. An error's words are not enough: SQLite may speak of an I/O error, a daemon may
 * just go away, and a case records its error and lets the stage go on.
 */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, statfs, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Cause, Context, Data, Deferred, Effect } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { causesOf } from "../../schemas/native-fault.js";

/** A disk that refuses this much is full. */
const PROBE_BYTES = 64 * 1024;
/** A write that fails is often undone, which frees some space. With more than this, an error means another disk. */
const FREED_BYTES = 2 ** 30;
const WATCH_EVERY = "250 millis";

const NO_SPACE = /ENOSPC|EDQUOT|no space left|quota exceeded|disk is full|full disk/i;
const REMEDY = "is full; free some space there";

const nearestExisting = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));

const freeBytes = (folder: string): Promise<number> =>
  statfs(nearestExisting(resolve(folder))).then(
    ({ bavail, bsize, files, ffree }) => (files > 0 && ffree === 0 ? 0 : bavail * bsize),
    () => Number.POSITIVE_INFINITY,
  );

/** Only a write can tell, since root may use blocks that are not counted as free, and a quota those that are. */
const refusesWrites = async (folder: string): Promise<boolean> => {
  const probe = join(folder, `${randomUUID()}.draft`);
  const refused = await writeFile(probe, Buffer.alloc(PROBE_BYTES, 1)).then(
    () => false,
    (error) => NO_SPACE.test(messageOf(error)),
  );
  await rm(probe, { force: true }).catch(() => undefined);
  return refused;
};

export class DiskFullError extends Data.TaggedError("DiskFullError")<{ readonly message: string }> {}

const fullDisk = (folder: string, detail?: string): DiskFullError =>
  new DiskFullError({ message: `the disk of ${folder} ${REMEDY}${detail === undefined ? "" : ` (${detail})`}` });

/** The error to give in its place, if a full disk explains it. */
const diagnose = async (folders: ReadonlyArray<string>, error: unknown): Promise<DiskFullError | undefined> => {
  if (messageOf(error).includes(REMEDY)) return undefined;
  const said = causesOf(error).findLast(({ message }) => NO_SPACE.test(message))?.message;
  if (said === undefined && error instanceof InputError) return undefined;
  for (const folder of folders) if (await refusesWrites(folder)) return fullDisk(folder, said ?? messageOf(error));
  if (said === undefined) return undefined;
  const disks = await Promise.all(
    [...folders, tmpdir()].map(async (folder) => ({ folder, free: await freeBytes(folder) })),
  );
  const fullest = disks.reduce((least, disk) => (disk.free < least.free ? disk : least));
  return fullest.free < FREED_BYTES ? fullDisk(fullest.folder, said) : undefined;
};

/** If the work fails or dies for want of space in one of the folders, its error says so. */
export const namingFullDisk =
  (folders: ReadonlyArray<string>) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | DiskFullError, R> =>
    Effect.catchAllCause(work, (cause) =>
      Cause.isInterruptedOnly(cause)
        ? Effect.failCause(cause)
        : Effect.flatMap(
            Effect.promise(() => diagnose(folders, Cause.squash(cause))),
            (named) => Effect.failCause<E | DiskFullError>(named ? Cause.fail(named) : cause),
          ),
    );

/** Is told of each error that a stage records as a case's outcome. It ends the stage if the disk is to blame. */
export class DiskAlarm extends Context.Reference<DiskAlarm>()("recallgate/DiskAlarm", {
  defaultValue: (): ((error: unknown) => Effect.Effect<void>) => () => Effect.void,
}) {}

/** Fails a stage as soon as a folder's disk is full. What it observes from then on is no evidence about a backend. */
export const whileDiskHasRoom =
  (folders: ReadonlyArray<string>) =>
  <A, E, R>(stage: Effect.Effect<A, E, R>): Effect.Effect<A, E | DiskFullError, R> =>
    Effect.gen(function* () {
      const full = yield* Deferred.make<never, DiskFullError>();
      const alarm = (error: unknown): Effect.Effect<void> =>
        Effect.flatMap(
          Effect.promise(() => diagnose(folders, error)),
          (named) => (named ? Effect.zipRight(Deferred.fail(full, named), Effect.never) : Effect.void),
        );
      const look = Effect.forEach(folders, (folder) =>
        Effect.flatMap(
          Effect.promise(async () => (await freeBytes(folder)) < PROBE_BYTES && refusesWrites(folder)),
          (isFull) => (isFull ? Effect.fail(fullDisk(folder)) : Effect.void),
        ),
      );
      return yield* stage.pipe(
        Effect.provideService(DiskAlarm, alarm),
        namingFullDisk(folders),
        Effect.raceFirst(Deferred.await(full)),
        Effect.raceFirst(Effect.forever(Effect.delay(look, WATCH_EVERY))),
      );
    });
