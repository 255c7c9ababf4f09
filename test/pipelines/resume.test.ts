import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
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
