/** The views over every run in an output folder. They are plain SQL, so any DuckDB client can load them. */
import { existsSync } from "node:fs";
import { readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Effect, Record } from "effect";
import { type TableName, TableRows } from "../../schemas/evaluation/tables.js";
import { COLUMNS } from "./columns.js";
import { type AnalysisError, attempt, exactGlob, packagedSql, scratchFolder, sqlText } from "./duckdb.js";
import { tableFolder } from "./write-table.js";

export const TABLES: ReadonlyArray<TableName> = Record.keys(TableRows);

/** The empty first branch gives the view every column of this version, whichever versions wrote the files, if any. */
export const tableView = (table: TableName, globs: ReadonlyArray<string>): string => {
  const columns = COLUMNS[table].map(([name, type]) => `,\n  NULL::${type} AS "${name}"`).join("");
  const stored = `
UNION ALL BY NAME
SELECT parse_path(filename)[-3] AS run_id, * EXCLUDE (filename)
FROM read_parquet([${globs.map(sqlText).join(", ")}], union_by_name = true, filename = true, hive_partitioning = false)`;
  return `CREATE OR REPLACE VIEW ${table} AS
SELECT
  NULL::VARCHAR AS run_id${columns}
WHERE false${globs.length > 0 ? stored : ""};
`;
};

const namesIn = async (folder: string): Promise<Array<string>> => (existsSync(folder) ? readdir(folder) : []);

/** DuckDB fails on a glob that matches nothing. */
const storedGlobs = async (outDir: string, table: TableName): Promise<Array<string>> => {
  for (const runId of await namesIn(join(outDir, "runs"))) {
    const names = await namesIn(tableFolder(outDir, runId, table));
    if (names.some((name) => name.endsWith(".parquet"))) {
      return [join(tableFolder(exactGlob(outDir), "*", table), "*.parquet")];
    }
  }
  return [];
};

export const viewsSql = (outDir: string): Effect.Effect<string, AnalysisError> =>
  attempt(`list the runs in ${outDir}`, async () =>
    [
      "-- Views over the runs of recallgate, written again by each run. Load them with: duckdb -init views.sql\n",
      ...(await Promise.all(TABLES.map(async (table) => tableView(table, await storedGlobs(outDir, table))))),
      packagedSql("case-metrics"),
      "CREATE OR REPLACE VIEW case_metrics AS FROM score_cases('cases');\n",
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
