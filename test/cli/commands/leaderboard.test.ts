import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { suiteLines } from "../../support/suites.js";

/** Finds the documents of the first two cases only, and says that a cache spared it five seconds. */
const WEAK = `
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, query = "" } = JSON.parse(line);
  const found = /zebra([01])x/.exec(query);
  const result = op === "capabilities"
    ? { protocol: 2, operations: ["put", "search"], version: "<b>1 | [2](x)" }
    : { hits: found ? [{ documentId: "d" + found[1] }] : [], figures: { "load-saved-ms": 5000 } };
  console.log(JSON.stringify({ id, result }));
}`;

it("ranks the backends, shows the losses, resumes, and is written again from its runs", async () => {
  const cwd = tempFolder();
  const config = { backends: { weak: { command: "node weak.mjs" } }, datasets: { zebras: { path: "suite.jsonl" } } };
  writeFileSync(join(cwd, "recallgate.config.json"), JSON.stringify(config));
  writeFileSync(join(cwd, "weak.mjs"), WEAK);
  writeFileSync(join(cwd, "suite.jsonl"), suiteLines({ size: 10 }).join("\n"));
  const leaderboard = (...args) => recallgate(["leaderboard", "--json", ...args], { cwd });

  const first = await leaderboard("--run-id", "friday", "--backend", "weak", "--label", "machine=busy");
  expect(first.json().leagues).toMatchObject([{ ours: "weak", labels: ["machine=busy"] }]);

  const resumed = await leaderboard("--run-id", "friday--zebras--weak", "--label", "machine=busy");
  expect(resumed.stderr).toContain("friday--zebras--weak is already complete");
  const [{ ours, standings }] = resumed.json().leagues;
  expect([ours, ...standings.map(({ backend }) => backend)]).toEqual([
    "archive",
    ...["archive", "sqlite", "sqlite-tuned", "weak"],
  ]);
  const [archive, sqlite, , weak] = standings;
  expect(archive.diskBytes).toBeGreaterThan(0);
  expect(sqlite.lead.mrr).toEqual({ difference: 0, interval: [0, 0], p: 1 });
  expect(weak).toMatchObject({ diskBytes: null, lead: { mrr: { difference: 0.8, p: 2 / 2 ** 8 } } });
  expect(weak.loadMs).toBeGreaterThan(5000);

  const { markdown, html } = (await leaderboard("--from", "friday", "--ours", "weak", "--note", "<i>Slow")).json();
  const [text, page] = [markdown, html].map((path) => readFileSync(path, "utf8"));
  expect(text).toContain("## Where weak loses");
  expect(text).toContain("| zebras | mrr | weak 0.200 | archive 1.000, sqlite 1.000, sqlite-tuned 1.000 | - |");
  expect(text).toMatch(/\| zebras, machine=busy \| load s \| weak [\d.]+ \(cached\) \|/);
  expect(text).toMatch(/\| archive \| -0\.800 \(-[\d.]+ to -[\d.]+\) loss \|/);
  expect(text).toContain("`<i>Slow`");
  expect(page).toContain("-0.800");
  expect(page).not.toMatch(/<i>Slow|<b>1/);
});

it.each([
  [[], "no data set is at hand"],
  [["--from", "never"], 'holds no finished run of "never"'],
  [["--from", "never", "--sample", "3"], "--from runs nothing"],
])("refuses %j", async (args, message) => {
  const { code, stderr } = await recallgate(["leaderboard", ...args], { cwd: tempFolder() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
