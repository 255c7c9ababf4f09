import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { sqlText } from "../../analysis/duckdb.js";
import { tableFolder } from "../../analysis/layout.js";
import { runQuery } from "../../analysis/query.js";
import { recomputeMetrics } from "../../analysis/recompute.js";
import { writeTable, writeViews } from "../../analysis/tables.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";

const store = async (out, runId, table, rows) => {
  const path = join(tableFolder(out, runId, table), "part.parquet");
  await Effect.runPromise(writeTable(table, Stream.fromIterable(rows), path));
  return path;
};

const querying = (out, sql) => Effect.scoped(Effect.flatMap(runQuery(out, sql), ({ rows }) => Stream.runCollect(rows)));
const query = async (out, sql) =>
  Array.from(await Effect.runPromise(querying(out, sql)), (row) => row.map(({ json }) => JSON.parse(json)));

it("gives back what was written to each table", async () => {
  const out = tempFolder();
  const environment = { node: "20", cpus: [1] };
  const provenance = { revision: "abc", dirty: true, labels: { "it's": '"x"' }, backends: { b: null } };
  await store(out, "007", "runs", [{ pipeline: "quick", startedAt: 1500, version: "1", environment, provenance }]);
  const compared = { reads: { suite: "s", metric: "mrr" }, reference: { runId: "006", pinned: false, value: 0.5 } };
  await store(out, "007", "gates", [
    { id: "g", status: "pass", required: true, value: 1 / 0, threshold: 0.1, cases: 3, ...compared },
  ]);
  await store(out, "007", "metrics", [{ suite: "s", backend: "b", metric: "mrr", value: 1 / 3, cases: 3 }]);
  await store(out, "007", "timings", [{ stage: "ingest", backend: "b", milliseconds: 0.25 }]);
  const text = "'); \"\n\0 \u2028 😀";
  await store(out, "007", "cases", [
    caseRecord(["a"], [{ documentId: "a", start: 1, end: 2 }], { query: `${text}\ud83d` }),
  ]);

  expect(await query(out, "FROM runs")).toEqual([
    ["007", "quick", null, "1970-01-01T00:00:01.5", null, "1", environment, ...Object.values(provenance)],
  ]);
  expect(await query(out, "SELECT * REPLACE (isinf(value) AS value) FROM gates")).toEqual([
    ["007", "g", "pass", true, null, null, true, 0.1, 3, null, null, "s", "mrr", null, "006", 0.5],
  ]);
  expect(await query(out, "FROM metrics")).toEqual([["007", "s", "b", null, "mrr", 1 / 3, 3, null, null]]);
  expect(await query(out, "FROM timings")).toEqual([
    ["007", "ingest", null, "b", null, 0.25, null, null, null, null, null],
  ]);
  expect(await query(out, "SELECT observed, query FROM cases")).toMatchObject([
    [[{ document_id: "a", session: null, score: 1, start_byte: 1, end_byte: 2 }], `${text}\ufffd`],
  ]);
});

it("keeps the order of rows, also of one larger than DuckDB's default limit", async () => {
  const out = tempFolder();
  const ids = Array.from({ length: 5000 }, (_, at) => String(at));
  const rows = ids.map((caseId) => caseRecord(["a"], [], { caseId, query: caseId === "9" ? "x".repeat(34e6) : null }));
  await store(out, "r", "cases", rows);
  expect((await query(out, "SELECT case_id FROM cases")).flat()).toEqual(ids);
});

it("leaves the earlier file and nothing else when the rows fail", async () => {
  const out = tempFolder();
  const path = await store(out, "r", "cases", [caseRecord(["a"], [])]);
  const before = readFileSync(path);
  const failing = Stream.concat(Stream.make(caseRecord(["b"], [])), Stream.fail("broken"));
  expect(await Effect.runPromise(Effect.flip(writeTable("cases", failing, path)))).toBe("broken");
  expect(readFileSync(path)).toEqual(before);
  expect(readdirSync(tableFolder(out, "r", "cases"))).toEqual(["part.parquet"]);
});

const ODD_NAMES = ["it's [a] suite=x é", "{a,b} $1 %20"];
if (process.platform !== "win32") ODD_NAMES.push('"a"', "d?c*", "**");

it.each(ODD_NAMES)("works in a folder named %s, also from views.sql in another client", async (name) => {
  const parent = tempFolder();
  const out = join(parent, name);
  await store(join(parent, "decoy"), "decoy", "cases", [caseRecord(["a"], [])]);
  const path = await store(out, "night's [1]", "cases", [caseRecord(["a"], ["x", "a"])]);
  await Effect.runPromise(writeViews(out));

  const instance = await DuckDBInstance.create();
  const client = await instance.connect();
  await client.run(readFileSync(join(out, "views.sql"), "utf8"));
  const result = await client.runAndReadAll("SELECT run_id, suite, value FROM case_metrics WHERE metric = 'mrr'");
  expect(result.getRows()).toEqual([["night's [1]", "suite", 0.5]]);
  client.closeSync();
  instance.closeSync();
  expect(await Effect.runPromise(recomputeMetrics([path]))).toContainEqual(
    expect.objectContaining({ metric: "mrr", value: 0.5, cases: 1 }),
  );
});

it("reads runs of other versions, and scores only their rankings", async () => {
  const out = tempFolder();
  await store(out, "now", "cases", [caseRecord(["a"], ["a"])]);
  mkdirSync(tableFolder(out, "later", "cases"), { recursive: true });
  const later = "SELECT 'check' AS kind, true AS passed, [{document_id: 'a', tokens: 7}] AS observed";
  await query(out, `COPY (${later}) TO ${sqlText(join(tableFolder(out, "later", "cases"), "part.parquet"))}`);

  expect(
    await query(
      out,
      "SELECT run_id, kind, latency_ms, observed[1].document_id, observed[1].score FROM cases ORDER BY 1",
    ),
  ).toEqual([
    ["later", "check", null, "a", null],
    ["now", "ranking", 1.5, "a", 1],
  ]);
  expect(await query(out, "SELECT run_id, value FROM case_metrics WHERE metric = 'map'")).toEqual([["now", 1]]);
});

it("names a damaged file", async () => {
  const out = tempFolder();
  const path = await store(out, "r", "gates", []);
  writeFileSync(path, "cut");
  expect((await Effect.runPromise(Effect.flip(querying(out, "FROM gates")))).message).toContain(path);
});

it.skipIf(process.platform === "win32")("says why a folder with a backslash in its name cannot be used", async () => {
  await expect(store(join(tempFolder(), "a\\b"), "r", "gates", [])).rejects.toThrow(/backslash in its name/);
});
