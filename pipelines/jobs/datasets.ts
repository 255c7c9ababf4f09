/** A job for each data set and backend. On a cluster, one with many cases is cut into shards, which are jobs too. */
import { Effect } from "effect";
import type { RecordedResult, SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { Plan, RepositorySuite, Run } from "../../schemas/evaluation/plan.js";
import type { Shard } from "../../stages/harness/shards.js";
import { Placement } from "../placement.js";
import { taskBackends } from "../plan/needs.js";
import { stages } from "../stages.js";
import { allOf, evaluationJob, type Work } from "./findings.js";

type Evaluating = Work<ReadonlyArray<RecordedResult>>;

const LEAST_CASES = 200;
const LEAST_TASKS = 10;

/** Each shard loads all documents, as scores depend on them all. That must not cost far more than its cases do. */
const MOST_DOCUMENTS_A_CASE = 100;

const sharded = (
  run: Run,
  name: string,
  mostShards: number,
  work: { readonly whole: Evaluating; readonly part: (shard: Shard) => Evaluating },
): Work =>
  Effect.gen(function* () {
    const count = Math.floor(Math.min((yield* Placement).workers, mostShards));
    if (count < 2) return yield* evaluationJob(name, work.whole);
    const { results = [] } = yield* allOf(
      Array.from({ length: count }, (_, index) =>
        evaluationJob(`${name}, shard ${index + 1} of ${count}`, work.part({ index, count })),
      ),
    );
    return yield* evaluationJob(`${name}, joined`, stages.joinShards.execute(run, results));
  });

const datasetJob = (run: Run, suite: SuiteFile, backend: string): Work => {
  const load = stages.ingest.execute(run, { backend, corpus: null, suites: [suite] });
  const mostShards = suite.cases / Math.max(LEAST_CASES, suite.documents / MOST_DOCUMENTS_A_CASE);
  return sharded(run, `data set ${suite.name} on ${backend}`, mostShards, {
    whole: Effect.flatMap(load, (store) => Effect.all([stages.evaluate.execute(run, { store, suite })])),
    part: (shard) => stages.evaluateShard.execute(run, { suite, backend, shard }),
  });
};

const tasksJob = (run: Run, suite: RepositorySuite, backend: string): Work =>
  sharded(run, `tasks ${suite.name} on ${backend}`, suite.cases / LEAST_TASKS, {
    whole: stages.evaluateRepositories.execute(run, { suite, backend }),
    part: (shard) => stages.evaluateTaskShard.execute(run, { suite, backend, shard }),
  });

export const datasetJobs = (plan: Plan): Work => {
  const { run, datasets, backends, repositorySuites } = plan;
  return allOf([
    ...datasets.flatMap((suite) => backends.map((backend) => datasetJob(run, suite, backend))),
    ...repositorySuites.flatMap((suite) => taskBackends(plan).map((backend) => tasksJob(run, suite, backend))),
  ]);
};
