/** Every stage as a workflow. The embedded engine and each worker of a cluster register the same ones. */

import { Layer } from "effect";
import { evaluateRepositories } from "../stages/compiler/repository-tasks.js";
import { BENCHMARKS, CHECKS } from "../stages/evaluations.js";
import { benchStage } from "../stages/harness/benchmark.js";
import { checkStage } from "../stages/harness/cases.js";
import { generate } from "../stages/harness/generate.js";
import { ingest } from "../stages/harness/ingest.js";
import { outsideStage } from "../stages/harness/outside.js";
import { aggregate, report } from "../stages/harness/report.js";
import { selftest } from "../stages/harness/selftest.js";
import { evaluateShard, evaluateTaskShard, joinShards } from "../stages/harness/shards.js";
import { rehearse } from "../stages/migration/cases.js";
import { evaluate } from "../stages/retrieval/cases.js";
import { stageWorkflow } from "./stage-workflow.js";

export const stages = {
  generate: stageWorkflow(generate),
  ingest: stageWorkflow(ingest),
  ingestAgain: stageWorkflow({ ...ingest, name: "ingest-again" }),
  evaluate: stageWorkflow(evaluate),
  evaluateRepositories: stageWorkflow(evaluateRepositories),
  evaluateShard: stageWorkflow(evaluateShard),
  evaluateTaskShard: stageWorkflow(evaluateTaskShard),
  joinShards: stageWorkflow(joinShards),
  outsideChecks: stageWorkflow(outsideStage(CHECKS)),
  rehearse: stageWorkflow(rehearse),
  selftest: stageWorkflow(selftest),
  aggregate: stageWorkflow(aggregate),
  report: stageWorkflow(report),
};

export const checkStages = CHECKS.map((checks) => ({ checks, ...stageWorkflow(checkStage(checks)) }));
export const benchStages = BENCHMARKS.map((benchmark) => ({ benchmark, ...stageWorkflow(benchStage(benchmark)) }));

export const stageWorkflows = Layer.mergeAll(
  Layer.empty,
  ...[...Object.values(stages), ...checkStages, ...benchStages].map(({ layer }) => layer),
);
