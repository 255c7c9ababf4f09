import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { neededWork, wantedBenchmarks } from "../../../pipelines/plan/needs.js";
import { draftPlan } from "../../../pipelines/plan/plan.js";
import { neededBytes, requireFreeDisk } from "../../../pipelines/run-folder.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { rowsFrom } from "../../support/stored-runs.js";

const plan = (pipeline, only = []) => Effect.runPromise(draftPlan({ pipeline, only, out: "", keepText: false }));
const stagesOf = async (...request) => wantedBenchmarks(await plan(...request)).map(({ name }) => name);

it("runs the benchmarks that the gates need, and none in quick", async () => {
  expect(await stagesOf("quick")).toEqual([]);
  expect(await stagesOf("nightly", ["retrieval"])).toEqual([]);
  expect(await stagesOf("bench", ["perf.append-8"])).toEqual(["bench-load", "bench-writes"]);
  expect(await stagesOf("bench")).toEqual(await stagesOf("nightly"));
  expect((await plan("bench")).gates).toEqual(expect.arrayContaining(["perf.kill-recovery", "retrieval.lexical-mrr"]));
});

it("loads the tuned SQLite at a million windows only for a release, or where it is named", async () => {
  const draft = { ...(await plan("nightly", ["perf.append"])), outside: [], repositorySuites: [] };
  const scalesOf = (change) => neededWork({ ...draft, ...change }).stores.map(({ scales }) => scales.length);
  expect([{}, { pipeline: "release" }, { backends: ["sqlite-tuned"] }].map(scalesOf)).toEqual([
    [3, 3, 2],
    [3, 3, 3],
    [3, 3, 3],
  ]);
});

it("requires absolute times on the recorded host alone", async () => {
  const required = async () => (await plan("bench")).policy.requireHostBound;
  expect(await required()).toBe(false);
  const { record } = (await recallgate(["bench", "--record-host", "--json"])).json();
  expect(record.startsWith(process.env.HOME)).toBe(true);
  expect(await required()).toBe(true);
  writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, "utf8")), hostname: "another" }));
  expect(await required()).toBe(false);
  writeFileSync(record, "{");
  await expect(required()).rejects.toThrow(/--record-host/);
  rmSync(record);
});

it("refuses a run that the disk cannot hold", async () => {
  expect(neededBytes(["10k", "1m"])).toBeGreaterThan(5 * neededBytes(["10k"]));
  await Effect.runPromise(requireFreeDisk(tempFolder(), 1));
  await expect(Effect.runPromise(requireFreeDisk(tempFolder(), 2 ** 60))).rejects.toThrow(/needs .* GiB of disk/);
});

it("decides a gate from stored samples, reports the other figures, and leaves no store", async () => {
  const out = tempFolder();
  const flags = ["--scale", "tiny", "--only", "perf.reclaim", "--run-id", "r"];
  const run = await recallgate(["bench", ...flags, "--out", out, "--json"]);
  const { gates, figures } = run.json();
  const figure = (metric) => figures.find((one) => one.metric === metric);
  expect(gates).toMatchObject([
    { id: "perf.reclaim", status: "pass", scale: "tiny", value: figure("freed-share").value },
  ]);
  expect(figure("forgotten-share").value).toBeCloseTo(0.5, 2);
  expect(figure("time-ratio").interval).toHaveLength(2);
  expect(readdirSync(join(out, "runs/r"))).not.toContain("work");
  const query = "SELECT count(*) AS slices FROM timings WHERE operation = 'bulk-load'";
  expect(await rowsFrom(out, query)).toEqual([{ slices: 60 }]);
});
