/**
 * The SQLite FTS5 baseline: the legacy archive's tables and query, made a fair opponent. Statements are prepared once,
 * a write touches only its own rows, and every commit is synced, as the archive's are.
 */

import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Effect, Schema } from "effect";
import type { Document } from "../schemas/document.js";
import { ObservedHit } from "../schemas/evaluation/records.js";
import { messageOf } from "../schemas/message.js";
import { packagePath } from "../schemas/package.js";
import { type Backend, BackendError, type BackendQuery, type OpenBackend } from "./backend.js";

const QUERY_WORD = /[\p{L}\p{N}_-]{2,}/gu;
const MAX_QUERY_WORDS = 20;

/** The first distinct words, joined by OR. Each is quoted, so nothing in a query acts as an FTS5 operator. */
const matchExpression = (query: string): string =>
  [...new Set(query.toLowerCase().match(QUERY_WORD))]
    .slice(0, MAX_QUERY_WORDS)
    .map((word) => `"${word}"`)
    .join(" OR ");

const sqlFile = (name: string): string => readFileSync(packagePath("backends", name), "utf8");

const attempt = <A>(work: () => A): Effect.Effect<A, BackendError> =>
  Effect.try({
    try: work,
    catch: (cause) => new BackendError({ backend: "sqlite", reason: messageOf(cause) }),
  });

const writer = (database: Database.Database): ((documents: ReadonlyArray<Document>) => void) => {
  const find = database.prepare("SELECT sequence FROM documents WHERE project = ? AND id = ?").pluck();
  const store = database.prepare(
    `INSERT OR REPLACE INTO documents (sequence, id, session_id, project, kind, created_at, text, metadata_json)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  const unindex = database.prepare("DELETE FROM documents_fts WHERE rowid = ?");
  const index = database.prepare(
    "INSERT INTO documents_fts (rowid, id, session_id, project, text) VALUES (?, ?, ?, ?, ?)",
  );
  // RETURNING is avoided: it opens a savepoint, at which FTS5 flushes its pending terms into a new segment.
  return database.transaction((documents: ReadonlyArray<Document>): void => {
    for (const { id, session, project, kind, createdAt, text, metadata = {} } of documents) {
      const earlier = find.get(project, id) ?? null;
      if (earlier !== null) unindex.run(earlier);
      const row = store.run(earlier, id, session, project, kind, createdAt, text, JSON.stringify(metadata));
      index.run(row.lastInsertRowid, id, session, project, text);
    }
  }).immediate;
};

const decodeHits = Schema.decodeUnknownSync(Schema.Array(ObservedHit));

const searcher = (database: Database.Database): ((query: BackendQuery) => ReadonlyArray<ObservedHit>) => {
  const select = database.prepare(sqlFile("sqlite-search.sql"));
  return ({ query, project = null, before = null, limit }) => {
    const match = matchExpression(query);
    return match === "" ? [] : decodeHits(select.all({ match, project, before, limit }));
  };
};

const backendOver = (database: Database.Database): Backend => {
  database.exec(sqlFile("sqlite.sql"));
  const write = writer(database);
  const search = searcher(database);
  return {
    put: (documents) => attempt(() => write(documents)),
    // A commit has already indexed its documents; only the log is left to fold into the database file.
    settle: attempt(() => void database.pragma("wal_checkpoint(TRUNCATE)")),
    search: (query) => attempt(() => search(query)),
    versions: { sqlite: String(database.prepare("SELECT sqlite_version()").pluck().get()) },
  };
};

export const openSqliteBackend: OpenBackend = (folder) =>
  Effect.acquireRelease(
    attempt(() => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return new Database(join(folder, "archive.db"));
    }),
    (database) => Effect.sync(() => database.close()),
  ).pipe(Effect.flatMap((database) => attempt(() => backendOver(database))));
