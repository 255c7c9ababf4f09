/**
 * The runtime of a run on a cluster. It leases a worker for each job, and divides a suite of many cases into shards,
 * which are jobs too. A job's stores lie on its worker, so one whose worker is lost starts again from its first stage.
 * For the same reason a run resumes by whole jobs: their results are files in the run's work folder, and the database
 * only carries stages to workers.
 */
import { existsSync } from "node:fs";
import { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Cause, Duration, Effect, Exit, FiberId, Option, type Redacted, Schema, type Scope } from "effect";
import { fileNameOf, workPath } from "../../../analysis/layout.js";
import { RecordedResult } from "../../../schemas/evaluation/artifact.js";
import type { Plan, Run } from "../../../schemas/evaluation/plan.js";
import type { Report } from "../../../schemas/evaluation/report.js";
import type { InputError } from "../../../schemas/input-error.js";
import { evaluateShard, evaluateTaskShard, joinShards } from "../../../stages/harness/shards.js";
import { type FileError, readJson, writeJson } from "../../../text/files.js";
import { graph } from "../../graph.js";
import { hashCode } from "../../plan/fingerprints.js";
import { type ClusterError, type Job, type PipelineRuntime, Progress, StageError, type Work } from "../runtime.js";
import { CurrentJob, executeStage, ingestAgain } from "../workflows.js";
import { clientEngine } from "./engine.js";
import { type Leases, makeLeases } from "./leases.js";
import { connectTo, databaseFault, databaseUrl, joinRoster } from "./roster.js";

/** More would let a job that exhausts a machine's memory take down every worker in turn. */
const MOST_LOSSES = 3;

const Start = Schema.Struct({ format: Schema.Literal(1), workers: Schema.Int });

/** Does the work unless an earlier attempt at the run has stored its result. */
const once = <A, I, E, R>(
  path: string,
  schema: Schema.Schema<A, I>,
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | InputError | FileError, R> =>
  Effect.suspend(
    (): Effect.Effect<A, E | InputError | FileError, R> =>
      existsSync(path) ? readJson(path, schema) : Effect.tap(work, (result) => writeJson(path, schema, result)),
  );

const onWorker =
  (run: Run, leases: Leases, { note }: Progress["Type"]): PipelineRuntime["job"] =>
  <A, I>({ name, result, timed = false, weight = 0 }: Job<A, I>, work: Work<A>): Work<A> => {
    const attempt: Work<Option.Option<A>> = Effect.gen(function* () {
      const { id, worker, lost } = yield* leases.take({ timed, weight });
      yield* note(`${name}: started on ${worker}`);
      const [elapsed, exit] = yield* Effect.provideService(work, CurrentJob, { lease: id, timed }).pipe(
        Effect.exit,
        Effect.raceFirst(Effect.as(lost, Exit.interrupt(FiberId.none))),
        Effect.timed,
      );
      if (Exit.isSuccess(exit)) {
        yield* note(`${name}: done in ${Duration.toSeconds(elapsed).toFixed(1)} s on ${worker}`);
        return Option.some(exit.value);
      }
      // A worker that is stopped may answer so before it is missed.
      if (Cause.isInterruptedOnly(exit.cause)) return yield* Effect.as(note(`${name}: lost ${worker}`), Option.none());
      const error = Cause.squash(exit.cause);
      const { stage, reason } = error instanceof StageError ? error : { stage: name, reason: databaseFault(error) };
      return yield* new StageError({ stage: `${stage} on ${worker}`, reason });
    }).pipe(Effect.scoped);

    const attempts = Effect.gen(function* () {
      for (let losses = 0; losses < MOST_LOSSES; losses++) {
        const outcome = yield* attempt;
        if (Option.isSome(outcome)) return outcome.value;
      }
      return yield* new StageError({
        stage: name,
        reason: `${MOST_LOSSES} workers were lost during it; see their logs`,
      });
    });
    return Effect.mapError(once(workPath(run, "jobs", `${fileNameOf([name])}.json`), result, attempts), (error) =>
      error instanceof StageError ? error : new StageError({ stage: name, reason: error.message }),
    );
  };

/** The fewest cases and repository tasks that are worth a shard. */
const LEAST_CASES = 200;
const LEAST_TASKS = 10;

/** Each shard loads all documents, as scores depend on them all. That must not cost far more than its cases do. */
const MOST_DOCUMENTS_A_CASE = 100;

const RecordedResults = Schema.Array(RecordedResult);

/** `workers` is how many the run began with, and `job` runs a job on one of them. */
export const clusterRuntime = (
  run: Run,
  workers: number,
  job: PipelineRuntime["job"],
): Effect.Effect<PipelineRuntime, never, WorkflowEngine> =>
  Effect.map(WorkflowEngine, (engine) => {
    const concurrency = "unbounded";
    const stage: PipelineRuntime["stage"] = (stage, input) =>
      Effect.provideService(executeStage(run, stage, input), WorkflowEngine, engine);
    const suiteJob: PipelineRuntime["suiteJob"] = ({ name, suite, backend }, whole) => {
      const casesPerShard =
        "repos" in suite ? LEAST_TASKS : Math.max(LEAST_CASES, suite.documents / MOST_DOCUMENTS_A_CASE);
      const count = Math.floor(Math.min(workers, suite.cases / casesPerShard));
      if (count < 2) return job({ name, result: RecordedResults }, whole);
      const shards = Array.from({ length: count }, (_, index) =>
        job(
          { name: `${name}, shard ${index + 1} of ${count}`, result: RecordedResults },
          "repos" in suite
            ? stage(evaluateTaskShard, { suite, backend, shard: { index, count } })
            : stage(evaluateShard, { suite, backend, shard: { index, count } }),
        ),
      );
      return Effect.flatMap(Effect.all(shards, { concurrency }), (results) =>
        job({ name: `${name}, joined`, result: RecordedResults }, stage(joinShards, results.flat())),
      );
    };
    return {
      concurrency,
      stage,
      job,
      suiteJob,
      ingestOfOtherJob: (input) => stage(ingestAgain, input),
      // A worker removes a job's stores itself.
      discard: () => Effect.void,
    };
  });

type RunOnCluster = (plan: Plan) => Effect.Effect<Report, StageError | ClusterError | InputError | FileError, Progress>;

/** Connects at once, so that a wrong address leaves no run behind, and gives the means to run a plan. */
export const connectCluster = (
  url: Redacted.Redacted,
): Effect.Effect<RunOnCluster, ClusterError | InputError | FileError, Scope.Scope> =>
  Effect.gen(function* () {
    const roster = yield* databaseUrl(url).pipe(Effect.flatMap(connectTo), Effect.flatMap(joinRoster));
    const code = yield* hashCode;
    yield* Effect.acquireRelease(roster.sweep, () => Effect.ignore(roster.sweep));
    return (plan) =>
      Effect.gen(function* () {
        const leases = yield* makeLeases(roster, code);
        const job = onWorker(plan.run, leases, yield* Progress);
        const jobs = Effect.gen(function* () {
          // The number of shards follows from it, so a resumed run keeps it.
          const start = Effect.map(leases.count, (workers) => Start.make({ format: 1, workers }));
          const { workers } = yield* once(workPath(plan.run, "cluster.json"), Start, start);
          return yield* clusterRuntime(plan.run, workers, job).pipe(
            Effect.flatMap((runtime) => graph(plan, runtime)),
            Effect.provide(clientEngine(roster)),
          );
        });
        return yield* Effect.raceFirst(jobs, leases.dispatch);
      });
  });
