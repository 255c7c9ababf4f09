-- What the current legacy schema adds to the old one, without the tables that only keep accounts.
CREATE TABLE document_order (sequence INTEGER PRIMARY KEY AUTOINCREMENT, document_id TEXT NOT NULL UNIQUE);
CREATE TABLE legacy_documents (document_id TEXT PRIMARY KEY, document_sequence INTEGER NOT NULL);

CREATE TABLE archive_messages (
  message_id TEXT PRIMARY KEY,
  document_id TEXT NOT NULL,
  session_id TEXT NOT NULL,
  project TEXT NOT NULL,
  document_sequence INTEGER NOT NULL,
  message_index INTEGER NOT NULL,
  message_key TEXT NOT NULL,
  role TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  text TEXT NOT NULL,
  question_score INTEGER NOT NULL,
  request_score INTEGER NOT NULL,
  correction_score INTEGER NOT NULL,
  answer_score INTEGER NOT NULL
);
CREATE INDEX archive_messages_document_idx ON archive_messages (document_id, message_index);

INSERT INTO document_order (document_id) SELECT id FROM documents ORDER BY rowid;
INSERT INTO legacy_documents SELECT document_id, sequence FROM document_order;
