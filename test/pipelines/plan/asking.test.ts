import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Effect, Logger, LogLevel, Stream } from "effect";
import { describe, expect, it, vi } from "vitest";
import { storedCases, tableFiles } from "../../../analysis/tables.js";
import { requireSoundAnswers } from "../../../cli/asking.js";
import { normalise } from "../../../datasets/dataset.js";
import { runPipeline } from "../../../pipelines/run.js";
import { Progress } from "../../../pipelines/runtime/runtime.js";
import { suiteCases, suiteDocuments } from "../../../stages/harness/ingest.js";
import { sampleSuite } from "../../../stages/harness/sample.js";
import { caseLine, documentLine } from "../../support/asking.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { suiteFile } from "../../support/suites.js";

const silent = { start: () => Effect.succeed(() => {}), note: () => Effect.void };

/** A service, and the means to evaluate six cases on it in process. */
const service = (state: Record<string, string> = {}) => {
  const [folder, out, dataset] = [tempFolder(), tempFolder(), suiteFile({ size: 6 })];
  const set = (name: string, text: string) => writeFileSync(join(folder, name), text);
  for (const [name, text] of Object.entries(state)) set(name, text);
  const backends = [`cmd:"${process.execPath}" "${resolve("test/pipelines/service.mjs")}" "${folder}"`];
  const evaluate = async (flags = {}) => {
    rmSync(join(folder, "asked"), { force: true });
    const { report } = await runPipeline({
      pipeline: "eval",
      out,
      keepText: false,
      datasets: [dataset],
      backends,
      ...flags,
    })
      .pipe(Effect.provideService(Progress, silent), Logger.withMinimumLogLevel(LogLevel.None))
      .pipe(Effect.runPromise);
    const [path] = await tableFiles(out, report.runId, "cases");
    const records = [...(await Effect.runPromise(Stream.runCollect(storedCases(path))))];
    const asked = readFileSync(join(folder, "asked"), "utf8").split("\n").filter(Boolean);
    return { report, result: report.results[0], records, asked };
  };
  return { set, evaluate };
};

it("asks several cases at once, each of a process with all the documents, and records them in order", async () => {
  const { result, records } = await service({ gather: "3" }).evaluate({ concurrency: 3, timeout: 20 });
  expect(result).toMatchObject({ errors: 0, metrics: { mrr: 1 } });
  expect(records.map(({ caseId }) => caseId)).toEqual(["c0", "c1", "c2", "c3", "c4", "c5"]);
});

it("counts retries, says why a case still erred, and asks only that case again", async () => {
  vi.stubEnv("SERVICE_API_KEY", "k-123456789");
  const { set, evaluate } = service({ flaky: "zebra1x", down: "zebra4x", version: "1" });
  const first = await evaluate({ retries: 1, runId: "first" });
  vi.unstubAllEnvs();
  expect(first.result).toMatchObject({ errors: 1, retries: 2 });
  expect(first.records.map(({ retries = 0 }) => retries)).toEqual([0, 1, 0, 0, 1, 0]);
  await expect(Effect.runPromise(requireSoundAnswers(first.report))).rejects.toThrow(
    /1 of 6 cases erred \(first: c4\): backend error: answered search with an error: HTTP 503 for key …$/,
  );

  set("down", "");
  set("version", "2");
  await expect(evaluate({ rerunErrors: "first" })).rejects.toThrow(/asked version 1 of .* now at 2/);
  set("version", "1");
  set("flaky", "");
  const second = await evaluate({ rerunErrors: "first", metrics: ["recall@2"] });
  expect(second.asked).toEqual(["zebra4x"]);
  expect(second.result).toMatchObject({ cases: 6, errors: 0, kept: 5, metrics: { mrr: 1, "recall@2": 1 } });
  await expect(evaluate({ rerunErrors: "latest" })).rejects.toThrow("has no case that erred");
});

describe("a scorer", () => {
  it.skipIf(spawnSync("python3", ["-V"]).status !== 0)(
    "is shown the gold and the hits of the cases that were answered, and its numbers become metrics",
    async () => {
      const { result } = await service({ down: "zebra0x" }).evaluate({ scorer: "python3 examples/scorer.py" });
      expect(result).toMatchObject({ errors: 1, metrics: { "scored:word-recall": 1 } });
    },
  );

  it.skipIf(process.platform === "win32")("that gives no numbers is an error of each case, and says why", async () => {
    const script = tempFile("scorer.sh", `read line; echo '{"id": 1, "result": {"grade": "good"}}'; read line; exit 4`);
    const { result } = await service().evaluate({ scorer: `sh "${script}"`, sample: 2 });
    expect(result.failures).toMatchObject([
      { error: "scorer error", message: expect.stringMatching(/wrong result: field "grade"/) },
      { error: "scorer error", message: "exited with code 4" },
    ]);
  });
});

describe("a sample", () => {
  const draw = (cases: number, size: number, seed: number) =>
    Effect.gen(function* () {
      const lines = Array.from({ length: cases }, (_, at) => [
        documentLine("d", "text", { project: `p${at}` }),
        caseLine(`q${at}`, { project: `p${at}` }),
      ]).flat();
      const whole = yield* normalise({ name: "s", lines: Stream.fromIterable(lines) }, join(tempFolder(), "s.jsonl"));
      const suite = yield* sampleSuite(whole, { size, seed });
      const projects = (items) => Effect.map(Stream.runCollect(items), (all) => [...all].map(({ project }) => project));
      return { suite, asked: yield* projects(suiteCases(suite)), loaded: yield* projects(suiteDocuments(suite)) };
    }).pipe(Effect.runPromise);

  it("has only the documents that its cases search, and says what it left out", async () => {
    const { suite, asked, loaded } = await draw(100, 10, 1);
    expect(loaded).toEqual(asked);
    expect(suite).toMatchObject({ cases: 10, documents: 10, sample: { size: 10, seed: 1 } });
    expect(Object.values(suite.leftOut)).toEqual([90]);
    expect((await draw(10, 10, 1)).suite).not.toHaveProperty("sample");
  });

  it("follows its seed, lies within a larger one, and outlasts a new case", async () => {
    const { asked } = await draw(100, 10, 1);
    expect((await draw(100, 10, 2)).asked).not.toEqual(asked);
    expect((await draw(100, 20, 1)).asked).toEqual(expect.arrayContaining(asked));
    expect((await draw(101, 10, 1)).asked.filter((project) => asked.includes(project)).length).toBeGreaterThan(8);
  });
});
