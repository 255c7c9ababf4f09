/** Deletes old outputs. A run in progress is never touched, and neither is one that the next run would compare with. */
import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Array as Arrays, Clock, Duration, Effect } from "effect";
import type { AnalysisError } from "../analysis/duckdb.js";
import { finishedRuns, lastPassingRun, runIds } from "../analysis/history.js";
import { reportPath, runPath, tableFolder } from "../analysis/layout.js";
import { referenceRuns } from "../analysis/reference.js";
import { writeViews } from "../analysis/tables.js";
import type { RunId } from "../schemas/evaluation/plan.js";
import type { PastRun } from "../schemas/evaluation/report.js";
import { sum } from "../scoring/statistics.js";
import { type FileError, onDisk, remove } from "../text/files.js";
import { claimRun } from "./run-folder.js";
import type { LockError } from "./runtime/locks.js";

/** A run goes only if both `keep` and `olderThanDays` allow it, where they are given. */
interface Pruning {
  readonly out: string;
  /** The newest of each pipeline, so that a day of quick runs does not push out the nights. */
  readonly keep?: number | undefined;
  readonly olderThanDays?: number | undefined;
  readonly casesOnly: boolean;
  readonly lastPassing: boolean;
  readonly unfinished: boolean;
  readonly dryRun: boolean;
}

interface Pruned {
  readonly removed: ReadonlyArray<{ readonly runId: RunId; readonly bytes: number }>;
  /** Old enough to go, but kept. */
  readonly spared: ReadonlyArray<{ readonly runId: RunId; readonly reason: "last-passing" | "unfinished" | "running" }>;
}

const LOCK = "lock";

const bytesIn = async (path: string): Promise<number> => {
  const entry = await stat(path);
  if (!entry.isDirectory()) return entry.size;
  return sum(await Promise.all((await readdir(path)).map((name) => bytesIn(join(path, name)))));
};

/** Of each pipeline's runs, the newest that passed, and those with which its next run would be compared. */
const baselines = (runs: ReadonlyArray<PastRun>, groups: ReadonlyArray<ReadonlyArray<PastRun>>): ReadonlySet<RunId> => {
  const ofGroups = groups.flatMap((own) => [lastPassingRun(own, []), lastPassingRun(runs, own[0]?.results ?? [])]);
  const ofParts = groups.flatMap(([newest]) =>
    newest === undefined
      ? []
      : [
          ...newest.results.map((key) => lastPassingRun(runs, [key])),
          ...newest.gates.flatMap(({ id, backend, reads }) => [
            runs.find(({ status, gates }) => status === "pass" && gates.some((gate) => gate.id === id)),
            ...(reads && backend !== null
              ? referenceRuns({ id, dataset: reads.suite, backend, bound: newest.thresholds[id] ?? 0 }, runs, newest)
              : []),
          ]),
        ],
  );
  // A night on which every case erred names no reference, though the pin still stands.
  const pinned = groups.map((own) => {
    const { reference } = own.flatMap(({ gates }) => gates).find((gate) => gate.reference) ?? {};
    return runs.find(({ runId }) => reference?.pinned && runId === reference.runId);
  });
  return new Set([...ofGroups, ...ofParts, ...pinned].flatMap((past) => past?.runId ?? []));
};

/** Gives the bytes freed, or undefined if the run is in progress. The report goes first, so half a run is never read. */
const clear = (
  id: RunId,
  { out, casesOnly, dryRun }: Pruning,
): Effect.Effect<number | undefined, FileError | LockError> =>
  Effect.gen(function* () {
    const run = { id, out, keepText: false };
    const bytes = yield* Effect.gen(function* () {
      yield* claimRun(run);
      const everything = (yield* onDisk(() => readdir(runPath(run)))).filter((name) => name !== LOCK);
      const paths = casesOnly ? [tableFolder(out, id, "cases")] : everything.map((name) => runPath(run, name));
      const sizes = yield* onDisk(() => Promise.all(paths.map(bytesIn)));
      if (!dryRun) yield* Effect.forEach(casesOnly ? paths : [reportPath(run), ...paths], remove);
      return sum(sizes);
    }).pipe(Effect.scoped);
    // Windows cannot delete the lock while it is held.
    if (!dryRun && !casesOnly) yield* remove(runPath(run));
    return bytes;
  }).pipe(Effect.catchTag("InputError", () => Effect.succeed(undefined)));

export const prune = (pruning: Pruning): Effect.Effect<Pruned, FileError | LockError | AnalysisError> =>
  Effect.gen(function* () {
    const { out, keep = 0, olderThanDays = 0 } = pruning;
    const cutoff = (yield* Clock.currentTimeMillis) - Duration.toMillis(Duration.days(olderThanDays));
    const runs = yield* finishedRuns(out);
    const groups = Object.values(Arrays.groupBy(runs, ({ pipeline }) => pipeline));
    const old = groups.flatMap((own) => own.slice(keep)).filter(({ startedAt }) => Date.parse(startedAt) <= cutoff);
    const protectedIds = pruning.lastPassing ? new Set() : baselines(runs, groups);
    // A folder without a plan is no run of ours, and one with a report that cannot be read may be of a later version.
    const stopped = yield* Effect.filter(yield* runIds(out), (id) => {
      const plan = runPath({ out, id }, "plan.json");
      if (existsSync(reportPath({ out, id })) || !existsSync(plan)) return Effect.succeed(false);
      return onDisk(async () => (await stat(plan)).mtimeMs <= cutoff);
    });

    const removed: Array<Pruned["removed"][number]> = [];
    const spared: Array<Pruned["spared"][number]> = [];
    for (const runId of [...old.map((past) => past.runId).reverse(), ...stopped]) {
      if (pruning.casesOnly && !existsSync(tableFolder(out, runId, "cases"))) continue;
      if (protectedIds.has(runId)) spared.push({ runId, reason: "last-passing" });
      else if (stopped.includes(runId) && (!pruning.unfinished || pruning.casesOnly))
        spared.push({ runId, reason: "unfinished" });
      else {
        const bytes = yield* clear(runId, pruning);
        if (bytes === undefined) spared.push({ runId, reason: "running" });
        else removed.push({ runId, bytes });
      }
    }
    if (removed.length > 0 && !pruning.dryRun) yield* writeViews(out);
    return { removed, spared };
  });
