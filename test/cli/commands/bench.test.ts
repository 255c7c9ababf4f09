import { readFileSync, writeFileSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { neededBytes, requireFreeDisk } from "../../../pipelines/free-disk.js";
import { wantedBenchmarks } from "../../../pipelines/needs.js";
import { draftPlan } from "../../../pipelines/planning.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";

const plan = (pipeline, only = []) => Effect.runPromise(draftPlan({ pipeline, only, out: "", keepText: false }));
const stagesOf = async (...request) => wantedBenchmarks(await plan(...request)).map(({ name }) => name);

it("runs the benchmarks that the gates need, the destructive one last, and none in quick", async () => {
  expect(await stagesOf("quick")).toEqual([]);
  expect(await stagesOf("nightly", ["retrieval"])).toEqual([]);
  expect(await stagesOf("bench", ["perf.append-8"])).toEqual(["bench-load", "bench-writes"]);
  expect(await stagesOf("bench")).toEqual(await stagesOf("nightly"));
  expect((await stagesOf("bench")).at(-1)).toBe("bench-reclaim");
  expect((await plan("bench")).gates).toEqual(expect.arrayContaining(["perf.kill-recovery", "retrieval.lexical-mrr"]));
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
});

it("refuses a run that the disk cannot hold", async () => {
  expect(neededBytes(["10k", "1m"])).toBeGreaterThan(5 * neededBytes(["10k"]));
  await Effect.runPromise(requireFreeDisk(tempFolder(), 1));
  await expect(Effect.runPromise(requireFreeDisk(tempFolder(), 2 ** 60))).rejects.toThrow(/needs .* GiB of disk/);
});
