/** Reads a snapshot of the legacy archive, of the old, the current or the upgraded schema, in its order of admission. */

import { isUtf8 } from "node:buffer";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { Effect, Either, Schema, type Scope } from "effect";
import { MigrationError } from "../../schemas/archive/migration.js";
import type { Originals } from "../../schemas/document.js";
import { messageOf } from "../../schemas/message.js";
import { Timestamp } from "../../schemas/time.js";
import { badSource, type LegacySnapshot, removeFolder, takeSnapshot } from "./snapshot.js";

// Rows of the legacy archive as they are read. Its tables enforce no types, so every value is taken as bytes.

/** A number is one with a fraction, which SQLite would round if it wrote it out. */
export type LegacyCell = Buffer | number | null;

export interface MessageRow {
  readonly message_index: number;
  readonly message_key: LegacyCell;
  readonly role: LegacyCell;
  readonly created_at: LegacyCell;
  readonly text: LegacyCell;
  readonly question_score: number;
  readonly request_score: number;
  readonly correction_score: number;
  readonly answer_score: number;
}

interface DocumentRow {
  readonly id: LegacyCell;
  readonly session_id: LegacyCell;
  readonly project: LegacyCell;
  readonly kind: LegacyCell;
  readonly created_at: LegacyCell;
  readonly text: LegacyCell;
  readonly metadata_json: LegacyCell;
}

export interface SourceRow extends DocumentRow {
  /** Its place in the order of admission. */
  readonly order: number;
  readonly messages: ReadonlyArray<MessageRow>;
}

const decodeTime = Schema.decodeUnknownEither(Timestamp);

/** Turns cells into the values of fields, and keeps each cell that its value does not give back exactly. */
export class Cells {
  private readonly originals: Record<string, Originals[string]> = {};

  /** To be spread into the record of the row. */
  get kept(): { readonly originals?: Originals } {
    return Object.keys(this.originals).length > 0 ? { originals: this.originals } : {};
  }

  keep(column: string, cell: LegacyCell): void {
    const isBinary = Buffer.isBuffer(cell) && !isUtf8(cell);
    this.originals[column] = isBinary ? { base64: cell.toString("base64") } : (cell?.toString() ?? null);
  }

  /** Valid UTF-8, with U+FFFD for whatever was not. */
  bytes(column: string, cell: LegacyCell): Buffer {
    if (Buffer.isBuffer(cell) && isUtf8(cell)) return cell;
    this.keep(column, cell);
    return Buffer.from(cell?.toString() ?? "");
  }

  text(column: string, cell: LegacyCell): string {
    return this.bytes(column, cell).toString();
  }

  /** For a field that may not be empty. Bytes that are no text get the stand-in too: two such ids could read alike. */
  name(column: string, cell: LegacyCell, standIn: string): string {
    if (Buffer.isBuffer(cell) && cell.length > 0 && isUtf8(cell)) return cell.toString();
    this.keep(column, cell);
    return standIn;
  }

  /** The nearest whole millisecond, or 0 for what is no time. */
  time(column: string, cell: LegacyCell): number {
    const written = cell?.toString() ?? "";
    const number = Math.round(Number(written));
    const time = Either.getOrElse(decodeTime(Number.isNaN(number) ? written : number), () => 0) || 0;
    if (String(time) !== written) this.keep(column, cell);
    return time;
  }
}

/** A row as the indexes know it, which is enough to name one that cannot be read. */
export interface Listed {
  readonly order: number;
  readonly row: number;
  readonly id: LegacyCell;
}

const DOCUMENT_CELLS = ["id", "session_id", "project", "kind", "created_at", "text", "metadata_json"];
const MESSAGE_CELLS = ["message_key", "role", "created_at", "text"];
const MESSAGE_NUMBERS = ["message_index", "question_score", "request_score", "correction_score", "answer_score"];

const COLUMNS: Readonly<Record<string, ReadonlyArray<string>>> = {
  documents: DOCUMENT_CELLS,
  document_order: ["sequence", "document_id"],
  archive_messages: ["document_id", ...MESSAGE_CELLS, ...MESSAGE_NUMBERS],
};

const cell = (column: string): string =>
  `CASE typeof(${column}) WHEN 'real' THEN ${column} ELSE CAST(${column} AS BLOB) END AS ${column}`;

const number = (column: string): string => `coalesce(${column} + 0, 0) AS ${column}`;

/** Rows that the order table lacks come after the rest, as an upgrade would put them. */
const ORDERED = `
  SELECT coalesce(o.sequence, (SELECT coalesce(max(sequence), 0) FROM document_order) + d.rowid), d.rowid, d.id
  FROM documents AS d LEFT JOIN document_order AS o ON o.document_id = d.id`;

const LISTED = `SELECT place AS "order", row, CAST(id AS BLOB) AS id FROM listing`;

/** The tables that the file has, of those that are migrated. Throws unless it is a legacy archive. */
const tablesOf = (db: Database.Database, path: string): ReadonlyArray<string> => {
  const columnsOf = db.prepare<[string], string>("SELECT name FROM pragma_table_info(?)").pluck();
  const tables = Object.keys(COLUMNS).filter((table) => columnsOf.all(table).length > 0);
  if (!tables.includes("documents")) throw badSource(path, "is no legacy archive: it has no table named documents");
  for (const table of tables) {
    const lacking = COLUMNS[table]?.filter((column) => !columnsOf.all(table).includes(column)) ?? [];
    if (lacking.length > 0)
      throw badSource(path, `is no legacy archive: its table ${table} lacks ${lacking.join(", ")}`);
  }
  if (db.pragma("encoding", { simple: true }) !== "UTF-8")
    throw badSource(path, "is no legacy archive: it is not UTF-8");
  return tables;
};

/** Its methods throw where the file is damaged. */
export class LegacySource {
  readonly identity: Pick<LegacySnapshot, "sourcePath" | "sourceFingerprint">;
  readonly count: number;
  private readonly tables: ReadonlyArray<string>;
  private readonly next: Database.Statement<[number, number], Listed>;
  private readonly claiming: Database.Statement<[number], Listed>;
  private readonly document: Database.Statement<[number], DocumentRow>;
  private readonly messages: Database.Statement<[number], MessageRow> | undefined;

  constructor(
    private readonly db: Database.Database,
    { sourcePath, sourceFingerprint }: LegacySnapshot,
  ) {
    this.identity = { sourcePath, sourceFingerprint };
    db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000");
    this.tables = tablesOf(db, sourcePath);
    // On disk, so that memory does not grow with the archive.
    db.exec(`
      PRAGMA temp_store = FILE; PRAGMA temp.cache_size = -2000;
      CREATE TEMP TABLE listing (place INTEGER PRIMARY KEY, row INTEGER, id, claimed INTEGER DEFAULT 0)`);
    const rows = this.tables.includes("document_order") ? ORDERED : "SELECT rowid, rowid, id FROM documents";
    this.count = db.prepare(`INSERT INTO listing (place, row, id) ${rows} ORDER BY 1`).run().changes;
    this.next = db.prepare(`${LISTED} WHERE place > ? AND NOT claimed ORDER BY place LIMIT ?`);
    this.claiming = db.prepare(`${LISTED} WHERE place = ? AND NOT claimed`);
    this.document = db.prepare(`SELECT ${DOCUMENT_CELLS.map(cell)} FROM documents WHERE rowid = ?`);
    if (!this.tables.includes("archive_messages")) return;
    db.exec(
      "CREATE INDEX IF NOT EXISTS archive_messages_document_idx ON archive_messages (document_id, message_index)",
    );
    this.messages = db.prepare(`
      SELECT ${MESSAGE_CELLS.map(cell)}, ${MESSAGE_NUMBERS.map(number)} FROM archive_messages AS m
      WHERE document_id = (SELECT id FROM listing WHERE place = ?) ORDER BY m.message_index, m.rowid`);
  }

  /** The next rows that are not claimed. */
  after(order: number | null, limit: number): ReadonlyArray<Listed> {
    return this.next.all(order ?? Number.NEGATIVE_INFINITY, limit);
  }

  unclaimedAt(order: number): Listed | undefined {
    return this.claiming.get(order);
  }

  /** Marks rows as found in the store, so that those left over are the missing ones. */
  claim(orders: Iterable<number>): void {
    this.db
      .prepare("UPDATE listing SET claimed = 1 WHERE place IN (SELECT value FROM json_each(?))")
      .run(JSON.stringify([...orders]));
  }

  read({ order, row }: Listed): SourceRow {
    const document = this.document.get(row);
    if (document === undefined) throw new Error("an index lists the row, but the table lacks it");
    return { ...document, order, messages: this.messages?.all(order) ?? [] };
  }

  /** SQLite's first complaint. A damaged index could hide rows from `read` without any error. */
  damage(): string | undefined {
    return this.tables
      .map((table) => String(this.db.pragma(`integrity_check(${table})`, { simple: true })))
      .find((verdict) => verdict !== "ok");
  }
}

export const reading = <A>(path: string, read: () => A): Effect.Effect<A, MigrationError> =>
  Effect.try({
    try: read,
    catch: (cause) => {
      if (cause instanceof MigrationError) return cause;
      return cause instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB|CONSTRAINT|MISMATCH)/.test(cause.code)
        ? badSource(path, `is damaged, or not all there yet (${cause.message})`)
        : new MigrationError({ code: "ERR_MIGRATION_IO", message: `${path} cannot be read (${messageOf(cause)})` });
    },
  });

export const openSource = (path: string): Effect.Effect<LegacySource, MigrationError, Scope.Scope> =>
  Effect.gen(function* () {
    const snapshot = yield* takeSnapshot(path);
    const db = yield* Effect.acquireRelease(
      reading(path, () => new Database(snapshot.file)),
      (open) => Effect.sync(() => open.close()),
    );
    const source = yield* reading(path, () => new LegacySource(db, snapshot));
    // Where an open file can lose its name, not even a kill leaves the copy behind.
    yield* Effect.promise(() => removeFolder(dirname(snapshot.file)));
    return source;
  });
