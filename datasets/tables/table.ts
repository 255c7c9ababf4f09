/**
 * The rows of a table in CSV, TSV, JSON Lines or Parquet, with their cells by what they are for. A cell that could be
 * read in two ways is a fault that names its line and column.
 */
import { Effect, Either, Option, Schema, Stream } from "effect";
import { JsonObject } from "../../schemas/document.js";
import type { Columns } from "../../schemas/evaluation/origin.js";
import { InputError } from "../../schemas/input-error.js";
import { Timestamp } from "../../schemas/time.js";
import { decodeRecord, readJsonRecords, startsAsJson } from "../json-records.js";
import { firstBlock, listFolder } from "../packed.js";
import { isParquet, parquetRows } from "../parquet.js";
import { expand } from "../reader.js";
import {
  checkedLayout,
  findColumns,
  type Layout,
  lackingColumn,
  listed,
  type Role,
  type TableKind,
} from "./columns.js";
import { delimitedRows, findDialect } from "./delimited.js";

type Read<A> = Either.Either<A, InputError>;

/** What a spreadsheet writes for a formula that failed, as for a text that begins with `=`, `+` or `-`. */
const FAILED_FORMULA = /^(#(NAME\?|REF!|VALUE!|DIV\/0!|NUM!|NULL!|SPILL!|ERROR!|N\/A)|Err:\d{3})$/;
/** What people and exporters write for an empty cell. */
const PLACEHOLDER = /^([-–—]|n\/?a|nan|null|none|<na>|\\n)$/i;
/** Below this, a number is more likely a spreadsheet's day, a year or Unix seconds than Unix milliseconds. */
const LEAST_MILLISECONDS = 1e11;

const PYTHON_STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs;
const PYTHON_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };
const decodeJsonList = Schema.decodeOption(Schema.parseJson(Schema.Array(Schema.Unknown)));

/** The items of a list as JSON, pandas or NumPy write it into a cell. Undefined for any other text. */
const listIn = (cell: string): ReadonlyArray<unknown> | undefined => {
  if (!cell.startsWith("[")) return undefined;
  const json = Option.getOrUndefined(decodeJsonList(cell));
  if (json || !/^\[[\s,]*\]$/.test(cell.replace(PYTHON_STRING, ""))) return json;
  return Array.from(cell.matchAll(PYTHON_STRING), ([item]) =>
    item
      .slice(1, -1)
      .replace(/\\(x[0-9a-f]{2}|u[0-9a-f]{4}|.)/gs, (_, code: string) =>
        code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (PYTHON_ESCAPES[code] ?? code),
      ),
  );
};

export class Row {
  constructor(
    private readonly path: string,
    /** Of a Parquet file, the row's number. */
    readonly line: number,
    private readonly header: ReadonlyArray<string>,
    private readonly layout: Layout,
    private readonly cells: ReadonlyArray<unknown>,
    private readonly warn: (message: string) => void,
  ) {}

  hasColumn(role: Role): boolean {
    return this.layout.has(role);
  }

  fault(role: Role, reason: string): InputError {
    const [at] = this.layout.get(role) ?? [];
    return new InputError({
      path: this.path,
      line: this.line,
      field: at === undefined ? role : this.header[at],
      reason,
    });
  }

  /** Empty where the cell is, or where there is no such column. */
  text(role: Role): Read<string> {
    return this.scalar(role, this.valuesOf(role)[0]);
  }

  /** The items of all the role's columns. A cell that is no list is one item. */
  list(role: Role): Read<ReadonlyArray<string>> {
    const items = this.valuesOf(role).flatMap((value) => {
      if (typeof value !== "string") return value;
      if (!PLACEHOLDER.test(value.trim())) return listIn(value.trim()) ?? [value];
      this.warn(`${this.path}: "${value}" is read as an empty cell; if it is meant as text, write ["${value}"]`);
      return [];
    });
    return Either.map(Either.all(items.map((item) => this.scalar(role, item))), (texts) => texts.filter(Boolean));
  }

  time(role: Role): Read<number | undefined> {
    return Either.flatMap(this.text(role), (text) => {
      if (text === "") return Either.right(undefined);
      const time = Option.getOrUndefined(
        Schema.decodeOption(Timestamp)(text.replace(/^(\d{4})\/(\d\d)\/(\d\d)/, "$1-$2-$3")),
      );
      if (time !== undefined && (!/^\d+$/.test(text) || time >= LEAST_MILLISECONDS)) return Either.right(time);
      const reason = `${listed([text])} could be read as more than one time, or as none; write it as 2025-01-31 or 2025-01-31T09:30:00Z`;
      return Either.left(this.fault(role, reason));
    });
  }

  integer(role: Role): Read<number | undefined> {
    return Either.flatMap(this.text(role), (text) => {
      if (text === "") return Either.right(undefined);
      // Three digits after a point or a comma may be thousands.
      const value = /^[+-]?\d+([.,]\d\d?)?(e\+?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
      if (Number.isSafeInteger(value)) return Either.right(value);
      return Either.left(this.fault(role, `expected a whole number, got ${listed([text])}`));
    });
  }

  flag(role: Role): Read<boolean> {
    return Either.flatMap(this.text(role), (text) => {
      if (/^(y|yes|true|x|1(\.0)?)$/i.test(text)) return Either.right(true);
      if (/^(|n|no|false|0(\.0)?)$/i.test(text)) return Either.right(false);
      return Either.left(this.fault(role, `expected yes or no, got ${listed([text])}`));
    });
  }

  private valuesOf(role: Role): ReadonlyArray<unknown> {
    return (this.layout.get(role) ?? []).map((at) => this.cells[at]);
  }

  private scalar(role: Role, value: unknown): Read<string> {
    const refuse = (reason: string): Read<never> => Either.left(this.fault(role, reason));
    if (value === null || value === undefined) return Either.right("");
    if (typeof value === "object") return refuse(`expected text, got ${Array.isArray(value) ? "a list" : "an object"}`);
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      return refuse("is a number too large to be exact; write it between quotation marks");
    const text = String(value).trim().toWellFormed();
    return FAILED_FORMULA.test(text)
      ? refuse(`is ${text}, a spreadsheet's error; format the cell as text and type it again`)
      : Either.right(text);
  }
}

interface RawRow {
  readonly line: number;
  readonly header: ReadonlyArray<string>;
  readonly cells: ReadonlyArray<unknown>;
}

const ofObject = (fields: Readonly<Record<string, unknown>>, line: number): RawRow => ({
  line,
  header: Object.keys(fields),
  cells: Object.values(fields),
});

export interface TableOptions {
  readonly kind: TableKind;
  readonly columns: Columns;
  readonly warn: (message: string) => void;
  /** Gets the names of the columns that were not read, after the last row. */
  readonly onUnread: (names: ReadonlyArray<string>) => void;
}

const readDelimited = (path: string, { kind, columns, warn }: TableOptions): Stream.Stream<RawRow, InputError> =>
  Effect.gen(function* () {
    const dialect = yield* findDialect(path, (cells) => {
      const layout = findColumns(cells, kind, columns);
      return layout.size + Number(layout.has(kind.required));
    });
    const { line: headerLine, cells: header } = dialect.header;
    const problem =
      lackingColumn(header, kind, columns) ??
      Option.getOrUndefined(Either.getLeft(checkedLayout(header, kind, columns)));
    if (problem && (yield* firstBlock(path)).includes('\n{"'))
      return yield* new InputError({ path, line: 1, reason: "is not JSON, though the lines below are; remove it" });
    if (problem) return yield* new InputError({ path, line: headerLine, reason: problem });
    if (dialect.skipped > 0)
      warn(`${path}: line ${headerLine} is read as the header, and the lines above it are not read`);
    return expand(delimitedRows(path, dialect), ({ line, cells }) => {
      // The first column has no name where it numbers the rows.
      const stray = cells.findIndex((cell, at) => at > 0 && cell !== "" && !header[at]);
      const reason = `has text in column ${stray + 1}, which the header does not name; put a cell that holds ${JSON.stringify(dialect.delimiter)} between quotation marks`;
      return stray < 0 ? Either.right([{ line, header, cells }]) : Either.left(new InputError({ path, line, reason }));
    });
  }).pipe(Stream.unwrap);

const rawRows = (path: string, options: TableOptions): Stream.Stream<RawRow, InputError> =>
  Effect.gen(function* () {
    if (yield* isParquet(path))
      return Stream.map(Stream.zipWithIndex(parquetRows(path)), ([row, at]) => ofObject(row, at + 1));
    if (!(yield* startsAsJson(path))) return readDelimited(path, options);
    return expand(readJsonRecords(path), (record) =>
      Either.map(decodeRecord(JsonObject, record), (fields) => [ofObject(fields, record.line)]),
    );
  }).pipe(Stream.unwrap);

/** JSON objects need not all have the same keys, so what is said of the columns is said at the end. */
export const readTable = (path: string, options: TableOptions): Stream.Stream<Row, InputError> =>
  Stream.suspend(() => {
    const { kind, columns, warn } = options;
    const names = new Set<string>();
    const unread = new Set<string>();
    let last: { readonly key: string; readonly layout: Either.Either<Layout, string> } | undefined;
    const rows = expand(rawRows(path, options), ({ line, header, cells }) => {
      const key = header.join("\0");
      if (last?.key !== key) {
        last = { key, layout: checkedLayout(header, kind, columns) };
        const read = new Set([...findColumns(header, kind, columns).values()].flat());
        for (const name of header) names.add(name);
        for (const [at, name] of header.entries()) if (name !== "" && !read.has(at)) unread.add(name);
      }
      return Either.mapBoth(last.layout, {
        onLeft: (reason) => new InputError({ path, line, reason }),
        onRight: (layout) => [new Row(path, line, header, layout, cells, warn)],
      });
    });
    const verdict = Effect.suspend(() => {
      const reason = last === undefined ? "is empty: it has no rows" : lackingColumn([...names], kind, columns);
      if (reason !== undefined) return new InputError({ path, reason });
      return Effect.sync(() => options.onUnread([...unread]));
    });
    return Stream.concat(rows, Stream.execute(verdict));
  });

/** A workbook is a zip archive, and would pass for a folder of XML files. */
export const refuseWorkbook = (folder: string): Effect.Effect<void, InputError> =>
  Effect.flatMap(listFolder(folder), (entries) =>
    entries.some(({ name }) => name === "[Content_Types].xml" || name === "mimetype")
      ? new InputError({ path: folder, reason: 'is a workbook or an office file; save its sheet as "CSV UTF-8"' })
      : Effect.void,
  );
