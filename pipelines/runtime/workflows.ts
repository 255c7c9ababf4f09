/**
 * Every stage as a durable workflow. The engine stores a workflow's result, and a resumed run gets that result instead
 * of running the stage again. A stage also leaves an artifact, which is its record for reports and release evidence
 * and has no say in resuming. The embedded engine and each worker of a cluster serve the same workflows.
 */
import { join } from "node:path";
import { ShardGroup } from "@effect/cluster/ClusterSchema";
import type { ShardingConfig } from "@effect/cluster/ShardingConfig";
import * as Workflow from "@effect/workflow/Workflow";
import { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Cause, Clock, Context, Duration, Effect, Exit, Layer, Schema } from "effect";
import { artifactsFolder, fileNameOf, workPath } from "../../analysis/layout.js";
import { ARTIFACT_FORMAT, Artifact, type Environment } from "../../schemas/evaluation/artifact.js";
import { Run } from "../../schemas/evaluation/plan.js";
import type { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { evaluateRepositories } from "../../stages/compiler/repository-tasks.js";
import { BENCHMARKS, CHECKS } from "../../stages/evaluations.js";
import { benchStage } from "../../stages/harness/benchmark.js";
import { checkStage } from "../../stages/harness/cases.js";
import { type DiskFullError, whileDiskHasRoom } from "../../stages/harness/full-disk.js";
import { generate } from "../../stages/harness/generate.js";
import { ingest } from "../../stages/harness/ingest.js";
import { outsideStage } from "../../stages/harness/outside.js";
import { aggregate, report } from "../../stages/harness/report.js";
import { selftest } from "../../stages/harness/selftest.js";
import { evaluateShard, evaluateTaskShard, joinShards } from "../../stages/harness/shards.js";
import type { Stage, StageFailure } from "../../stages/harness/stage.js";
import { rehearse } from "../../stages/migration/cases.js";
import { benchHistory } from "../../stages/perf/history.js";
import { evaluate } from "../../stages/retrieval/cases.js";
import { type FileError, writeJson } from "../../text/files.js";
import { type LockError, takeTurn } from "./locks.js";
import { type ClusterError, Progress, StageError } from "./runtime.js";

/** The settings of a runner that has one shard, which nothing ever takes from it. */
export const ONE_SHARD: Partial<ShardingConfig["Type"]> = {
  shardsPerGroup: 1,
  // A stage may block the thread for long, which must not look like a lost lock.
  shardLockRefreshInterval: "1 day",
  shardLockExpiration: "7 days",
  // On a signal, stages are stopped at once. They run again when the run resumes.
  entityTerminationTimeout: 0,
  // With the defaults, a message that has to wait would stall the run for seconds.
  entityMessagePollInterval: "500 millis",
  sendRetryInterval: "20 millis",
};

/** What a stage knows of the job that it belongs to. */
const JobContext = Schema.Struct({
  /** The worker's shard group, a slash, and the id of this attempt at the job. Null without a cluster. */
  lease: Schema.NullOr(Schema.String),
  timed: Schema.Boolean,
});

export class CurrentJob extends Context.Reference<CurrentJob>()("recallgate/CurrentJob", {
  defaultValue: (): typeof JobContext.Type => ({ lease: null, timed: false }),
}) {}

/** The process that runs stages: the run's own, or a worker of a cluster. */
export class StageHost extends Context.Tag("recallgate/StageHost")<
  StageHost,
  {
    /** Only a worker has one. */
    readonly name: string | undefined;
    readonly environment: Environment;
    /** Runs while a stage waits for its turn on the machine, and fails if that turn may never come. */
    readonly stalled: Effect.Effect<never, ClusterError>;
    /** Runs one stage. `work` gets the run with the folders that this host gives to the lease. */
    readonly serve: <A, E, R>(
      run: Run,
      lease: string | null,
      work: (run: Run) => Effect.Effect<A, E, R>,
    ) => Effect.Effect<A, E | ClusterError | InputError | FileError, R>;
  }
>() {}

const wordsOf = <In, InJson, Out, OutJson>(stage: Stage<In, InJson, Out, OutJson>, input: In): Array<string> => {
  const { suite, backend, scale, part } = stage.subject(input);
  return [stage.name, suite, backend, scale, part].filter((word) => typeof word === "string");
};

/** As progress lines and errors name one execution of a stage. */
export const labelOf = <In, InJson, Out, OutJson>(stage: Stage<In, InJson, Out, OutJson>, input: In): string =>
  wordsOf(stage, input).join(" ");

const payloadOf = <In, InJson>(input: Schema.Schema<In, InJson>) =>
  Schema.Struct({ run: Run, input, job: JobContext, attempt: Schema.Int });

const workflowOf = <In, InJson, Out, OutJson>(stage: Stage<In, InJson, Out, OutJson>) =>
  Workflow.make({
    name: stage.name,
    payload: payloadOf(stage.input),
    success: stage.result,
    error: StageError,
    idempotencyKey: ({ run, input, attempt }) => `${run.id}/${fileNameOf(wordsOf(stage, input))}/${attempt}`,
    // The engine finds the worker from the execution's id alone, which therefore starts with the lease.
  }).annotate(ShardGroup, (executionId) => /^(.*?)\//.exec(executionId)?.[1] ?? "default");

/** The engine stores failures too, so this asks for the first attempt that has not failed. */
export const executeStage = <In, InJson, Out, OutJson>(
  run: Run,
  stage: Stage<In, InJson, Out, OutJson>,
  input: In,
): Effect.Effect<Out, StageError, WorkflowEngine> =>
  Effect.gen(function* () {
    const engine = yield* WorkflowEngine;
    const job = yield* CurrentJob;
    const workflow = workflowOf(stage);
    for (let attempt = 1; ; attempt++) {
      const payload = { run, input, job, attempt };
      const executionId = `${job.lease ? `${job.lease}/` : ""}${yield* workflow.executionId(payload)}`;
      const earlier = yield* workflow.poll(executionId);
      if (earlier?._tag !== "Complete") return yield* engine.execute(workflow, { executionId, payload });
      const outcome = Exit.isSuccess(earlier.exit) ? "its stored result is used" : "it failed, and is tried again";
      yield* Effect.annotateLogs(Effect.log(`stage ran before: ${outcome}`), { stage: labelOf(stage, input), attempt });
      if (Exit.isSuccess(earlier.exit)) return earlier.exit.value;
    }
  });

const runStage = <In, InJson, Out, OutJson>(
  run: Run,
  stage: Stage<In, InJson, Out, OutJson>,
  input: In,
  timed: boolean,
): Effect.Effect<Out, StageFailure | ClusterError | LockError | DiskFullError, StageHost | Progress> =>
  Effect.gen(function* () {
    const [label, key] = [labelOf(stage, input), fileNameOf(wordsOf(stage, input))];
    const { name: runner, environment, stalled } = yield* StageHost;
    yield* Effect.raceFirst(takeTurn(label, timed), stalled);
    yield* Effect.log("stage started");
    const progress = yield* (yield* Progress).start(label);
    const startedAt = yield* Clock.currentTimeMillis;
    const [elapsed, result] = yield* Effect.timed(Effect.scoped(stage.run(input, { run, key, environment, progress })));
    const { backend = null, scale = null } = stage.subject(input);
    const artifact = join(artifactsFolder(run), `${key}.json`);
    const milliseconds = Duration.toMillis(elapsed);
    const encoded = yield* Effect.orDie(Schema.encode(stage.result)(result));
    yield* writeJson(artifact, Artifact, {
      format: ARTIFACT_FORMAT,
      stage: stage.name,
      key,
      runner,
      backend,
      scale,
      startedAt,
      milliseconds,
      runId: run.id,
      revision: run.revision,
      environment,
      result: encoded,
    });
    yield* Effect.annotateLogs(Effect.log("stage finished"), { milliseconds: Math.round(milliseconds), artifact });
    // Within one process the engine hands on the object itself, which may have more fields than a stored result has.
    return yield* Effect.orDie(Schema.decode(stage.result)(encoded));
  }).pipe(whileDiskHasRoom([run.out, workPath(run)]), Effect.scoped);

type StageLayer = Layer.Layer<never, never, WorkflowEngine | StageHost | Progress>;

const layerOf = <In, InJson, Out, OutJson>(stage: Stage<In, InJson, Out, OutJson>): StageLayer =>
  workflowOf(stage).toLayer(({ run, input, job: { lease, timed }, attempt }) => {
    const attributes = { run: run.id, stage: labelOf(stage, input), attempt };
    return Effect.flatMap(StageHost, ({ serve }) =>
      serve(run, lease, (own) => runStage(own, stage, input, timed)),
    ).pipe(
      Effect.catchAllCause((cause) =>
        Cause.isInterruptedOnly(cause)
          ? Effect.interrupt
          : new StageError({ stage: attributes.stage, reason: messageOf(Cause.squash(cause)) }),
      ),
      Effect.tapError(() => Effect.log("stage failed")),
      Effect.annotateLogs(attributes),
      Effect.withSpan(`Stage.${stage.name}`, { attributes }),
    );
  });

/** Under a name of its own, so that its artifact does not replace that of the first ingest. */
export const ingestAgain: typeof ingest = { ...ingest, name: "ingest-again" };

export const stageWorkflows: StageLayer = Layer.mergeAll(
  layerOf(generate),
  layerOf(ingest),
  layerOf(ingestAgain),
  layerOf(evaluate),
  layerOf(evaluateRepositories),
  layerOf(evaluateShard),
  layerOf(evaluateTaskShard),
  layerOf(joinShards),
  layerOf(outsideStage(CHECKS)),
  layerOf(rehearse),
  layerOf(benchHistory),
  layerOf(selftest),
  layerOf(aggregate),
  layerOf(report),
  ...CHECKS.map((checks) => layerOf(checkStage(checks))),
  ...BENCHMARKS.map((benchmark) => layerOf(benchStage(benchmark))),
);
