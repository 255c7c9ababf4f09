import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect, it } from "vitest";
import { cliPath, recallgate } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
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
const finished = (stderr: string) => [...stderr.matchAll(/^(.*): done in/gm)].map(([, label]) => label);

/** Sends the signal as soon as a line of progress starts with `cue`. */
const signalled = async (args: string[], cue: string, signal: NodeJS.Signals) => {
  const child = spawn(process.execPath, [cliPath, ...args], { stdio: ["ignore", "ignore", "pipe"] });
  const exit = once(child, "exit");
  for await (const line of createInterface(child.stderr)) if (line.startsWith(cue)) break;
  child.kill(signal);
  return { child, exit };
};

it.each([
  ["SIGKILL", [null, "SIGKILL"]],
  ["SIGINT", [130, null]],
])("resumes after %s without repeating finished stages", async (signal, ending) => {
  const out = tempFolder();
  const args = evalArgs(suiteFile({ size: 300 }), out);
  expect(await (await signalled(args, "ingest tiny sqlite: done", signal)).exit).toEqual(ending);
  expect(existsSync(join(out, "runs/r/report.json"))).toBe(false);
  const artifact = () => readFileSync(join(out, "runs/r/artifacts/evaluate_tiny_archive.json"), "utf8");
  const before = artifact();

  const resumed = await recallgate(args);
  expect(resumed.code, resumed.stderr).toBe(0);
  expect(finished(resumed.stderr).filter((label) => /archive|^read|^ingest/.test(label))).toEqual([]);
  expect(finished(resumed.stderr).slice(-2)).toEqual(["aggregate", "report"]);
  expect(artifact()).toBe(before);
  expect(resumed.json().backends.sqlite).toMatchObject({ cases: 300, errors: 0, metrics: { mrr: 1 } });

  const again = await recallgate(args);
  expect([finished(again.stderr), again.stdout]).toEqual([[], resumed.stdout]);
});

it("tries a failed stage again, and only that one", async () => {
  const out = tempFolder();
  const args = evalArgs(suiteFile(), out);
  const obstacle = join(out, "runs/r/metrics");
  mkdirSync(join(out, "runs/r"), { recursive: true });
  writeFileSync(obstacle, "");
  const failed = await recallgate(args);
  expect([failed.code, failed.stdout]).toEqual([1, ""]);
  expect(failed.stderr).toMatch(/recallgate: aggregate failed: .*\n.*--run-id r\n$/);

  rmSync(obstacle);
  const retried = await recallgate(args);
  expect([retried.code, finished(retried.stderr)]).toEqual([0, ["aggregate", "report"]]);
});

it("refuses the same id with other flags, data or code", async () => {
  const install = tempFolder();
  for (const part of ["package.json", "dist", "fixtures", "backends", "stages"])
    cpSync(part, join(install, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(install, "node_modules"), "junction");
  const dataset = suiteFile();
  const args = [join(install, "dist/cli.js"), ...evalArgs(dataset, tempFolder())];
  const attempt = (...more: string[]) => {
    const { status, stderr } = spawnSync(process.execPath, [...args, ...more], { encoding: "utf8" });
    return [status, /its (.*) changed/.exec(stderr)?.[1]];
  };
  expect(attempt()).toEqual([0, undefined]);
  expect(attempt("--keep-text")).toEqual([2, "flags"]);
  writeFileSync(dataset, suiteLines({ size: 4 }).join("\n"));
  expect(attempt()).toEqual([2, "datasets"]);
  appendFileSync(join(install, "dist/cli.js"), "\n;");
  expect(attempt()).toEqual([2, "code and datasets"]);
});

it.skipIf(process.platform === "win32")("runs beside another run, but not beside itself", async () => {
  const out = tempFolder();
  const dataset = suiteFile();
  const paused = await signalled(evalArgs(dataset, out), "ingest tiny archive: done", "SIGSTOP");
  const [same, other] = await Promise.all([
    recallgate(evalArgs(dataset, out)),
    recallgate(evalArgs(dataset, out, "other")),
  ]);
  paused.child.kill("SIGCONT");
  expect([same.code, same.stderr]).toEqual([2, expect.stringContaining("in progress in another process")]);
  expect([other.code, await paused.exit]).toEqual([0, [0, null]]);
});
