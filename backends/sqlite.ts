/**
 * The SQLite FTS5 baseline: the legacy archive's tables and query, made a fair opponent. Statements are prepared once,
 * a write touches only its own rows, and every commit is synced, as the archive's are.
 */

import type Database from "better-sqlite3";
import { Schema } from "effect";
import type { Document } from "../schemas/document.js";
import { ObservedHit } from "../schemas/evaluation/records.js";
import type { BackendQuery, OpenBackend } from "./backend.js";
import { sqlFile, sqliteBackend } from "./sqlite-file.js";

const QUERY_WORD = /[\p{L}\p{N}_-]{2,}/gu;
const MAX_QUERY_WORDS = 20;

/** The first distinct words, joined by OR. Each is quoted, so nothing in a query acts as an FTS5 operator. */
const matchExpression = (query: string): string =>
  [...new Set(query.toLowerCase().match(QUERY_WORD))]
    .slice(0, MAX_QUERY_WORDS)
    .map((word) => `"${word}"`)
    .join(" OR ");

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
  const select = database.prepare(sqlFile("sqlite-search"));
  return ({ query, project = null, before = null, limit }) => {
    const match = matchExpression(query);
    return match === "" ? [] : decodeHits(select.all({ match, project, before, limit }));
  };
};

export const openSqliteBackend: OpenBackend = sqliteBackend("sqlite", (database, attempt) => {
  const write = writer(database);
  const search = searcher(database);
  return { put: (documents) => attempt(() => write(documents)), search: (query) => attempt(() => search(query)) };
});
