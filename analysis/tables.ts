/**
 * A run's tables as Parquet files: their columns, how they are written (whole or not at all) and read back, and the
 * views over every run in an output folder. The views are plain SQL, so any DuckDB client can load them.
 */

import { existsSync } from "node:fs";
import { mkdir, open, readdir, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Effect, Record, Schema, Stream } from "effect";
import type { CaseRecord, CheckRecord } from "../schemas/evaluation/records.js";
import { type TableName, type TableRow, TableRows } from "../schemas/evaluation/records.js";
import {
  type AnalysisError,
  analysisError,
  attempt,
  connect,
  exactGlob,
  packagedSql,
  scratchFolder,
  sqlText,
} from "./duckdb.js";
import { tableFolder } from "./layout.js";

type Column<Row> = readonly [name: string, sqlType: string, value: (row: Row) => unknown];

const RANGE = "start_byte BIGINT, end_byte BIGINT";

const JUDGED =
  "sources VARCHAR[], sessions VARCHAR[], tokens BIGINT, holds_answer BOOLEAN, shows_answer BOOLEAN, unknown_id VARCHAR, text VARCHAR";

const instant = (millis: number | null | undefined): string | null =>
  typeof millis === "number" ? new Date(millis).toISOString() : null;

type CaseValue = (row: TableRow<"cases">) => unknown;

const ofRanking =
  (value: (row: CaseRecord) => unknown): CaseValue =>
  (row) =>
    "rules" in row ? null : value(row);

const ofCheck =
  (value: (row: CheckRecord) => unknown): CaseValue =>
  (row) =>
    "rules" in row ? value(row) : null;

export const COLUMNS: { readonly [Table in TableName]: ReadonlyArray<Column<TableRow<Table>>> } = {
  runs: [
    ["pipeline", "VARCHAR", (row) => row.pipeline],
    ["status", "VARCHAR", (row) => row.status],
    ["started_at", "TIMESTAMP", (row) => instant(row.startedAt)],
    ["finished_at", "TIMESTAMP", (row) => instant(row.finishedAt)],
    ["version", "VARCHAR", (row) => row.version],
    ["environment", "JSON", (row) => row.environment],
    ["revision", "VARCHAR", (row) => row.provenance?.revision],
    ["dirty", "BOOLEAN", (row) => row.provenance?.dirty],
    ["labels", "JSON", (row) => row.provenance?.labels],
    ["backend_versions", "JSON", (row) => row.provenance?.backends],
  ],
  cases: [
    ["suite", "VARCHAR", (row) => row.suite],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["case_id", "VARCHAR", (row) => row.caseId],
    ["kind", "VARCHAR", (row) => ("rules" in row ? "check" : "ranking")],
    ["tags", "VARCHAR[]", (row) => row.tags],
    [
      "expected",
      `STRUCT(document_id VARCHAR, ${RANGE}, relevance BIGINT)[]`,
      ofRanking((row) =>
        row.expected.map(({ documentId, start, end, relevance = 1 }) => ({
          document_id: documentId,
          start_byte: start,
          end_byte: end,
          relevance,
        })),
      ),
    ],
    ["expected_sessions", "VARCHAR[]", ofRanking((row) => row.expectedSessions)],
    [
      "observed",
      `STRUCT(document_id VARCHAR, session VARCHAR, score DOUBLE, ${RANGE}, ${JUDGED})[]`,
      ofRanking((row) =>
        row.observed.map(({ documentId, start, end, holdsAnswer, showsAnswer, unknownId, ...hit }) => ({
          ...hit,
          document_id: documentId,
          start_byte: start,
          end_byte: end,
          holds_answer: holdsAnswer,
          shows_answer: showsAnswer,
          unknown_id: unknownId,
        })),
      ),
    ],
    ["expected_facts", "JSON", ofCheck((row) => row.expectedFacts)],
    ["observed_facts", "JSON", ofCheck((row) => row.observedFacts)],
    [
      "rules",
      "STRUCT(metric VARCHAR, total VARCHAR, measure VARCHAR, fact VARCHAR, k BIGINT, tag VARCHAR, if_failed DOUBLE)[]",
      ofCheck((row) => row.rules.map(({ ifFailed, ...rule }) => ({ ...rule, if_failed: ifFailed }))),
    ],
    ["latency_ms", "DOUBLE", (row) => row.latencyMs],
    ["error", "VARCHAR", (row) => row.error],
    ["query", "VARCHAR", (row) => row.query],
    ["digest", "VARCHAR", (row) => row.digest],
    ["haystack", "VARCHAR", (row) => row.haystack],
    ["error_message", "VARCHAR", (row) => row.errorMessage],
    ["retries", "BIGINT", (row) => row.retries],
    ["kept_from", "VARCHAR", (row) => row.keptFrom],
    ["answers", "BIGINT", ofRanking((row) => row.answers)],
    ["forbidden", "VARCHAR[]", ofRanking((row) => row.forbidden)],
    ["expects_nothing", "BOOLEAN", ofRanking((row) => row.expectsNothing)],
    ["extra_metrics", "VARCHAR[]", ofRanking((row) => row.extraMetrics)],
    [
      "figures",
      "STRUCT(metric VARCHAR, value DOUBLE)[]",
      ofRanking(({ figures }) => figures && Object.entries(figures).map(([metric, value]) => ({ metric, value }))),
    ],
  ],
  metrics: [
    ["suite", "VARCHAR", (row) => row.suite],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["metric", "VARCHAR", (row) => row.metric],
    ["value", "DOUBLE", (row) => row.value],
    ["cases", "BIGINT", (row) => row.cases],
    ["low", "DOUBLE", (row) => row.interval?.[0]],
    ["high", "DOUBLE", (row) => row.interval?.[1]],
  ],
  gates: [
    ["id", "VARCHAR", (row) => row.id],
    ["status", "VARCHAR", (row) => row.status],
    ["required", "BOOLEAN", (row) => row.required],
    ["scale", "VARCHAR", (row) => row.scale],
    ["backend", "VARCHAR", (row) => row.backend],
    ["value", "DOUBLE", (row) => row.value],
    ["threshold", "DOUBLE", (row) => row.threshold],
    ["cases", "BIGINT", (row) => row.cases],
    ["comparison", "VARCHAR", (row) => row.comparison],
    ["reason", "VARCHAR", (row) => row.reason],
    ["suite", "VARCHAR", (row) => row.reads?.suite],
    ["metric", "VARCHAR", (row) => row.reads?.metric],
    ["tag", "VARCHAR", (row) => row.reads?.tag],
    ["reference_run", "VARCHAR", (row) => row.reference?.runId],
    ["reference_value", "DOUBLE", (row) => row.reference?.value],
  ],
  timings: [
    ["stage", "VARCHAR", (row) => row.stage],
    ["operation", "VARCHAR", (row) => row.operation],
    ["backend", "VARCHAR", (row) => row.backend],
    ["scale", "VARCHAR", (row) => row.scale],
    ["milliseconds", "DOUBLE", (row) => row.milliseconds],
    ["round", "BIGINT", (row) => row.round],
    ["bytes", "BIGINT", (row) => row.bytes],
    ["correct", "BOOLEAN", (row) => row.correct],
    ["runner", "VARCHAR", (row) => row.runner],
    ["documents", "BIGINT", (row) => row.documents],
  ],
};

const WRITE_CHARACTERS = 256 * 1024;
const LEAST_READ_BYTES = 1024 * 1024;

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

const decodeRows = Schema.decodeUnknownSync(Schema.Array(Schema.Tuple(Schema.parseJson(TableRows.cases))));

/** Streams a Parquet file of cases back as records, all or those of one suite on one backend. */
export const storedCases = (
  path: string,
  only?: Pick<TableRow<"cases">, "suite" | "backend">,
): Stream.Stream<TableRow<"cases">, AnalysisError> =>
  Effect.gen(function* () {
    const action = `read ${path}`;
    const db = yield* connect({ threads: "1" });
    const result = yield* attempt(action, async () => {
      await db.run(tableView("cases", [exactGlob(path)]));
      return db.stream(packagedSql("stored-cases"), { suite: only?.suite ?? null, backend: only?.backend ?? null });
    });
    const batches = Stream.fromAsyncIterable(result.yieldRows(), analysisError(action));
    return Stream.mapConcat(batches, (rows) => decodeRows(rows).flat());
  }).pipe(Stream.unwrapScoped);

export const TABLES: ReadonlyArray<TableName> = Record.keys(TableRows);

/**
 * Every file is read into the columns of this version, by name, whichever version wrote it. Letting DuckDB unite the
 * files' own columns would hold all their footers in memory, at about 300 KB a file.
 */
export const tableView = (table: TableName, globs: ReadonlyArray<string>, name: string = table): string => {
  const columns = COLUMNS[table];
  const start = `CREATE OR REPLACE VIEW ${name} AS\nSELECT`;
  if (globs.length === 0) {
    const nulls = columns.map(([column, type]) => `,\n  NULL::${type} AS "${column}"`).join("");
    return `${start} NULL::VARCHAR AS run_id${nulls}\nWHERE false;\n`;
  }
  const schema = columns.map(
    ([column, type]) => `  ${sqlText(column)}: {name: ${sqlText(column)}, type: ${sqlText(type)}, default_value: NULL}`,
  );
  return `${start} parse_path(filename)[-3] AS run_id, * EXCLUDE (filename)
FROM read_parquet([${globs.map(sqlText).join(", ")}], filename = true, hive_partitioning = false, schema = MAP {
${schema.join(",\n")}
});
`;
};

const namesIn = async (folder: string): Promise<Array<string>> => (existsSync(folder) ? readdir(folder) : []);

export const tableFiles = async (outDir: string, runId: string, table: TableName): Promise<Array<string>> => {
  const folder = tableFolder(outDir, runId, table);
  return (await namesIn(folder))
    .filter((name) => name.endsWith(".parquet"))
    .sort()
    .map((name) => join(folder, name));
};

export const hasTable = async (outDir: string, runId: string, table: TableName): Promise<boolean> =>
  (await tableFiles(outDir, runId, table)).length > 0;

/** DuckDB fails on a glob that matches nothing. */
const storedGlobs = async (outDir: string, table: TableName): Promise<Array<string>> => {
  for (const runId of await namesIn(join(outDir, "runs"))) {
    if (await hasTable(outDir, runId, table)) return [join(tableFolder(exactGlob(outDir), "*", table), "*.parquet")];
  }
  return [];
};

/** A view of one run's table, whose cost does not grow with the runs beside it. */
export const runView = async (
  { out, id }: { readonly out: string; readonly id: string },
  table: TableName,
  name: string = table,
): Promise<string> => {
  const glob = join(exactGlob(tableFolder(out, id, table)), "*.parquet");
  return tableView(table, (await hasTable(out, id, table)) ? [glob] : [], name);
};

export const viewsSql = (outDir: string): Effect.Effect<string, AnalysisError> =>
  attempt(`list the runs in ${outDir}`, async () =>
    [
      "-- Views over the runs of recallgate, written again by each run. Load them with: duckdb -init views.sql\n",
      ...(await Promise.all(TABLES.map(async (table) => tableView(table, await storedGlobs(outDir, table))))),
      "CREATE OR REPLACE MACRO latest_run() AS (SELECT arg_max(run_id, started_at) FROM runs);\n",
      packagedSql("case-metrics"),
      "CREATE OR REPLACE VIEW case_metrics AS FROM score_cases('cases');",
      "CREATE OR REPLACE VIEW case_outcomes AS FROM judge_cases('cases');\n",
    ].join("\n"),
  );

/** Writes `views.sql` into the output folder. Call it after the run's tables are written. */
export const writeViews = (outDir: string): Effect.Effect<void, AnalysisError> =>
  Effect.gen(function* () {
    const sql = yield* viewsSql(outDir);
    const path = join(outDir, "views.sql");
    const draft = join(yield* scratchFolder(join(outDir, ".writing-")), "views");
    yield* attempt(`write ${path}`, async () => {
      await writeFile(draft, sql);
      await rename(draft, path);
    });
  }).pipe(Effect.scoped);
