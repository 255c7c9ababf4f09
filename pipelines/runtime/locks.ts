/**
 * Locks between processes, and the turns that stages take with them. The locks are SQLite's, which the system releases
 * however a process ends. Turns keep one user's runs and workers from spoiling each other's timings: untimed stages
 * share the machine, while a timed stage waits until they have ended, and keeps new ones out.
 */
import { hostname } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Data, Effect, Predicate, Scope } from "effect";
import envPaths from "env-paths";
import { fileNameOf } from "../../analysis/layout.js";
import { messageOf } from "../../schemas/message.js";
import { type FileError, makeFolder } from "../../text/files.js";
import { Progress } from "./runtime.js";

export class LockError extends Data.TaggedError("LockError")<{ readonly message: string }> {}

const STATEMENTS = {
  shared: "BEGIN; SELECT 1 FROM sqlite_schema",
  claimed: "PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE",
  exclusive: "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
};

/** `claimed` keeps out other claims. `exclusive` keeps out everything, `shared` only what is exclusive. */
type LockMode = keyof typeof STATEMENTS;

const open = (path: string, mode: LockMode): Database.Database | undefined => {
  const database = new Database(path, { timeout: 0 });
  try {
    return database.exec(STATEMENTS[mode]);
  } catch (cause) {
    database.close();
    if (Predicate.hasProperty(cause, "code") && cause.code === "SQLITE_BUSY") return undefined;
    throw cause;
  }
};

/** Whether the lock was free. If so, it is held until the scope closes. */
export const tryLock = (path: string, mode: LockMode): Effect.Effect<boolean, LockError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try({
      try: () => open(path, mode),
      catch: (cause) => new LockError({ message: `cannot lock ${path}: ${messageOf(cause)}` }),
    }),
    (database) => Effect.sync(() => database?.close()),
  ).pipe(Effect.map(Predicate.isNotUndefined));

/** A home folder may be shared between machines. */
export const machineFolder = (): string =>
  join(envPaths("recallgate", { suffix: "" }).cache, "machines", fileNameOf([hostname()]));

/** The turn lasts until the scope closes. */
export const takeTurn = (
  label: string,
  timed: boolean,
): Effect.Effect<void, LockError | FileError, Progress | Scope.Scope> =>
  Effect.gen(function* () {
    const { note } = yield* Progress;
    const folder = machineFolder();
    const sayOnce = yield* Effect.once(
      note(`${label}: waiting for ${timed ? "the other stages" : "a timed stage"} on this machine`),
    );
    const lock = (name: string): Effect.Effect<void, LockError, Scope.Scope> =>
      Effect.gen(function* () {
        while (!(yield* tryLock(join(folder, name), timed ? "exclusive" : "shared")))
          yield* Effect.zipRight(sayOnce, Effect.sleep("200 millis"));
      });
    yield* makeFolder(folder);
    // "room" is the turn itself. A timed stage holds "door" while it waits, or new stages could keep it out for ever.
    const turn = yield* Effect.scope;
    yield* Effect.scoped(Effect.zipRight(lock("door"), Scope.extend(lock("room"), turn)));
  }).pipe(
    // A user with no home folder can still evaluate, though not time anything.
    Effect.catchIf(
      () => !timed,
      () => Effect.void,
    ),
  );
