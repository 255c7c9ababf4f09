import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Stream } from "effect";
import { expect, it } from "vitest";
import { compareRuns } from "../../../analysis/compare.js";
import { packagedSql } from "../../../analysis/duckdb.js";
import { causesOf } from "../../../analysis/gate-cases.js";
import { decideOwnGatesAgain } from "../../../analysis/own-gates.js";
import { storedCases, TABLES } from "../../../analysis/tables.js";
import { Report } from "../../../schemas/evaluation/report.js";
import { ownGatesOf } from "../../../scoring/own-gates.js";
import { readJson } from "../../../text/files.js";
import { tempFile } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { run } from "../../support/repositories.js";
import { copyOfKept, KEPT, keptReport, rowsFrom } from "../../support/stored-runs.js";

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

it("reads all that format 2 added, and compares it with format 1", async () => {
  const out = "fixtures/runs/format-2";
  const report = await run(readJson(join(out, "runs", "kept", "report.json"), Report));
  expect(report).toMatchObject({
    format: 2,
    provenance: { labels: { purpose: "fixture" }, backends: { mine: "3.1" } },
  });
  expect(report.tags).toContainEqual(expect.objectContaining({ backend: "mine", tag: "reworded", errors: 1 }));
  expect(await rowsFrom(out, "SELECT revision, labels->>'purpose' AS purpose FROM runs")).toEqual([
    { revision: expect.stringMatching(/^[0-9a-f]{40}$/), purpose: "fixture" },
  ]);
  const records = [
    ...(await run(Stream.runCollect(storedCases(join(out, "runs/kept/cases/evaluate_tiny_mine.parquet"))))),
  ];
  expect(records.slice(-2)).toMatchObject([
    { caseId: "missed", errorMessage: expect.stringContaining("HTTP 503") },
    {
      answers: 1,
      forbidden: ["outage"],
      figures: { "reported:usd": 0.25 },
      observed: [{ sources: ["retry"], holdsAnswer: true }],
    },
  ]);

  const now = { out, run: report };
  const failed = report.gates.filter(({ status }) => status === "fail");
  expect(await run(causesOf(now, failed, { definitions: [], limit: 9 }))).toEqual(report.causes);
  const drop = ownGatesOf({ dataset: "tiny", backend: "sqlite", metric: "mrr", maxDrop: 0.01 });
  const claims = report.gates.map((row) => ({ ...row, reference: row.reference && { ...row.reference, value: 0 } }));
  expect(await run(decideOwnGatesAgain(drop, { out, id: "kept" }, claims, true))).toMatchObject([
    { status: "pass", cases: 4, reference: { value: 0.625 } },
  ]);
  const { comparison } = await run(compareRuns({ out: KEPT, run: keptReport }, now, { limit: 9, suites: ["tiny"] }));
  expect(comparison.pairing).toMatchObject(Array(2).fill({ paired: 4, added: 1, byLabels: 4 }));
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
