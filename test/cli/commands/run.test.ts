import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { workPath } from "../../../analysis/layout.js";
import { canRecord } from "../../../stages/archive/power-loss.js";
import { GATES } from "../../../stages/evaluations.js";
import { generate } from "../../../stages/harness/generate.js";
import { makeFolder } from "../../../text/files.js";
import { notPassing } from "../../support/checks.js";
import { recallgate } from "../../support/cli.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { recallgate as inProcess } from "../../support/in-process.js";
import { suiteFile } from "../../support/suites.js";

const out = tempFolder();
const quick = (...args: string[]) => recallgate(["run", "quick", "--out", out, ...args]);
const tiny = (...args: string[]) => inProcess(["run", "quick", "--out", out, "--scale", "tiny", ...args]);

// This is `npm start` at its real size. Every other run in the tests is narrowed or tiny.
it("takes the frozen suites and a data set to a report of every gate", { timeout: 600_000 }, async () => {
  const args = ["--run-id", "whole", "--dataset", suiteFile({ name: "exact-anchors" })];
  const { code, stderr, json } = await quick(...args, "--allow-partial", "--json");
  expect(code, stderr).toBe(0);
  const report = json();
  expect(report).toEqual(JSON.parse(readFileSync(join(out, "runs/whole/report.json"), "utf8")));
  expect(report.corpora).toMatchObject([{ scale: "10k", windows: 10_000 }]);
  expect(report.gates.map(({ id }) => id)).toEqual(GATES.map(({ id }) => id));
  const ownStores = report.results.filter(({ scale, suite }) => scale === null && suite.startsWith("exact-anchors"));
  expect(ownStores.map(({ suite }) => suite)).toEqual(["exact-anchors-2", "exact-anchors-2"]);

  const metrics = (suite, backend) =>
    report.results.find((row) => row.suite === suite && row.backend === backend).metrics;
  const lexical = (name) => [metrics("lexical-history", "archive")[name], metrics("lexical-history", "sqlite")[name]];
  const expected = {
    "retrieval.exact-recall": [metrics("exact-anchors", "archive")["recall@3"], 1],
    "retrieval.lexical-recall": lexical("recall@3"),
    "retrieval.lexical-mrr": lexical("mrr"),
  };
  expect(metrics("chunk-targeting", "archive")["correct-window"]).toBeGreaterThanOrEqual(0.99);
  const decided = report.gates.filter(({ id }) => !/^(perf|real)\./.test(id));
  const unmeasurable = (await Effect.runPromise(canRecord))
    ? []
    : [expect.stringContaining("power-loss is not-measured")];
  expect(notPassing(decided)).toEqual(unmeasurable);
  expect(report.environment.versions).toMatchObject({
    "compiler-fixtures": "1",
    tokenizer: "o200k_base",
    model: "none",
  });
  expect(metrics("hints", "archive").disclosureAnswerRate).toBeGreaterThanOrEqual(0.9);
  expect(metrics("mixed-evidence", "archive")["routing-accuracy:mixed"]).toBeGreaterThanOrEqual(0.9);
  const { stdout } = await quick(...args, "--allow-partial");
  expect(stdout).toMatch(/real.locomo is not-measured: .* recallgate datasets get locomo/);
  expect(stdout).toMatch(/chunk-targeting .* returned-tokens/);
  for (const [id, [value, threshold]] of Object.entries(expected)) {
    expect(report.gates.find((row) => row.id === id)).toMatchObject({
      status: "pass",
      required: true,
      scale: "10k",
      backend: "archive",
      value,
      threshold,
    });
    expect(stdout).toMatch(new RegExp(`${id} +pass +archive +10k +${value.toFixed(4)}`));
  }
});

it("exits 1 for a failed gate even with --allow-partial, having run only what the gate needs", async () => {
  const thresholds = tempFile(
    "limits.json",
    JSON.stringify({ version: "lax", gates: { "retrieval.exact-recall": 0.95 } }),
  );
  const { code, stderr, json } = await tiny(
    "--backend",
    "sqlite",
    "--only",
    "retrieval.exact",
    "--thresholds",
    thresholds,
    "--allow-partial",
    "--json",
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining("failed: retrieval.exact-recall")]);
  expect(json()).toMatchObject({
    status: "fail",
    thresholdVersion: "lax",
    gates: [{ status: "fail", backend: "sqlite", threshold: 0.95 }],
    results: [{ suite: "exact-anchors" }],
  });
});

it("exits 1 for a partial run unless that is allowed", async () => {
  const args = ["--only", "perf", "--run-id", "partial", "--json"];
  const strict = await tiny(...args);
  expect([strict.code, strict.json().status, strict.json().stages.map(({ stage }) => stage)]).toEqual([
    1,
    "partial",
    ["aggregate"],
  ]);
  expect((await tiny(...args, "--allow-partial")).code).toBe(0);
});

it("caches the bytes that `corpus` writes, and replaces a damaged copy", async () => {
  const output = join(tempFolder(), "new/corpus.jsonl");
  const summary = (await recallgate(["corpus", "--scale=tiny", "--output", output, "--json"])).json();
  expect(summary).toMatchObject({
    windows: 2000,
    bytes: statSync(output).size,
    documents: readFileSync(output, "utf8").split("\n").length - 1,
  });

  const run = { out: tempFolder(), id: "cache" };
  const cached = () =>
    makeFolder(workPath(run)).pipe(
      Effect.zipRight(
        generate.run({ scale: "tiny", seed: summary.seed }, { run, key: "generate", progress: () => {} }),
      ),
      Effect.runPromise,
    );
  const { path, ...first } = await cached();
  expect(first).toEqual(summary);
  const { ino } = statSync(path);
  await cached();
  expect(statSync(path).ino).toBe(ino);
  appendFileSync(path, "{}\n");
  await cached();
  expect(readFileSync(path).equals(readFileSync(output))).toBe(true);
  expect(readdirSync(join(run.out, "corpora"))).toHaveLength(2);
});
