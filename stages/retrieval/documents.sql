-- The latest version of each document of one suite. The file lives no longer than its stage, so nothing is synced.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;

-- `digest` is of the whole document. Long columns come last, so that reading the others never loads them.
CREATE TABLE documents (
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  session TEXT NOT NULL,
  created_at REAL NOT NULL,
  tokens INTEGER NOT NULL,
  digest TEXT NOT NULL,
  text BLOB NOT NULL,
  UNIQUE (project, id)
);
CREATE INDEX by_session ON documents (project, session, digest);

-- Each version adds its share of the digest of its project. Sums do not depend on the order of the documents.
CREATE TABLE shares (project TEXT NOT NULL, created_at REAL NOT NULL, high INTEGER NOT NULL, low INTEGER NOT NULL);
