/** Writes documents as a legacy SQLite archive, in any of its three schemas. */
import { copyFileSync, readFileSync, rmSync, utimesSync } from "node:fs";
import Database from "better-sqlite3";
import { packagePath } from "../../schemas/package.js";
import type { LegacyDocument } from "./rows.js";

interface LegacyLayout {
  /** How many documents are written before the upgrade. 0 is the current schema, and `Infinity` the old one. */
  readonly oldRows?: number;
  /** Documents from this one on are only in the `-wal` file, as after a crash. */
  readonly logFrom?: number;
  /** False leaves the full-text table empty. A migration never reads it. */
  readonly fullText?: boolean;
}

/** An archive that has just changed would be watched for a while before it is copied. */
const WRITTEN_AT = new Date("2025-06-01T00:00:00Z");

const sqlFile = (name: string): string => readFileSync(packagePath("corpus-gen", "legacy", name), "utf8");

type Insert = (document: LegacyDocument) => void;

const oldInsert = (db: Database.Database, fullText: boolean): Insert => {
  const store = db.prepare("INSERT INTO documents VALUES (?, ?, ?, ?, ?, CAST(? AS TEXT), ?)");
  const index = db.prepare("INSERT INTO documents_fts VALUES (?, ?, ?, CAST(? AS TEXT))");
  return ({ id, session, project, kind, createdAt, text, metadataJson }) => {
    store.run(id, session, project, kind, createdAt, text, metadataJson);
    if (fullText) index.run(id, session, project, text);
  };
};

const upgrade = (db: Database.Database, insert: Insert): Insert => {
  db.exec(sqlFile("upgrade.sql"));
  // The legacy writer skips every other number.
  const order = db.prepare("INSERT INTO document_order SELECT coalesce(max(sequence), -1) + 2, ? FROM document_order");
  const store = db.prepare("INSERT INTO archive_messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  return (document) => {
    insert(document);
    const { id, session, project, createdAt, messages } = document;
    const sequence = order.run(id).lastInsertRowid;
    for (const [at, { key, role, text, scores }] of messages.entries()) {
      store.run(`${sequence}-${at}`, id, session, project, sequence, at, key, role, createdAt, text, ...scores);
    }
  };
};

export const writeLegacyArchive = (
  path: string,
  documents: Iterable<LegacyDocument>,
  { oldRows = 0, logFrom, fullText = true }: LegacyLayout = {},
): void => {
  const draft = `${path}.draft`;
  const db = new Database(draft);
  try {
    db.exec(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0; ${sqlFile("old.sql")} BEGIN`,
    );
    let insert = oldInsert(db, fullText);
    let count = 0;
    for (const document of documents) {
      if (count === oldRows) insert = upgrade(db, insert);
      if (count++ === logFrom) db.exec("COMMIT; PRAGMA wal_checkpoint(TRUNCATE); BEGIN");
      insert(document);
    }
    db.exec(logFrom === undefined ? "COMMIT; PRAGMA wal_checkpoint(TRUNCATE)" : "COMMIT");
    // Copied while it is open, since closing would fold the log in.
    for (const suffix of logFrom === undefined ? [""] : ["", "-wal"]) {
      copyFileSync(draft + suffix, path + suffix);
      utimesSync(path + suffix, WRITTEN_AT, WRITTEN_AT);
    }
  } finally {
    db.close();
    rmSync(draft);
  }
};

/** Changes an archive with SQL, as a program that was not stopped would. */
export const changeLegacyArchive = (path: string, sql: string): void => {
  const db = new Database(path);
  try {
    db.exec(sql);
  } finally {
    db.close();
  }
  utimesSync(path, WRITTEN_AT, WRITTEN_AT);
};
