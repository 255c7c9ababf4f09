import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagedSql } from "../../../analysis/duckdb.js";
import { TABLES } from "../../../analysis/tables.js";
import { recallgate } from "../../support/cli.js";
import { tempFile } from "../../support/files.js";
import { copyOfKept, KEPT, rowsFrom } from "../../support/stored-runs.js";

it.each(readdirSync("fixtures/runs"))("still reads the kept run of %s, which names no folder", async (format) => {
  const out = join("fixtures/runs", format);
  for (const table of TABLES) {
    const rows = await rowsFrom(out, `FROM ${table}`);
    expect(rows.length).toBeGreaterThan(0);
    expect(JSON.stringify(rows)).not.toMatch(/"\/|:\\\\/);
  }
  expect(readFileSync(join(out, "runs", "kept", "report.json"), "utf8")).not.toMatch(/"\/|:\\\\/);
  expect(await rowsFrom(out, packagedSql("saved/audit"))).toMatchObject([{ run_id: "kept", disagreeing: 0 }]);
  const ranks = "SELECT case_id, first_rank FROM case_outcomes WHERE backend = 'sqlite' AND NOT passed ORDER BY 1";
  expect(await rowsFrom(out, ranks)).toEqual([
    { case_id: "missed", first_rank: null },
    { case_id: "second", first_rank: 2 },
  ]);
});

it("compares a run with the last passing one, of an older format, and shows a lowered threshold", async () => {
  const out = copyOfKept();
  const keptPath = join(out, "runs", "kept", "report.json");
  writeFileSync(keptPath, readFileSync(keptPath, "utf8").replace(/(?<="startedAt": ")\d+/, "2020"));
  const limits = tempFile("limits.json", '{"version": "eased", "gates": {"adversarial.expired-memory": 0.5}}');
  const flags = ["--only", "adversarial.expired", "--dataset", join(KEPT, "tiny.jsonl"), "--backend", "sqlite"];
  const { code, json } = await recallgate([
    ...["run", "quick", ...flags, "--thresholds", limits],
    ...["--out", out, "--run-id", "now", "--json"],
  ]);
  const { comparison, lowered } = json();
  expect(code).toBe(0);
  expect(comparison).toMatchObject({ before: "kept", after: "now", cases: { worse: 0, better: 0 } });
  expect(comparison.metrics).toContainEqual(
    expect.objectContaining({ suite: "tiny", metric: "mrr", after: 0.625, p: 1 }),
  );
  expect(lowered).toEqual([{ id: "adversarial.expired-memory", from: 1, to: 0.5, fromVersion: 1, fromRun: "kept" }]);

  const written = (name) => readFileSync(join(out, "runs", "now", name), "utf8");
  for (const text of [written("report.html"), written("summary.md")]) {
    expect(text).toContain("paired with run kept, none changed");
    expect(text).toContain("was eased from 1 (version 1, run kept) to 0.5 (version eased)");
  }
  expect(written("report.html")).toMatch(/<h1>Passed<.*The last 2 quick runs.*<code>second<.*found at rank 2/s);
  expect(written("junit.xml")).toContain('tests="1" failures="0"');
});
