/** Starts a run, resumes it, or returns the report of one that is complete. */
import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { Effect } from "effect";
import { pagePath, reportPath, runPath, workPath } from "../analysis/layout.js";
import { Plan, type Run } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { namingFullDisk } from "../stages/harness/full-disk.js";
import { onDisk, readJson, remove, writeJson } from "../text/files.js";
import type { connectCluster } from "./cluster/coordinator.js";
import { runEmbedded } from "./engine.js";
import { changesBetween } from "./plan/fingerprints.js";
import { wantedBenchmarks } from "./plan/needs.js";
import { completePlan, type DraftPlan, draftPlan, type Request } from "./plan/plan.js";
import { Progress } from "./progress.js";
import {
  chooseRunId,
  claimRun,
  corpusBytes,
  makeOutFolder,
  neededBytes,
  requireFreeDisk,
  tidyRun,
} from "./run-folder.js";

export interface Outcome {
  readonly report: Report;
  /** The path of `report.html`. */
  readonly page: string;
}

const planPath = (run: Run): string => runPath(run, "plan.json");

const begin = (draft: DraftPlan, run: Run, clustered: boolean): Effect.Effect<Plan, Error, Progress> => {
  const leaveNothing = Effect.all([
    remove(workPath(run)),
    remove(runPath(run, "lock")),
    onDisk(() => rmdir(runPath(run))),
  ]);
  const needed = wantedBenchmarks(draft).length > 0 ? (clustered ? corpusBytes : neededBytes)(draft.scales) : 0;
  return requireFreeDisk(run.out, needed).pipe(
    Effect.zipRight(completePlan(draft, run)),
    Effect.onError(() => Effect.ignore(leaveNothing)),
    Effect.tap((plan) => writeJson(planPath(run), Plan, plan)),
  );
};

const resume = (draft: DraftPlan, run: Run): Effect.Effect<Plan, Error> =>
  Effect.tap(readJson(planPath(run), Plan), (plan) => {
    const moved = plan.run.out !== run.out || plan.run.id !== run.id;
    const changes = [...changesBetween(plan.fingerprints, draft.fingerprints), ...(moved ? ["folder"] : [])];
    if (changes.length === 0) return Effect.void;
    return new InputError({
      reason: `run ${run.id} exists, and its ${changes.join(" and ")} changed since it began; choose another --run-id`,
    });
  });

/** What one engine has finished is of no use to the other, whose stores lie elsewhere. */
const requireSameEngine = (run: Run, clustered: boolean): Effect.Effect<void, InputError> =>
  existsSync(workPath(run, clustered ? "workflows.db" : "cluster.json"))
    ? new InputError({
        reason: `run ${run.id} began ${clustered ? "without" : "with"} --cluster; resume it so, or choose another --run-id`,
      })
    : Effect.void;

const onCluster: typeof connectCluster = (url) =>
  Effect.flatMap(
    Effect.promise(() => import("./cluster/coordinator.js")),
    (cluster) => cluster.connectCluster(url),
  );

export const runPipeline = (request: Request): Effect.Effect<Outcome, Error, Progress> =>
  Effect.gen(function* () {
    const id = yield* chooseRunId(request.runId);
    const execute = request.cluster === undefined ? runEmbedded : yield* onCluster(request.cluster);
    const clustered = request.cluster !== undefined;
    const draft = yield* draftPlan(request);
    const run = { id, out: yield* makeOutFolder(request.out), keepText: request.keepText };
    yield* claimRun(run);
    const known = existsSync(planPath(run));
    const plan = yield* known ? resume(draft, run) : begin(draft, run, clustered);
    const { note } = yield* Progress;
    if (existsSync(reportPath(run))) {
      yield* note(`run ${id} is already complete`);
    } else {
      yield* requireSameEngine(run, clustered);
      yield* note(`${known ? "resuming" : "starting"} run ${id}`);
      yield* execute(plan).pipe(
        namingFullDisk([run.out]),
        Effect.mapError(({ message }) => new Error(`${message}\nTo try again from there, add --run-id ${id}`)),
        Effect.onInterrupt(() => note(`stopped; to go on from here, add --run-id ${id}`)),
      );
    }
    yield* tidyRun(run);
    return { report: yield* readJson(reportPath(run), Report), page: pagePath(run) };
  }).pipe(namingFullDisk([request.out]), Effect.scoped);
