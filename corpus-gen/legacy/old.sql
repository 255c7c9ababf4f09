-- The legacy archive as its first versions made it. Order is the rowid.
CREATE TABLE documents (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  project TEXT NOT NULL,
  kind TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  text TEXT NOT NULL,
  metadata_json TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX documents_session_idx ON documents (session_id, created_at);
CREATE INDEX documents_project_idx ON documents (project, created_at);

CREATE VIRTUAL TABLE documents_fts USING fts5 (
  id UNINDEXED,
  session_id UNINDEXED,
  project UNINDEXED,
  text,
  tokenize = 'porter unicode61'
);
