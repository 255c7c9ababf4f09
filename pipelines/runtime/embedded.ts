/**
 * The runtime of a run without a cluster: every stage runs in this process, one at a time. The workflow engine keeps
 * the results in a SQLite file of the run, and that file alone decides what a resumed run still has to do.
 */
import * as ClusterWorkflowEngine from "@effect/cluster/ClusterWorkflowEngine";
import { IncomingRequest } from "@effect/cluster/Message";
import { MessageStorage, SaveResult } from "@effect/cluster/MessageStorage";
import * as RunnerHealth from "@effect/cluster/RunnerHealth";
import * as RunnerStorage from "@effect/cluster/RunnerStorage";
import * as Runners from "@effect/cluster/Runners";
import * as Sharding from "@effect/cluster/Sharding";
import * as ShardingConfig from "@effect/cluster/ShardingConfig";
import * as SqlMessageStorage from "@effect/cluster/SqlMessageStorage";
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient";
import type { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Array as Arrays, Cause, Data, Deferred, Effect, ExecutionStrategy, Layer, Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Plan } from "../../schemas/evaluation/plan.js";
import type { Report } from "../../schemas/evaluation/report.js";
import { messageOf } from "../../schemas/message.js";
import { causesOf } from "../../schemas/native-fault.js";
import { describeEnvironment } from "../../stages/harness/environment.js";
import { ingest } from "../../stages/harness/ingest.js";
import { type FileError, remove } from "../../text/files.js";
import { graph } from "../graph.js";
import { type PipelineRuntime, Progress, type StageError } from "./runtime.js";
import { CurrentJob, executeStage, labelOf, ONE_SHARD, StageHost, stageWorkflows } from "./workflows.js";

/** The engine could not store a stage's result. */
export class CheckpointError extends Data.TaggedError("CheckpointError")<{ readonly message: string }> {}

type Broken = Deferred.Deferred<never, CheckpointError>;

/**
 * The engine repeats a failed write for ever, and cannot be interrupted meanwhile. So it is told that every write
 * succeeded, and the first that did not ends the run. The run resumes from what was stored.
 */
const failingFast = (filename: string, broken: Broken): Layer.Layer<MessageStorage, never, MessageStorage> => {
  const giveUp = (cause: Cause.Cause<unknown>): Effect.Effect<void> => {
    if (Cause.isInterruptedOnly(cause)) return Effect.void;
    const reason = messageOf(causesOf(Cause.squash(cause)).at(-1) ?? Cause.squash(cause));
    return Effect.asVoid(
      Deferred.fail(
        broken,
        new CheckpointError({ message: `cannot record the run's progress in ${filename}: ${reason}` }),
      ),
    );
  };
  return Layer.effect(
    MessageStorage,
    Effect.map(MessageStorage, (storage) =>
      MessageStorage.of({
        ...storage,
        saveReply: (reply) => Effect.catchAllCause(storage.saveReply(reply), giveUp),
        saveEnvelope: (envelope) => Effect.catchAllCause(storage.saveEnvelope(envelope), giveUp),
        saveRequest: (request) =>
          Effect.catchAllCause(storage.saveRequest(request), (cause) => Effect.as(giveUp(cause), SaveResult.Success())),
        // Reading marks the messages as read, which is a write too. Each request carries its own way to store a reply.
        unprocessedMessages: (shards) =>
          storage.unprocessedMessages(shards).pipe(
            Effect.tapErrorCause(giveUp),
            Effect.map(
              Arrays.map((message) =>
                message._tag === "IncomingRequest"
                  ? new IncomingRequest({
                      ...message,
                      respond: (reply) => Effect.catchAllCause(message.respond(reply), giveUp),
                    })
                  : message,
              ),
            ),
          ),
      }),
    ),
  );
};

/** The library's `SingleRunner` has the same parts, but reads settings from variables such as PORT and HOST. */
const embeddedEngine = (filename: string, broken: Broken): Layer.Layer<WorkflowEngine> =>
  ClusterWorkflowEngine.layer.pipe(
    Layer.provide(Sharding.layer),
    Layer.provide(Runners.layerNoop),
    Layer.provide(failingFast(filename, broken)),
    Layer.provide(SqlMessageStorage.layer),
    Layer.provide([
      // The run's own lock keeps other processes out. Shard locks on disk would outlive a kill and delay the resumption.
      RunnerStorage.layerMemory,
      RunnerHealth.layerNoop,
      ShardingConfig.layer(ONE_SHARD),
      SqliteClient.layer({ filename }),
    ]),
    Layer.orDie,
  );

export const runEmbedded = (plan: Plan): Effect.Effect<Report, StageError | CheckpointError | FileError, Progress> =>
  Effect.gen(function* () {
    const { run } = plan;
    const broken = yield* Deferred.make<never, CheckpointError>();
    const host = StageHost.of({
      name: undefined,
      environment: yield* describeEnvironment(workPath(run, "probe")),
      stalled: Effect.never,
      serve: (run, _lease, work) => work(run),
    });

    // A stage's progress task ends only when the engine has stored its result. So what was shown as done stays done.
    const { start, note } = yield* Progress;
    const scope = yield* Effect.scope;
    const tasks = new Map<string, Scope.CloseableScope>();
    const startTask: typeof start = (label) =>
      Effect.flatMap(Scope.fork(scope, ExecutionStrategy.sequential), (task) => {
        tasks.set(label, task);
        return Scope.extend(start(label), task);
      });

    const engine = yield* stageWorkflows.pipe(
      Layer.provideMerge(embeddedEngine(workPath(run, "workflows.db"), broken)),
      Layer.provide([Layer.succeed(StageHost, host), Layer.succeed(Progress, { start: startTask, note })]),
      Layer.build,
    );
    const stage: PipelineRuntime["stage"] = (stage, input) =>
      Effect.onExit(Effect.provide(executeStage(run, stage, input), engine), (exit) => {
        const task = tasks.get(labelOf(stage, input));
        return task ? Scope.close(task, exit) : Effect.void;
      });
    const runtime: PipelineRuntime = {
      concurrency: 1,
      stage,
      job: ({ timed = false }, work) => Effect.provideService(work, CurrentJob, { lease: null, timed }),
      suiteJob: (_job, work) => work,
      // That job ran in this process, so the engine has its result.
      ingestOfOtherJob: (input) => stage(ingest, input),
      // What cannot be removed now is tried again with the rest of the work folder.
      discard: ({ folder }) => Effect.ignore(remove(folder)),
    };
    return yield* Effect.raceFirst(graph(plan, runtime), Deferred.await(broken));
  }).pipe(Effect.scoped);
