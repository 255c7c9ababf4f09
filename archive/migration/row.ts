/** Rows of the legacy archive as they are read. Its tables enforce no types, so every value is taken as bytes. */
import { isUtf8 } from "node:buffer";
import { Either, Schema } from "effect";
import type { Originals } from "../../schemas/document.js";
import { Timestamp } from "../../schemas/time.js";

/** A number is one with a fraction, which SQLite would round if it wrote it out. */
export type Cell = Buffer | number | null;

export interface MessageRow {
  readonly message_index: number;
  readonly message_key: Cell;
  readonly role: Cell;
  readonly created_at: Cell;
  readonly text: Cell;
  readonly question_score: number;
  readonly request_score: number;
  readonly correction_score: number;
  readonly answer_score: number;
}

export interface DocumentRow {
  readonly id: Cell;
  readonly session_id: Cell;
  readonly project: Cell;
  readonly kind: Cell;
  readonly created_at: Cell;
  readonly text: Cell;
  readonly metadata_json: Cell;
}

export interface Row extends DocumentRow {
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

  keep(column: string, cell: Cell): void {
    const isBinary = Buffer.isBuffer(cell) && !isUtf8(cell);
    this.originals[column] = isBinary ? { base64: cell.toString("base64") } : (cell?.toString() ?? null);
  }

  /** Valid UTF-8, with U+FFFD for whatever was not. */
  bytes(column: string, cell: Cell): Buffer {
    if (Buffer.isBuffer(cell) && isUtf8(cell)) return cell;
    this.keep(column, cell);
    return Buffer.from(cell?.toString() ?? "");
  }

  text(column: string, cell: Cell): string {
    return this.bytes(column, cell).toString();
  }

  /** For a field that may not be empty. Bytes that are no text get the stand-in too: two such ids could read alike. */
  name(column: string, cell: Cell, standIn: string): string {
    if (Buffer.isBuffer(cell) && cell.length > 0 && isUtf8(cell)) return cell.toString();
    this.keep(column, cell);
    return standIn;
  }

  /** The nearest whole millisecond, or 0 for what is no time. */
  time(column: string, cell: Cell): number {
    const written = cell?.toString() ?? "";
    const number = Math.round(Number(written));
    const time = Either.getOrElse(decodeTime(Number.isNaN(number) ? written : number), () => 0) || 0;
    if (String(time) !== written) this.keep(column, cell);
    return time;
  }
}
