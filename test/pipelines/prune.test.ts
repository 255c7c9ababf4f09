import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { prune } from "../../pipelines/prune.js";
import { claimRun } from "../../pipelines/run-folder.js";
import { tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { copyOfKept, gateRow, rowsFrom, storeRun } from "../support/stored-runs.js";

const NOTHING_ELSE = { casesOnly: false, lastPassing: false, unfinished: false, dryRun: false };
const pruned = (out, options) => Effect.runPromise(prune({ ...NOTHING_ELSE, out, ...options }));
const left = (out) => readdirSync(join(out, "runs")).sort();

const history = async () => {
  const out = tempFolder();
  for (const [at, status] of ["pass", "pass", "fail", "fail"].entries())
    await storeRun(out, `n${at}`, at + 1, [], { pipeline: "nightly", status });
  for (const at of [0, 1]) await storeRun(out, `q${at}`, 10 + at);
  for (const [id, file] of Object.entries({ stopped: "plan.json", running: "plan.json", foreign: "notes.txt" })) {
    mkdirSync(join(out, "runs", id));
    writeFileSync(join(out, "runs", id, file), "{}");
  }
  return out;
};

it("keeps the newest of each pipeline, its last pass and what is unfinished", async () => {
  const out = await history();
  const before = left(out);
  const planned = await pruned(out, { keep: 1, dryRun: true });
  expect((await pruned(out, { olderThanDays: 1e6 })).removed).toEqual([]);
  expect(left(out)).toEqual(before);

  const { removed, spared } = (await recallgate(["prune", "--keep", "1", "--out", out, "--json"])).json();
  expect({ removed, spared }).toEqual(planned);
  expect(spared).toContainEqual({ runId: "n1", reason: "last-passing" });
  expect(left(out)).toEqual(["foreign", "n1", "n3", "q1", "running", "stopped"]);
});

it("keeps a pinned reference run", async () => {
  const out = await history();
  const gates = [gateRow({ reference: { runId: "n0", pinned: true, value: 1 } })];
  await storeRun(out, "n4", 5, [], { pipeline: "nightly", gates });
  await storeRun(out, "n5", 6, [], { pipeline: "nightly", status: "fail" });
  await pruned(out, { keep: 1 });
  expect(left(out).filter((id) => /^n\d/.test(id))).toEqual(["n0", "n4", "n5"]);
});

it("never deletes a run in progress, or a folder that is no run", async () => {
  const out = await history();
  const everything = { ...NOTHING_ELSE, out, keep: 0, lastPassing: true, unfinished: true };
  const { spared } = await Effect.runPromise(
    Effect.scoped(Effect.zipRight(claimRun({ out, id: "running" }), prune(everything))),
  );
  expect(spared).toEqual([{ runId: "running", reason: "running" }]);
  expect(left(out)).toEqual(["foreign", "running"]);
});

it("can drop the case records alone", async () => {
  const out = copyOfKept();
  const { removed } = await pruned(out, { keep: 0, casesOnly: true, lastPassing: true });
  expect(removed[0].bytes).toBeGreaterThan(0);
  expect(existsSync(join(out, "runs", "kept", "report.json"))).toBe(true);
  const counts = "SELECT (SELECT count(*) FROM cases) AS cases, (SELECT count(*) FROM gates) AS gates";
  expect(await rowsFrom(out, counts)).toEqual([{ cases: 0, gates: 1 }]);
});
