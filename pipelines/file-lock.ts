/** Locks between processes. They are SQLite's, which the system releases however a process ends. */
import Database from "better-sqlite3";
import { Effect, Predicate, type Scope } from "effect";
import { messageOf } from "../schemas/message.js";

const STATEMENTS = {
  shared: "BEGIN; SELECT 1 FROM sqlite_schema",
  claimed: "PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE",
  exclusive: "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
};

/** `claimed` keeps out other claims. `exclusive` keeps out everything, `shared` only what is exclusive. */
export type LockMode = keyof typeof STATEMENTS;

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
export const tryLock = (path: string, mode: LockMode): Effect.Effect<boolean, Error, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try({
      try: () => open(path, mode),
      catch: (cause) => new Error(`cannot lock ${path}: ${messageOf(cause)}`),
    }),
    (database) => Effect.sync(() => database?.close()),
  ).pipe(Effect.map(Predicate.isNotUndefined));
