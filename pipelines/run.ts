/**
 * Starts a run, resumes it, or returns the report of one that is complete. A run resumes only with the code and inputs
 * that it began with, and on the same runtime. What it then still has to do is that runtime's decision.
 */
import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { Data, Effect } from "effect";
import { pagePath, reportPath, runPath, workPath } from "../analysis/layout.js";
import { namedOrigin } from "../schemas/evaluation/origin.js";
import { Plan, type Run } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { InputError } from "../schemas/input-error.js";
import { type DiskFullError, namingFullDisk } from "../stages/harness/full-disk.js";
import { type FileError, onDisk, readJson, remove, writeJson } from "../text/files.js";
import { changesBetween } from "./plan/fingerprints.js";
import { wantedBenchmarks } from "./plan/needs.js";
import { completePlan, type DraftPlan, draftPlan, type PlanError, type Request } from "./plan/plan.js";
import {
  chooseRunId,
  claimRun,
  corpusBytes,
  type DiskSpaceError,
  makeOutFolder,
  neededBytes,
  requireFreeDisk,
  tidyRun,
} from "./run-folder.js";
import type { connectCluster } from "./runtime/cluster/coordinator.js";
import { type CheckpointError, runEmbedded } from "./runtime/embedded.js";
import type { LockError } from "./runtime/locks.js";
import { type ClusterError, Progress, type StageError } from "./runtime/runtime.js";

export interface RunOutcome {
  readonly plan: Plan;
  readonly report: Report;
  /** The path of `report.html`. */
  readonly page: string;
}

/** The work failed after the run had begun, so the run can be resumed. */
class UnfinishedRunError extends Data.TaggedError("UnfinishedRunError")<{
  readonly runId: string;
  readonly cause: { readonly message: string };
}> {
  override get message(): string {
    return `${this.cause.message}\nTo try again from there, add --run-id ${this.runId}`;
  }
}

export type RunError = PlanError | DiskSpaceError | DiskFullError | LockError | ClusterError | UnfinishedRunError;

const planPath = (run: Run): string => runPath(run, "plan.json");

const originsOf = ({ datasets, taskFiles }: DraftPlan): Plan["origins"] => [
  ...datasets.flatMap(({ name, origin }) => (origin ? [namedOrigin(origin, name)] : [])),
  ...taskFiles.map(({ name, path }) => namedOrigin({ path, holdsTasks: true }, name)),
];

const begin = (
  draft: DraftPlan,
  run: Run,
  clustered: boolean,
): Effect.Effect<Plan, PlanError | DiskSpaceError, Progress> => {
  const leaveNothing = Effect.all([
    remove(workPath(run)),
    remove(runPath(run, "lock")),
    onDisk(() => rmdir(runPath(run))),
  ]);
  const needed = wantedBenchmarks(draft).length > 0 ? (clustered ? corpusBytes : neededBytes)(draft.scales) : 0;
  return requireFreeDisk(run.out, needed).pipe(
    Effect.zipRight(completePlan(draft, run)),
    Effect.map((plan) => ({ ...plan, origins: originsOf(draft) })),
    Effect.onError(() => Effect.ignore(leaveNothing)),
    Effect.tap((plan) => writeJson(planPath(run), Plan, plan)),
  );
};

const resume = (draft: DraftPlan, run: Run): Effect.Effect<Plan, InputError> =>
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

type Execute = (
  plan: Plan,
) => Effect.Effect<Report, StageError | CheckpointError | ClusterError | InputError | FileError, Progress>;

/** The cluster's libraries are loaded only where they are needed. */
const onCluster: typeof connectCluster = (url) =>
  Effect.flatMap(
    Effect.promise(() => import("./runtime/cluster/coordinator.js")),
    (cluster) => cluster.connectCluster(url),
  );

export const runPipeline = (request: Request): Effect.Effect<RunOutcome, RunError, Progress> =>
  Effect.gen(function* () {
    const id = yield* chooseRunId(request.runId);
    const execute: Execute = request.cluster === undefined ? runEmbedded : yield* onCluster(request.cluster);
    const clustered = request.cluster !== undefined;
    const draft = yield* draftPlan(request);
    const run = { id, out: yield* makeOutFolder(request.out), keepText: request.keepText };
    yield* claimRun(run);
    const known = existsSync(planPath(run));
    const plan = yield* known ? resume(draft, run) : begin(draft, run, clustered);
    const { pipeline, scales, backends } = plan;
    yield* Effect.annotateLogs(Effect.log("run planned"), { pipeline, scales, backends, folder: runPath(run) });
    const { note } = yield* Progress;
    const finish = Effect.gen(function* () {
      yield* requireSameEngine(run, clustered);
      yield* note(`${known ? "resuming" : "starting"} run ${id}`);
      return yield* execute(plan).pipe(
        namingFullDisk([run.out]),
        Effect.mapError((cause) => new UnfinishedRunError({ runId: id, cause })),
        Effect.onInterrupt(() => note(`stopped; to go on from here, add --run-id ${id}`)),
        Effect.withSpan("Pipeline.execute", { attributes: { run: id, pipeline } }),
      );
    });
    const report = yield* existsSync(reportPath(run))
      ? Effect.zipRight(note(`run ${id} is already complete`), readJson(reportPath(run), Report))
      : finish;
    yield* tidyRun(run);
    return { plan, report, page: pagePath(run) };
  }).pipe(namingFullDisk([request.out]), Effect.scoped);
