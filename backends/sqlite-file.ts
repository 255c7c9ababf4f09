/** What the two SQLite backends share: a database in the store's folder, their SQL files, and their errors. */
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect } from "effect";
import { messageOf } from "../schemas/message.js";
import { packagePath } from "../schemas/package.js";
import { type Backend, BackendError, type OpenBackend } from "./backend.js";

export const sqlFile = (name: string): string => readFileSync(packagePath("backends", `${name}.sql`), "utf8");

export type Attempt = <A>(work: () => A) => Effect.Effect<A, BackendError>;

/** The backend `name`, whose tables are in the SQL file of that name. */
export const sqliteBackend =
  (
    name: string,
    operations: (database: Database.Database, attempt: Attempt) => Omit<Backend, "settle" | "versions">,
    beforeCheckpoint = "",
  ): OpenBackend =>
  (folder) => {
    const attempt: Attempt = (work) =>
      Effect.try({ try: work, catch: (cause) => new BackendError({ backend: name, reason: messageOf(cause) }) });
    const backendOver = (database: Database.Database): Backend => ({
      ...operations(database.exec(sqlFile(name)), attempt),
      // A commit has already indexed its documents; the log is left to fold into the database file.
      settle: attempt(() => void database.exec(beforeCheckpoint).pragma("wal_checkpoint(TRUNCATE)")),
      versions: { sqlite: String(database.prepare("SELECT sqlite_version()").pluck().get()) },
    });
    return Effect.acquireRelease(
      attempt(() => {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        return new Database(join(folder, "archive.db"));
      }),
      (database) => Effect.sync(() => database.close()),
    ).pipe(Effect.flatMap((database) => attempt(() => backendOver(database))));
  };
