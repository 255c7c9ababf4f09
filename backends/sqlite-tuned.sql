-- FTS5 as a careful user would set it up. The text is stored once, in `documents`; the index keeps no copy.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;

-- The long columns come last: a filter reads a row without following its overflow pages.
CREATE TABLE IF NOT EXISTS documents (
  sequence INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  id TEXT NOT NULL,
  session TEXT NOT NULL,
  kind TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  author TEXT,
  metadata TEXT NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (project, id)
);

-- The archive's own windows, as ranges of UTF-8 bytes. `number` is the rowid in the index.
CREATE TABLE IF NOT EXISTS windows (
  number INTEGER PRIMARY KEY,
  document INTEGER NOT NULL,
  start INTEGER NOT NULL,
  stop INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS windows_by_document ON windows (document);

-- A project's windows have numbers within this range, so a search skips the postings before and after it.
CREATE TABLE IF NOT EXISTS projects (
  project TEXT PRIMARY KEY,
  first_window INTEGER NOT NULL,
  last_window INTEGER NOT NULL
) WITHOUT ROWID;

-- `parts` has the words of identifiers in camel case, which the tokenizer would leave whole.
CREATE VIRTUAL TABLE IF NOT EXISTS windows_fts USING fts5 (
  text,
  parts,
  author,
  date,
  content = '',
  contentless_delete = 1,
  tokenize = 'porter unicode61 remove_diacritics 2'
);
