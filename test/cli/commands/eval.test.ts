import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { recallgate } from "../../support/cli.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { recallgate as inProcess } from "../../support/in-process.js";
import { rowsFrom } from "../../support/stored-runs.js";
import { suiteFile, suiteLines } from "../../support/suites.js";

const evaluate = (dataset: string, out: string, ...more: string[]) =>
  inProcess(["eval", "--dataset", dataset, "--out", out, ...more]);

it("scores both backends and leaves records, but no text, in a private folder", async () => {
  const out = join(tempFolder(), "out");
  const { runId, backends } = (await recallgate(["eval", "--dataset", suiteFile(), "--out", out, "--json"])).json();
  const perfect = { cases: 3, errors: 0, metrics: { "recall@1": 1, mrr: 1 } };
  expect(backends).toMatchObject({ archive: perfect, sqlite: perfect });
  if (process.platform !== "win32") expect(statSync(out).mode & 0o777).toBe(0o700);

  const cases = await rowsFrom(out, "FROM cases");
  expect(cases).toHaveLength(6);
  const files = readdirSync(out, { recursive: true })
    .map((name) => join(out, name))
    .filter((path) => statSync(path).isFile());
  expect([JSON.stringify(cases), ...files.map((path) => readFileSync(path, "latin1"))].join()).not.toMatch(
    /zebra|confidential/,
  );
  expect(existsSync(join(out, "runs", runId, "work"))).toBe(false);

  const artifacts = files.filter((path) => path.includes("artifacts"));
  expect(artifacts).toHaveLength(6);
  for (const path of artifacts) {
    const { cpu, memoryBytes, filesystem, versions } = JSON.parse(readFileSync(path, "utf8")).environment;
    expect([cpu, memoryBytes, filesystem].every(Boolean)).toBe(true);
    expect(versions).toMatchObject({
      node: process.versions.node,
      recallgate: expect.any(String),
      rocksdb: expect.stringMatching(/^\d+\./),
    });
  }
});

it("keeps queries when asked, and a suite's name as text in paths, the page and the terminal", async () => {
  const out = tempFolder();
  const name = "../<script>\u001b[2J'";
  const { code, stdout, stderr } = await evaluate(
    suiteFile({ name }),
    out,
    "--keep-text",
    "--backend",
    "sqlite",
    "--run-id",
    "r",
  );
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain("\u001b");
  expect(readFileSync(join(out, "runs/r/report.html"), "utf8")).toContain("&#60;script&#62;");
  expect(readFileSync(join(out, "runs/r/report.html"), "utf8")).not.toContain("<script");
  expect(await rowsFrom(out, "SELECT suite, query FROM cases WHERE case_id = 'c0'")).toEqual([
    { suite: name, query: "zebra0x" },
  ]);
});

it("names the file, line and field of a malformed data set, and leaves its run id free", async () => {
  const out = tempFolder();
  const lines = suiteLines();
  const dataset = tempFile("bad.jsonl", lines.with(6, lines[6].replace('"zebra2x"', "7")).join("\n"));
  const refused = await evaluate(dataset, out, "--run-id", "r", "--json");
  expect([refused.code, refused.stdout]).toEqual([2, ""]);
  expect(refused.stderr).toContain(`${dataset}, line 7, field "query"`);
  expect(readdirSync(join(out, "runs"))).toEqual([]);

  writeFileSync(dataset, `\ufeff${lines.join("\r\n\r\n")}`);
  expect((await evaluate(dataset, out, "--run-id", "r", "--json")).json().backends.sqlite.metrics.mrr).toBe(1);
});

it.each([
  ["--run-id", "../r", "a run id is"],
  ["--run-id", "..", "a run id is"],
  ["--backend", "sqlight", 'unknown backend "sqlight"'],
])("refuses %s %s and creates nothing", async (flag, value, message) => {
  const folder = tempFolder();
  const { code, stderr } = await evaluate(suiteFile(), join(folder, "out"), flag, value);
  expect([code, stderr, readdirSync(folder)]).toEqual([2, expect.stringContaining(message), []]);
});
