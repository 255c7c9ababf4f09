/** The embedded workflow engine: one runner, with a SQLite file that belongs to one run. */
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
import { Array as Arrays, Cause, Deferred, Effect, Layer, Logger, LogLevel } from "effect";
import { workPath } from "../analysis/layout.js";
import { Plan } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { messageOf } from "../schemas/message.js";
import { causesOf } from "../schemas/native-fault.js";
import { durable } from "./durable.js";
import { ownHost } from "./host.js";
import { graph } from "./pipeline.js";
import { inThisProcess } from "./placement.js";
import type { Progress } from "./progress.js";
import { ONE_SHARD } from "./sharding.js";
import { stageWorkflows } from "./stages.js";

type Broken = Deferred.Deferred<never, Error>;

/**
 * The engine repeats a failed write for ever, and cannot be interrupted meanwhile. So it is told that every write
 * succeeded, and the first that did not ends the run. The run resumes from what was stored.
 */
const failingFast = (filename: string, broken: Broken): Layer.Layer<MessageStorage, never, MessageStorage> => {
  const giveUp = (cause: Cause.Cause<unknown>): Effect.Effect<void> => {
    if (Cause.isInterruptedOnly(cause)) return Effect.void;
    const reason = messageOf(causesOf(Cause.squash(cause)).at(-1) ?? Cause.squash(cause));
    return Effect.asVoid(
      Deferred.fail(broken, new Error(`cannot record the run's progress in ${filename}: ${reason}`)),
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

const pipeline = durable({ name: "pipeline", input: Plan, result: Report, key: ({ run }) => run.id });

export const runEmbedded = (plan: Plan): Effect.Effect<Report, Error, Progress> =>
  Effect.flatMap(
    Deferred.make<never, Error>(),
    (broken) =>
      Effect.provide(
        Effect.raceFirst(pipeline.execute(plan), Deferred.await(broken)),
        Layer.merge(pipeline.toLayer(graph), stageWorkflows).pipe(
          Layer.provideMerge(embeddedEngine(workPath(plan.run, "workflows.db"), broken)),
          Layer.provide([ownHost(plan.run), inThisProcess]),
        ),
      ),
    // While a run stops, the engine warns that it has no runner left.
  ).pipe(Logger.withMinimumLogLevel(LogLevel.Error));
