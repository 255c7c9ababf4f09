/**
 * A private copy of a legacy archive, with its log folded in. SQLite only ever opens the copy, so the source and the
 * folder around it stay as they are. The copy's SHA-256 is the source's fingerprint: a checkpoint does not change it.
 */

import { createHash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { chmod, copyFile, mkdtemp, open, readdir, readFile, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Effect, type Scope } from "effect";
import { MigrationError, type MigrationState } from "../../schemas/archive/migration.js";
import { messageOf } from "../../schemas/message.js";
import { fileError } from "../../text/lines.js";

// Tells whether a legacy archive is being written, without opening it: SQLite would create files beside it.

/** A file counts as at rest once it has gone unchanged for this long. */
const QUIET_MS = 1000;
/** The byte of the `-shm` file that a writer locks for its transaction. See sqlite.org/walformat.html. */
const WRITE_LOCK_BYTE = 120;

const look = (path: string): Promise<{ size: number; mtimeMs: number; ino: number } | undefined> =>
  stat(path).catch(() => undefined);

const hasContent = async (path: string): Promise<boolean> => ((await look(path))?.size ?? 0) > 0;

/** Readers create and remove an empty log, which changes nothing. */
const filesOf = async (path: string): Promise<ReadonlyArray<{ size: number; mtimeMs: number }>> =>
  (await Promise.all([look(path), look(`${path}-wal`)])).flatMap((file) =>
    file?.size ? [{ size: file.size, mtimeMs: file.mtimeMs }] : [],
  );

/** Changes with every commit. */
const stampOf = async (path: string): Promise<string> => JSON.stringify(await filesOf(path));

/** Only Linux lists locks. Elsewhere a transaction shows when it commits, as a changed source. */
const isWriteLocked = async (path: string): Promise<boolean> => {
  const shared = await look(`${path}-shm`);
  if (shared === undefined || process.platform !== "linux") return false;
  const locks = await readFile("/proc/locks", "utf8").catch(() => "");
  return [...locks.matchAll(/WRITE +\S+ +\w+:\w+:(\d+) (\d+) (\d+)/g)].some(
    ([, inode, from, to]) =>
      Number(inode) === shared.ino && Number(from) <= WRITE_LOCK_BYTE && WRITE_LOCK_BYTE <= Number(to),
  );
};

/** Watches a file that has just changed. Gives what shows that it is being written, if anything does. */
const signOfWriting = async (path: string, stamp: string): Promise<string | undefined> => {
  if (await hasContent(`${path}-journal`)) return "it has a journal of an unfinished transaction";
  if (await isWriteLocked(path)) return "another program has a write transaction open on it";
  const age = Date.now() - Math.max(0, ...(await filesOf(path)).map(({ mtimeMs }) => mtimeMs));
  if (age < QUIET_MS) await sleep(QUIET_MS - Math.max(0, age));
  return (await stampOf(path)) === stamp ? undefined : "it changed while it was read";
};

export interface LegacySnapshot {
  readonly sourcePath: string;
  readonly sourceFingerprint: string;
  /** The copy, alone in a folder that goes when the scope closes. */
  readonly file: string;
}

const MAGIC = "SQLite format 3\0";
const FOLDER = "recallgate-snapshot-";

const codeOf = (cause: unknown): unknown => (cause instanceof Error && "code" in cause ? cause.code : undefined);

export const badSource = (path: string, reason: string): MigrationError =>
  new MigrationError({ code: "ERR_MIGRATION_SOURCE", message: `${path}: ${reason}` });

/** The real path, because the log lies beside the file and not beside a link to it. */
const locate = (path: string): Effect.Effect<string, MigrationError> =>
  Effect.tryPromise({
    try: async () => {
      const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
      const { buffer } = await file.read(Buffer.alloc(MAGIC.length), 0, MAGIC.length, 0).finally(() => file.close());
      return buffer.toString("latin1") === MAGIC ? realpath(path) : undefined;
    },
    catch: (cause) =>
      new MigrationError({
        code: codeOf(cause) === "ENOENT" ? "ENOENT" : "ERR_MIGRATION_SOURCE",
        message: fileError(path, cause).message,
      }),
  }).pipe(
    Effect.flatMap((real) =>
      real
        ? Effect.succeed(real)
        : badSource(path, "is not a SQLite database; the legacy archive is usually ~/.pi/context-window/archive.db"),
    ),
  );

const isGone = (pid: number): boolean => {
  try {
    return !process.kill(pid, 0);
  } catch (cause) {
    return codeOf(cause) === "ESRCH";
  }
};

export const removeFolder = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true }).catch(() => undefined);

/** Also removes the copies that killed commands left, since they hold a user's whole history. */
export const makeFolder = async (): Promise<string> => {
  for (const name of await readdir(tmpdir())) {
    if (name.startsWith(FOLDER) && isGone(Number.parseInt(name.slice(FOLDER.length), 10)))
      await removeFolder(join(tmpdir(), name));
  }
  return mkdtemp(join(tmpdir(), `${FOLDER}${process.pid}-`));
};

const hashOf = async (path: string): Promise<string> => {
  const hash = createHash("sha256");
  for await (const block of createReadStream(path)) hash.update(block);
  return hash.digest("hex");
};

const copyQuiet = async (path: string, file: string): Promise<void> => {
  const stamp = await stampOf(path);
  const refuse = (sign: string | undefined): void => {
    const message = `${path} is still being written (${sign}); stop every program that uses it, and run this again`;
    if (sign) throw new MigrationError({ code: "ERR_SQLITE_SNAPSHOT_BUSY", message });
  };
  refuse(await signOfWriting(path, stamp));
  const suffixes = (await hasContent(`${path}-wal`)) ? ["", "-wal"] : [""];
  for (const suffix of suffixes) {
    await copyFile(path + suffix, file + suffix, constants.COPYFILE_FICLONE);
    await chmod(file + suffix, 0o600);
  }
  refuse(await signOfWriting(path, stamp));
  if (suffixes.length === 1) return;
  // Loaded only here, so that a daemon holds no SQLite.
  const { default: Database } = await import("better-sqlite3");
  const db = new Database(file);
  try {
    db.pragma("wal_checkpoint(TRUNCATE)");
  } catch (cause) {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(String(codeOf(cause))))
      throw badSource(path, `is damaged (${messageOf(cause)})`);
    throw cause;
  } finally {
    db.close();
  }
};

const copying = <A>(path: string, work: () => Promise<A>): Effect.Effect<A, MigrationError> =>
  Effect.tryPromise({
    try: work,
    catch: (cause) =>
      cause instanceof MigrationError
        ? cause
        : new MigrationError({
            code: "ERR_MIGRATION_IO",
            message: `${path} cannot be copied to ${tmpdir()} (${messageOf(cause)}); set TMPDIR to a folder with room for it`,
          }),
  });

export const takeSnapshot = (path: string): Effect.Effect<LegacySnapshot, MigrationError, Scope.Scope> =>
  Effect.gen(function* () {
    const sourcePath = yield* locate(path);
    const folder = yield* Effect.acquireRelease(copying(path, makeFolder), (made) =>
      Effect.promise(() => removeFolder(made)),
    );
    const file = join(folder, "archive.db");
    const sourceFingerprint = yield* copying(path, () => copyQuiet(sourcePath, file).then(() => hashOf(file)));
    return { sourcePath, sourceFingerprint, file };
  });

const fingerprintOf = (path: string): Effect.Effect<string, MigrationError> =>
  Effect.gen(function* () {
    yield* locate(path);
    if (!(yield* Effect.promise(() => hasContent(`${path}-wal`)))) return yield* copying(path, () => hashOf(path));
    return (yield* Effect.scoped(takeSnapshot(path))).sourceFingerprint;
  });

/** Whether a source is as it was. One that cannot be read is not known to be, and counts as changed. */
export const standingOf = ({
  sourcePath,
  sourceFingerprint,
}: Pick<MigrationState, "sourcePath" | "sourceFingerprint">): Effect.Effect<"unchanged" | "changed" | "gone"> =>
  Effect.match(fingerprintOf(sourcePath), {
    onSuccess: (fingerprint) => (fingerprint === sourceFingerprint ? "unchanged" : "changed"),
    onFailure: ({ code }) => (code === "ENOENT" ? "gone" : "changed"),
  });
