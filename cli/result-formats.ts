/** A query's result as a table, CSV or JSON. Nothing is given before the first rows, so an early error prints nothing. */
import { Chunk, Stream } from "effect";
import type { QueryResult, ResultRow } from "../analysis/query.js";
import type { InputError } from "../schemas/input-error.js";
import type { FileError } from "../text/files.js";
import { printable, table } from "./table.js";

type Result = QueryResult<InputError | FileError>;
type Text = Stream.Stream<string, InputError | FileError>;

/** Columns can be aligned only over rows that are in memory, so a longer result is several tables. */
const TABLE_ROWS = 5000;

const PLAIN_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands before it. */
const csvCell = (text: string | null): string => {
  if (text === null) return "";
  const inert = FORMULA.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
  return /^$|[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
};

const asCsv = ({ columns, rows }: Result, onTerminal: boolean): Text => {
  const line = (cells: ReadonlyArray<string | null>): string => {
    const text = cells.map(csvCell).join(",");
    return `${onTerminal ? printable(text) : text}\n`;
  };
  return Stream.zipWithIndex(rows).pipe(
    Stream.map(([row, at]) => (at === 0 ? line(columns) : "") + line(row.map(({ text }) => text))),
    Stream.orElseIfEmpty(() => line(columns)),
  );
};

const asJson = ({ columns, rows }: Result): Text => {
  const keys = columns.map((name) => JSON.stringify(name));
  // In a JSON column a bare carriage return is white space, which a terminal would be shown as an escape.
  const object = (row: ResultRow): string =>
    `{${row.map(({ json }, at) => `${keys[at]}:${json}`).join(",")}}`.replaceAll("\r", " ");
  return Stream.zipWithIndex(rows).pipe(
    Stream.map(([row, at]) => `${at === 0 ? "[" : ","}\n  ${object(row)}`),
    Stream.orElseIfEmpty(() => "["),
    Stream.concat(Stream.make("\n]\n")),
  );
};

/** The plan that EXPLAIN gives is a drawing in one cell. */
const asPlan = ({ rows }: Result): Text =>
  Stream.map(rows, ([, plan]) => (plan?.text ?? "").split("\n").map(printable).join("\n"));

const asGrid = ({ columns, rows }: Result): Text =>
  Stream.map(rows, (row) => row.map(({ text }) => text)).pipe(
    Stream.grouped(TABLE_ROWS),
    Stream.orElseIfEmpty(Chunk.empty<Array<string | null>>),
    Stream.zipWithIndex,
    Stream.map(([page, at]) => `${at === 0 ? "" : "\n"}${table(columns, Chunk.toReadonlyArray(page))}\n`),
  );

const asTable = (result: Result): Text =>
  result.columns.join() === "explain_key,explain_value" ? asPlan(result) : asGrid(result);

export const RESULT_FORMATS = { table: asTable, csv: asCsv, json: asJson };
