import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { trecLines } from "../../analysis/trec-export.js";
import { Random, times } from "../../corpus-gen/random.js";
import { readQrels, readRun, trecCases } from "../../datasets/trec.js";
import { caseMetrics, MetricTotals } from "../../scoring/metrics.js";
import { caseRecord } from "../support/case-records.js";
import { tempFile, tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { storeRun } from "../support/stored-runs.js";

const IDS = ["a", "a b", "a%20b", "#a", "a~2", "a@0-10", "no-result", "é\n\u00a0😀"];

it("gives every case its own metrics again, unless it says that it cannot", async () => {
  const random = new Random(1, "trec");
  const passage = () => {
    const start = 10 * random.below(3);
    return { documentId: IDS[random.below(IDS.length)], ...(random.below(4) > 0 && { start, end: start + 10 }) };
  };
  const records = times(600, (at) =>
    caseRecord(
      times(1 + random.below(3), () => ({ ...passage(), relevance: random.below(4) })),
      times(random.below(12), passage),
      { caseId: `${IDS[at % IDS.length]} ${at}`, backend: "cmd:my backend", error: at % 50 === 0 ? "crash" : null },
    ),
  );
  const lines = records.map(trecLines);
  const qrels = await Effect.runPromise(readQrels(tempFile("q", lines.map((one) => one.qrels).join(""))));
  const run = await Effect.runPromise(readRun(tempFile("r", lines.map((one) => one.run).join(""))));
  const again = new Map(
    Array.from(trecCases(qrels, run, false), (one) => [decodeURIComponent(one.caseId), caseMetrics(one)]),
  );
  const exact = records.filter((_, at) => lines[at].isExact);
  expect([again.size, exact.length > 500, exact.length < 600]).toEqual([600, true, true]);
  const rounded = (metrics) => Object.values(metrics).map((value) => value.toFixed(12));
  for (const record of exact) expect(rounded(again.get(record.caseId))).toEqual(rounded(caseMetrics(record)));
});

it("writes files on which score gives the run's metrics, ties in the order delivered, and none of held-out cases", async () => {
  const out = tempFolder();
  const records = [["a", "z"], ["z", "b", "a"], []].map((hits, at) => caseRecord(["a"], hits, { caseId: `q${at}` }));
  const others = ["../other", "suite:held-out"].map((suite) => caseRecord(["a"], [], { suite }));
  await storeRun(out, "r", 1, [...records, ...others]);
  const { files } = (
    await recallgate(["trec", "latest", "--output", join(out, "trec"), "--out", out, "--json"])
  ).json();
  expect(files).toMatchObject([
    { run: join(out, "trec", "suite_backend.run"), queries: 3, inexact: 0 },
    { queries: 1 },
  ]);
  const { metrics } = (await recallgate(["score", files[0].qrels, files[0].run, "--json"])).json();
  expect(metrics).toEqual(records.reduce((all, one) => all.add(caseMetrics(one)), new MetricTotals()).values());
  expect(metrics.mrr).toBeCloseTo(4 / 9, 12);
});
