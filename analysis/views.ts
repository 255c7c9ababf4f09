/** The views over every run in an output folder. They are plain SQL, so any DuckDB client can load them. */
import { existsSync } from "node:fs";
import { readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Record } from "effect";
import { type TableName, TableRows } from "../schemas/evaluation/tables.js";
import { COLUMNS } from "./columns.js";
import { type AnalysisError, attempt, exactGlob, packagedSql, scratchFolder, sqlText } from "./duckdb.js";
import { tableFolder } from "./write-table.js";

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
