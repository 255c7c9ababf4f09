import { join } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";

const sql = (query, ...flags) => recallgate(["sql", query, "--out", tempFolder(), ...flags]);

it("prints numbers as JSON numbers with every digit, and nested values as JSON", async () => {
  const { stdout, json } = await sql(
    `SELECT count(*) AS n, 2 AS n, 0.50 AS decimal, 0.1::FLOAT AS float, 'nan'::DOUBLE AS nan, '7' AS text,
       9007199254740993 AS big, {list: [1::BIGINT, NULL], json: '{"a": [true]}'::JSON} AS nested,
       MAP {'k': 1.5} AS map, TIMESTAMP '2025-01-31 09:30:00' AS time, TIMESTAMPTZ '2025-01-31 09:30:00Z' AS instant
     FROM cases`,
    "--json",
  );
  const [{ big: _, instant, ...row }] = json();
  expect(row).toEqual({
    n: 0,
    "n:1": 2,
    decimal: 0.5,
    float: 0.1,
    nan: null,
    text: "7",
    nested: { list: [1, null], json: { a: [true] } },
    map: { k: 1.5 },
    time: "2025-01-31T09:30:00",
  });
  expect(Date.parse(instant)).toBe(Date.UTC(2025, 0, 31, 9, 30));
  expect(stdout).toContain('"big":9007199254740993,');
});

it("keeps formulas out of CSV and leaves numbers alone", async () => {
  const query = `SELECT -1.5 AS "=h", '-2' a, '=1+1' b, ' @x' c, '-1+2' d, 'x;=1' e, e'"\\n' f, '' g, NULL h, [1, 2] i`;
  expect((await sql(query, "--format", "csv")).stdout).toBe(
    `'=h,a,b,c,d,e,f,g,h,i\n-1.5,-2,'=1+1,' @x,'-1+2,"x;=1","""\n","",,"[1,2]"\n`,
  );
});

it("spells out control characters in a table", async () => {
  const { stdout } = await sql("SELECT chr(27) || '[2J' || chr(10) || 'row' AS text");
  expect(stdout.split("\n")[2]).toBe("\\u001b[2J\\nrow");
});

it("gives every row of a long result, and the columns of an empty one", async () => {
  expect((await sql("FROM range(6000)", "--json")).json()).toHaveLength(6000);
  expect((await sql("FROM range(6000)")).stdout.match(/\d+/g)).toHaveLength(6000);
  expect((await sql("FROM case_metrics", "--format", "json")).json()).toEqual([]);
  expect((await sql("SELECT run_id, id FROM gates", "--format", "csv")).stdout).toBe("run_id,id\n");
});

it.each([
  ["SELEC 1", [], /syntax error at or near "SELEC"/],
  ["FROM case_list", [], /The views are runs, cases/],
  ["/* nothing */ ;", [], /the query is empty/],
  ["SELECT $a", ["--param", "b=1"], /the query has no \$b/],
  ["SELECT 1", ["--json", "--format", "csv"], /contradict/],
])("exits 2 with a short message on %s %j", async (query, flags, message) => {
  const { code, stdout, stderr } = await sql(query, ...flags);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr.length).toBeLessThan(300);
});

it("fails when an error comes after the first rows", async () => {
  const { code, stderr } = await sql("SELECT if(range < 3000000, 1, error('late')) FROM range(4000000)", "--json");
  expect([code, stderr]).toEqual([2, expect.stringContaining("late")]);
});

it("names a missing output folder", async () => {
  const out = join(tempFolder(), "absent");
  const { code, stderr } = await recallgate(["sql", "FROM runs", "--out", out]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${out}: no such folder`)]);
});
