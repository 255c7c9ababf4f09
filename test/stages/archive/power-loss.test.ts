import { Effect } from "effect";
import { afterEach, expect, it, vi } from "vitest";
import { ARCHIVE_FAULTS } from "../../../stages/archive/faults.js";
import { canRecord, powerLossChecks, SHORT_WORKLOAD } from "../../../stages/archive/power-loss.js";
import { gatesWithIds } from "../../../stages/evaluations.js";
import { runSelftest } from "../../../stages/harness/selftest.js";
import { decide, notPassing } from "../../support/checks.js";
import { tempFolder } from "../../support/files.js";

const GATE = "archive.power-loss";
const withCompiler = it.skipIf(!(await Effect.runPromise(canRecord)));
const ONE_LOSS = { workload: SHORT_WORKLOAD, recordings: 1, lossesEach: 1 };

afterEach(() => vi.unstubAllEnvs());

withCompiler("loses nothing over a kill, its recovery and a compaction", async () => {
  const workload = () => [
    { work: ["parts"], ending: "killed" },
    { work: ["compaction"], ending: "stopped" },
  ];
  const { results, rows } = await decide(powerLossChecks({ workload, recordings: 1, lossesEach: 5 }), [GATE]);
  expect(notPassing(rows)).toEqual([]);
  expect(rows).toMatchObject([{ cases: 5 }]);
  expect(results[0].metrics["acknowledged-writes"]).toBeGreaterThan(0);
});

withCompiler("fails when the daemon changes a file in a way that the recorder does not see", async () => {
  const copy = `import fs from "node:fs"; import { isMainThread } from "node:worker_threads";
    if (isMainThread) fs.copyFileSync("recorder.so", process.env.RECORDER_ROOT + "/unseen");`;
  const nodeFlags = ["--import", `data:text/javascript,${encodeURIComponent(copy)}`];
  const { results, rows } = await decide(
    powerLossChecks(ONE_LOSS, () => ({ nodeFlags })),
    [GATE],
  );
  expect([rows[0].status, results[0].errors]).toEqual(["fail", 1]);
});

it("is not measured without a compiler, and says so, and its faults are skipped", async () => {
  vi.stubEnv("PATH", tempFolder());
  const { rows } = await decide(powerLossChecks(ONE_LOSS), [GATE]);
  expect(rows).toMatchObject([{ status: "not-measured", reason: expect.stringContaining("C compiler") }]);
  const context = { run: { id: "r", out: tempFolder() }, key: "selftest", progress: () => {} };
  const { status, faults } = await Effect.runPromise(runSelftest(gatesWithIds([GATE]), ARCHIVE_FAULTS, context));
  expect([status, ...faults.map(({ outcome }) => outcome)]).toEqual(["pass", "skipped", "skipped"]);
});
