/** The embedded workflow engine: one runner, with a SQLite file that belongs to one run. */
import * as ClusterWorkflowEngine from "@effect/cluster/ClusterWorkflowEngine";
import * as SingleRunner from "@effect/cluster/SingleRunner";
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient";
import type { WorkflowEngine } from "@effect/workflow/WorkflowEngine";
import { Effect, Layer, Logger, LogLevel } from "effect";
import { workPath } from "../analysis/layout.js";
import { Plan } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { durable } from "./durable.js";
import { ownHost } from "./host.js";
import { graph } from "./pipeline.js";
import { inThisProcess } from "./placement.js";
import type { Progress } from "./progress.js";
import { ONE_SHARD } from "./sharding.js";
import { stageWorkflows } from "./stages.js";

const runner = SingleRunner.layer({
  // The run's own lock keeps other processes out. Shard locks on disk would outlive a kill and delay the resumption.
  runnerStorage: "memory",
  shardingConfig: ONE_SHARD,
});

const embeddedEngine = (filename: string): Layer.Layer<WorkflowEngine> =>
  ClusterWorkflowEngine.layer.pipe(Layer.provide(runner), Layer.provide(SqliteClient.layer({ filename })), Layer.orDie);

const pipeline = durable({ name: "pipeline", input: Plan, result: Report, key: ({ run }) => run.id });

export const runEmbedded = (plan: Plan): Effect.Effect<Report, Error, Progress> =>
  Effect.provide(
    pipeline.execute(plan),
    Layer.merge(pipeline.toLayer(graph), stageWorkflows).pipe(
      Layer.provideMerge(embeddedEngine(workPath(plan.run, "workflows.db"))),
      Layer.provide([ownHost(plan.run), inThisProcess]),
    ),
    // While a run stops, the engine warns that it has no runner left.
  ).pipe(Logger.withMinimumLogLevel(LogLevel.Error));
