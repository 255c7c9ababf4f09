/** Streams rows into a Parquet file, which appears whole or not at all. */
import { mkdir, open, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Effect, Stream } from "effect";
import type { TableName, TableRow } from "../schemas/evaluation/tables.js";
import { COLUMNS, type Column } from "./columns.js";
import { type AnalysisError, attempt, connect, exactGlob, scratchFolder, sqlText } from "./duckdb.js";

const WRITE_CHARACTERS = 256 * 1024;
const LEAST_READ_BYTES = 1024 * 1024;

/** Where the views look for a table's files. */
export const tableFolder = (outDir: string, runId: string, table: TableName): string =>
  join(outDir, "runs", runId, table);

/** DuckDB refuses half a surrogate pair, and JSON has no spelling for an infinite number. */
const storable = (_key: string, value: unknown): unknown => {
  if (typeof value === "string") return value.toWellFormed();
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
};

const jsonLine = <Row>(columns: ReadonlyArray<Column<Row>>, row: Row): string =>
  `${JSON.stringify(Object.fromEntries(columns.map(([name, , value]) => [name, value(row)])), storable)}\n`;

/** Returns the length in bytes of the longest line. */
const spool = <E, R>(lines: Stream.Stream<string, E, R>, path: string): Effect.Effect<number, E | AnalysisError, R> =>
  Effect.gen(function* () {
    const action = `write ${path}`;
    const file = yield* Effect.acquireRelease(
      attempt(action, () => open(path, "a")),
      (opened) => Effect.promise(() => opened.close()),
    );
    let pending = "";
    let longest = 0;
    const flush = attempt(action, () => {
      const text = pending;
      pending = "";
      return file.appendFile(text);
    });
    yield* Stream.runForEach(lines, (line) => {
      pending += line;
      longest = Math.max(longest, Buffer.byteLength(line));
      return pending.length < WRITE_CHARACTERS ? Effect.void : flush;
    });
    yield* flush;
    return longest;
  }).pipe(Effect.scoped);

/** Rows wait on disk beside the target, so DuckDB is not loaded until the last one is in, and disturbs no timing. */
export const writeTable = <Table extends TableName, E, R>(
  table: Table,
  rows: Stream.Stream<TableRow<Table>, E, R>,
  parquetPath: string,
): Effect.Effect<void, E | AnalysisError, R> =>
  Effect.gen(function* () {
    const action = `write ${parquetPath}`;
    const columns: ReadonlyArray<Column<TableRow<Table>>> = COLUMNS[table];
    const folder = dirname(resolve(parquetPath));
    yield* attempt(action, () => mkdir(folder, { recursive: true, mode: 0o700 }));
    const scratch = yield* scratchFolder(join(folder, ".writing-"));
    const spooled = join(scratch, "rows");
    const written = join(scratch, "table");
    const longest = yield* spool(
      Stream.map(rows, (row) => jsonLine(columns, row)),
      spooled,
    );

    // DuckDB bounds a row group by bytes only where it need not keep the order. A single thread keeps it anyway.
    const db = yield* connect({ threads: "1", preserve_insertion_order: "false" });
    yield* attempt(action, async () => {
      await db.run(`
        COPY (FROM read_json(
          ${sqlText(exactGlob(spooled))}, format = 'newline_delimited', hive_partitioning = false,
          maximum_object_size = ${Math.max(longest, LEAST_READ_BYTES)},
          columns = {${columns.map(([name, type]) => `${sqlText(name)}: ${sqlText(type)}`).join(", ")}}
        )) TO ${sqlText(written)} (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE_BYTES '16MB')`);
      const file = await open(written, "r+");
      await file.sync().finally(() => file.close());
      await rename(written, parquetPath);
    });
  }).pipe(Effect.scoped);
