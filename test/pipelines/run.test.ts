import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, Logger, LogLevel, Tracer } from "effect";
import { expect, it, vi } from "vitest";
import { runPipeline } from "../../pipelines/run.js";
import { Progress } from "../../pipelines/runtime/runtime.js";
import { copyOfPackage, recallgate, started } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { processesNaming } from "../support/processes.js";
import { suiteFile, suiteLines } from "../support/suites.js";

const evalArgs = (dataset: string, out: string, id = "r") => [
  "eval",
  "--dataset",
  dataset,
  "--out",
  out,
  "--run-id",
  id,
  "--json",
];
const SQLITE = ["--backend", "sqlite"];
const finished = (stderr: string) => [...stderr.matchAll(/^(.*): done in/gm)].map(([, label]) => label);
const onWindows = process.platform === "win32";

it.skipIf(onWindows)("resumes after SIGTERM, SIGINT and SIGKILL without repeating finished stages", async () => {
  const out = tempFolder();
  const args = evalArgs(suiteFile({ size: 100 }), out);
  const cases = join(out, "runs/r/cases");
  const daemons = () => processesNaming(join(out, "runs/r/work/stores"));
  /** Stops the run while the archive's daemon answers its cases. */
  const stopInMidStage = async (signal: NodeJS.Signals) => {
    const run = started(args);
    await vi.waitFor(() => expect(readdirSync(cases)).toHaveLength(1), { timeout: 100_000, interval: 10 });
    expect(daemons()).toHaveLength(1);
    run.child.kill(signal);
    // As npm does, which passes on what the terminal sends.
    setTimeout(() => run.child.kill(signal), 5);
    const { code, stderr } = await run.ended;
    expect([code, readdirSync(cases)]).toEqual([130, []]);
    expect(stderr).toContain("--run-id r");
    // Far sooner than a daemon that was left behind would end by itself.
    await vi.waitFor(() => expect(daemons()).toEqual([]), 10_000);
    return finished(stderr);
  };
  expect(await stopInMidStage("SIGTERM")).toEqual(["read tiny", "ingest tiny archive"]);
  expect(await stopInMidStage("SIGINT")).toEqual([]);

  const killed = started(args);
  await killed.said(/^ingest tiny sqlite: done/);
  killed.child.kill("SIGKILL");
  expect((await killed.ended).signal).toBe("SIGKILL");
  expect(existsSync(join(out, "runs/r/report.json"))).toBe(false);
  const artifact = () => readFileSync(join(out, "runs/r/artifacts/evaluate_tiny_archive.json"), "utf8");
  const before = artifact();
  mkdirSync(join(cases, ".writing-left"));

  const resumed = await recallgate(args);
  expect(resumed.code, resumed.stderr).toBe(0);
  expect(finished(resumed.stderr).filter((label) => /archive|^read|^ingest/.test(label))).toEqual([]);
  expect(finished(resumed.stderr).slice(-2)).toEqual(["aggregate", "report"]);
  expect(artifact()).toBe(before);
  const whole = { cases: 100, errors: 0, metrics: { mrr: 1 } };
  expect(resumed.json().backends).toMatchObject({ archive: whole, sqlite: whole });
  expect(readdirSync(cases)).toHaveLength(2);

  const again = await recallgate(args);
  expect([finished(again.stderr), again.stdout]).toEqual([[], resumed.stdout]);
});

it("tries only a failed stage again, and refuses the same id with other flags, data or code", async () => {
  const [path, dataset, out] = [copyOfPackage(tempFolder()), suiteFile(), tempFolder()];
  const attempt = (...more: string[]) => started([...evalArgs(dataset, out), ...SQLITE, ...more], { path }).ended;
  const obstacle = join(out, "runs/r/metrics");
  mkdirSync(join(out, "runs/r"), { recursive: true });
  writeFileSync(obstacle, "");
  const failed = await attempt();
  expect([failed.code, failed.stdout]).toEqual([1, ""]);
  expect(failed.stderr).toMatch(/recallgate: aggregate failed: .*\n.*--run-id r$/);

  rmSync(obstacle);
  const retried = await attempt();
  expect(failed.stderr + retried.stderr).not.toContain("level=");
  expect([retried.code, finished(retried.stderr)]).toEqual([0, ["aggregate", "report"]]);

  const refusal = ({ code, stderr }) => [code, /its (.*) changed/.exec(stderr)?.[1]];
  expect(refusal(await attempt("--keep-text"))).toEqual([2, "flags"]);
  writeFileSync(dataset, suiteLines({ size: 4 }).join("\n"));
  appendFileSync(path, "\n;");
  expect(refusal(await attempt())).toEqual([2, "code and datasets"]);
});

it.skipIf(onWindows)("runs beside another run, but not beside itself", async () => {
  const [dataset, out] = [suiteFile(), tempFolder()];
  const args = (id: string) => [...evalArgs(dataset, out, id), ...SQLITE];
  const paused = started(args("r"));
  await paused.said(/^ingest tiny sqlite: done/);
  paused.child.kill("SIGSTOP");
  const [same, other] = await Promise.all([recallgate(args("r")), recallgate(args("other"))]);
  paused.child.kill("SIGCONT");
  expect([same.code, same.stderr]).toEqual([2, expect.stringContaining("in progress in another process")]);
  expect([other.code, (await paused.ended).code]).toEqual([0, 0]);
});

it("logs the plan and each stage on stderr with --verbose, and keeps stdout one JSON value", async () => {
  const { stderr, json } = await recallgate([...evalArgs(suiteFile(), tempFolder()), ...SQLITE, "--verbose"]);
  expect(json().backends.sqlite.cases).toBe(3);
  expect(stderr).toMatch(/level=INFO .*message="run planned" .*pipeline=eval/);
  const logged = (message: string) =>
    Array.from(stderr.matchAll(new RegExp(`message="${message}" .*stage="?([a-z]+)`, "g")), ([, stage]) => stage);
  const stages = ["ingest", "evaluate", "aggregate", "report"];
  expect([logged("stage started"), logged("stage finished")]).toEqual([stages, stages]);
});

it("gives each stage a span, and resumes by the engine's store alone, whatever artifacts there are", async () => {
  const request = { pipeline: "eval", datasets: [suiteFile()], backends: ["sqlite"], out: tempFolder(), runId: "r" };
  const inRun = (...parts: string[]) => join(request.out, "runs/r", ...parts);
  const stageSpans = async () => {
    const names: string[] = [];
    const usual = Effect.runSync(Effect.tracer);
    const span = (name, ...rest) => {
      names.push(name);
      return usual.span(name, ...rest);
    };
    await runPipeline({ ...request, keepText: false }).pipe(
      Effect.provideService(Progress, { start: () => Effect.succeed(() => {}), note: () => Effect.void }),
      Effect.withTracer(Tracer.make({ span, context: usual.context })),
      Logger.withMinimumLogLevel(LogLevel.None),
      Effect.runPromiseExit,
    );
    return names.filter((name) => name.startsWith("Stage."));
  };
  const upToFailure = ["Stage.ingest", "Stage.evaluate", "Stage.aggregate"];
  mkdirSync(inRun(), { recursive: true });
  writeFileSync(inRun("metrics"), "");
  expect(await stageSpans()).toEqual(upToFailure);

  for (const name of readdirSync(inRun("work"))) if (name.startsWith("workflows.db")) rmSync(inRun("work", name));
  expect(await stageSpans()).toEqual(upToFailure);

  for (const name of ["metrics", "artifacts"]) rmSync(inRun(name), { recursive: true });
  expect(await stageSpans()).toEqual(["Stage.aggregate", "Stage.report"]);
  expect(existsSync(inRun("report.json"))).toBe(true);
});
