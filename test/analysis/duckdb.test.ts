import { existsSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { attempt, connect } from "../../analysis/duckdb.js";

const ask = (sql, settings = {}) =>
  Effect.flatMap(connect(settings), (db) => attempt("ask", async () => (await db.runAndReadAll(sql)).getRows().flat()));
const once = (...given) => Effect.runPromise(Effect.scoped(ask(...given)));

const MAKE = "CREATE TABLE t AS SELECT 1; CREATE MACRO m() AS 2; SET VARIABLE v = 3; SELECT m() + getvariable('v')";
const LEFT = `SELECT count(*)::INT, getvariable('v') FROM (
  SELECT table_name FROM duckdb_tables() UNION ALL SELECT function_name FROM duckdb_functions() WHERE NOT internal)`;

it("gives each connection an empty database, beside another and after it", async () => {
  expect(await Effect.runPromise(Effect.scoped(Effect.all([ask(MAKE), ask(MAKE)])))).toEqual([[5], [5]]);
  expect(await once(LEFT)).toEqual([0, null]);
  await expect(once(`${MAKE}; SELECT error('broken')`)).rejects.toThrow("broken");
  expect(await once(LEFT)).toEqual([0, null]);
});

it("can spill in one connection after another, and leaves no folder", async () => {
  const sql = `CREATE TABLE big AS SELECT hash(range) FROM range(4000000);
    SELECT count(*) > 0, current_setting('temp_directory') FROM duckdb_temporary_files()`;
  for (const _ of [1, 2]) {
    const [spilled, folder] = await once(sql, { memory_limit: "16MB", threads: "1" });
    expect([spilled, existsSync(folder)]).toEqual([true, false]);
  }
});
