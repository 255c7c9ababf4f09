/**
 * CSV and TSV as people and spreadsheets save them. The header is the row, near the top, that names the most known
 * columns, and the separator is the one under which it does.
 */
import { pipeline, Readable } from "node:stream";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseText } from "csv-parse/sync";
import { Effect, Either, Predicate, Schema, Stream } from "effect";
import { InputError } from "../../schemas/input-error.js";
import { fileError } from "../../text/lines.js";
import { firstBlock, readBlocks } from "../packed.js";

export interface DelimitedRow {
  /** Where it begins, from 1. */
  readonly line: number;
  readonly cells: ReadonlyArray<string>;
}

export interface Dialect {
  readonly delimiter: string;
  readonly header: DelimitedRow;
  /** How many rows with text stand above the header, other than a spreadsheet's `sep=;`. */
  readonly skipped: number;
}

/** With one column they all fit. A tab is first, since it is the least likely to be part of a question. */
const DELIMITERS = ["\t", ",", ";", "|"];
const HEADER_WITHIN_ROWS = 30;
const LARGEST_ROW = 64 * 1024 * 1024;
/** What stands below the header of a table in Markdown. */
const RULE = /^:?-{3,}:?$/;
const LINE_BREAK = /\r\n|\r|\n/g;

const optionsOf = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ["\r\n", "\n", "\r"],
  ltrim: true,
  relax_column_count: true,
  // People type quotation marks within a cell without quoting the cell.
  relax_quotes: true,
  max_record_size: LARGEST_ROW,
});

const Cells = Schema.Array(Schema.String);
const isRawRecord = Schema.is(Schema.Struct({ raw: Schema.String, record: Cells }));

/** With spaces after its closing quotation mark, a cell is parsed as if it were not quoted. */
const cleaned = (cell: string): string =>
  (/^".*"[ \t]+$/s.test(cell) ? cell.trim().slice(1, -1) : cell).replace(LINE_BREAK, "\n").trim();

const linesOf = (cells: ReadonlyArray<string>): number =>
  cells.reduce((lines, cell) => lines + (cell.match(LINE_BREAK)?.length ?? 0), 1);

const QUOTING = 'put the cell between quotation marks, and write each one within it twice ("")';

/** Lenient quoting would let one stray quotation mark swallow the rows below it. */
const isStrictlyQuoted = (raw: string, delimiter: string): boolean =>
  Either.isRight(Either.try(() => parseText(raw, { ...optionsOf(delimiter), relax_quotes: false, rtrim: true })));

async function* textOf(path: string): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for await (const block of readBlocks(path)) yield decoder.decode(block, { stream: true });
  yield decoder.decode();
}

const NOT_UTF8 = 'is not UTF-8 text; save it as UTF-8, which a spreadsheet calls "CSV UTF-8"';

async function* rowsOf(path: string, delimiter: string): AsyncGenerator<DelimitedRow> {
  let line = 1;
  const parser = parse({ ...optionsOf(delimiter), raw: true });
  try {
    for await (const row of pipeline(Readable.from(textOf(path)), parser, () => {})) {
      if (!isRawRecord(row)) continue;
      const lines = linesOf(row.record);
      if (lines > 1 && !isStrictlyQuoted(row.raw, delimiter))
        throw new InputError({ path, line, reason: `has a quotation mark that is not closed in its cell; ${QUOTING}` });
      const cells = row.record.map(cleaned);
      if (cells.some((cell) => cell !== "" && !RULE.test(cell))) yield { line, cells };
      line += lines;
    }
  } catch (cause) {
    if (Predicate.hasProperty(cause, "code") && cause.code === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw new InputError({ path, reason: NOT_UTF8 });
    if (!(cause instanceof CsvError)) throw cause;
    const what = cause.code === "CSV_MAX_RECORD_SIZE" ? `a row of over ${LARGEST_ROW} bytes, or ` : "";
    throw new InputError({
      path,
      line,
      reason: `has ${what}a quotation mark that is never closed, here or below; ${QUOTING}`,
    });
  }
}

/** The rows below the header that have any text. */
export const delimitedRows = (path: string, { delimiter, header }: Dialect): Stream.Stream<DelimitedRow, InputError> =>
  Stream.suspend(() => Stream.fromAsyncIterable(rowsOf(path, delimiter), (cause) => fileError(path, cause))).pipe(
    // Files that were joined repeat their header.
    Stream.filter(
      ({ line, cells }) => line > header.line && cells.join("\0").replace("\uFEFF", "") !== header.cells.join("\0"),
    ),
  );

const topRows = (text: string, delimiter: string): ReadonlyArray<DelimitedRow> => {
  const options = { ...optionsOf(delimiter), to: HEADER_WITHIN_ROWS, skip_records_with_error: true };
  let line = 1;
  return parseText(text, options).flatMap((record) => {
    const row = { line, cells: record.map(cleaned) };
    line += linesOf(record);
    return row.cells.some(Boolean) ? [row] : [];
  });
};

/** `known` counts the known columns in a row. Where no row has any, the widest of the first rows is taken. */
export const findDialect = (
  path: string,
  known: (cells: ReadonlyArray<string>) => number,
): Effect.Effect<Dialect, InputError> =>
  Effect.gen(function* () {
    const block = yield* firstBlock(path);
    if (block.includes(0)) return yield* new InputError({ path, reason: `holds NUL bytes, so it ${NOT_UTF8}` });
    const text = new TextDecoder().decode(block);
    const [best] = DELIMITERS.flatMap((delimiter) =>
      topRows(text, delimiter)
        .filter(({ cells }) => !/^sep=/i.test(cells[0] ?? ""))
        .map((header, skipped) => ({ delimiter, header, skipped, score: known(header.cells) })),
    ).sort(
      (one, other) =>
        other.score - one.score ||
        (one.score > 0 ? 0 : one.skipped - other.skipped) ||
        other.header.cells.filter(Boolean).length - one.header.cells.filter(Boolean).length,
    );
    return best ?? (yield* new InputError({ path, reason: "is empty: it has no documents or cases" }));
  });
