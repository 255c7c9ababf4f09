import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { earlierRuns, lastPassingRun, namedRun } from "../../analysis/history.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { reportOf, storeRun } from "../support/stored-runs.js";

const records = ["a", "b"].map((suite) => caseRecord(["x"], [], { suite }));

it("takes the newest pass that measured the most, not a narrower one after it", () => {
  const earlier = [
    reportOf("failed", 5, records, { status: "fail" }),
    reportOf("partial", 4, records, { status: "partial" }),
    reportOf("narrow", 3, records.slice(1)),
    reportOf("night", 2, records),
    reportOf("older", 1, records),
  ];
  const { results } = earlier[0];
  expect(lastPassingRun(earlier, results).runId).toBe("night");
  expect(lastPassingRun(earlier, results.slice(1)).runId).toBe("narrow");
  expect(lastPassingRun(earlier.slice(0, 2), results)).toBeUndefined();
});

it("orders runs by their start, and passes over damaged and unfinished ones", async () => {
  const out = tempFolder();
  for (const [id, day] of Object.entries({ z: 1, a: 2, own: 3, later: 4, cut: 2 })) await storeRun(out, id, day);
  writeFileSync(join(out, "runs", "cut", "report.json"), "{");
  mkdirSync(join(out, "runs", "stopped"));
  const earlier = await Effect.runPromise(earlierRuns({ out, id: "own" }, Date.UTC(2020, 0, 3)));
  expect(earlier.map(({ runId }) => runId)).toEqual(["a", "z"]);

  const refusal = async (name) => (await Effect.runPromise(Effect.flip(namedRun(out, name)))).message;
  expect(await refusal("cut")).toContain("is not valid JSON");
  expect(await refusal("stopped")).toContain("is not finished");
  expect(await refusal("../x")).toContain('holds no run "../x"; the latest are later, own, a, z');
});
