-- The SQLite baseline's tables: those of the legacy archive that take part in a write or a search.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;

-- `sequence` is the admission order and the full-text row's rowid, so that replacing a document scans nothing.
-- The long columns come last: a filter reads a row without following its overflow pages.
CREATE TABLE IF NOT EXISTS documents (
  sequence INTEGER PRIMARY KEY,
  id TEXT NOT NULL,
  session_id TEXT NOT NULL,
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  text TEXT NOT NULL,
  metadata_json TEXT NOT NULL DEFAULT '{}',
  UNIQUE (project, id)
);
CREATE INDEX IF NOT EXISTS documents_by_session ON documents (session_id, created_at);
CREATE INDEX IF NOT EXISTS documents_by_project ON documents (project, created_at);

CREATE VIRTUAL TABLE IF NOT EXISTS documents_fts USING fts5 (
  id UNINDEXED,
  session_id UNINDEXED,
  project UNINDEXED,
  text,
  tokenize = 'porter unicode61'
);
