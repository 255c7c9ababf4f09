/** The graph of stages. Every pipeline is this graph under another plan. Stages run one at a time, since they time things. */
import { Effect, Layer } from "effect";
import { REPOSITORY_BACKENDS } from "../backends/registry.js";
import { DEFAULT_SEED } from "../corpus-gen/corpus.js";
import type { CorpusFile, Evaluation, LoadedStore } from "../schemas/evaluation/artifact.js";
import type { Measurement } from "../schemas/evaluation/measurement.js";
import { Plan } from "../schemas/evaluation/plan.js";
import { Report } from "../schemas/evaluation/report.js";
import { aggregate } from "../stages/aggregate.js";
import { benchStage } from "../stages/bench/benchmark.js";
import { rehearse } from "../stages/bench/migration.js";
import { ARCHIVE, SQLITE } from "../stages/bench/sampling.js";
import { checkStage } from "../stages/check.js";
import { evaluateRepositories } from "../stages/compiler/repository-tasks.js";
import { evaluate } from "../stages/evaluate.js";
import { remove } from "../stages/files.js";
import { generate } from "../stages/generate.js";
import { ingest } from "../stages/ingest.js";
import { report } from "../stages/report.js";
import { BENCHMARKS } from "./benchmarks.js";
import { CHECKS } from "./checks.js";
import { durable } from "./durable.js";
import { gatedBackends, gatedSuites, rehearsedScales, wantedBenchmarks, wantedSuites } from "./needs.js";
import { stageWorkflow } from "./stage-workflow.js";

const stages = {
  generate: stageWorkflow(generate),
  ingest: stageWorkflow(ingest),
  evaluate: stageWorkflow(evaluate),
  evaluateRepositories: stageWorkflow(evaluateRepositories),
  rehearse: stageWorkflow(rehearse),
  aggregate: stageWorkflow(aggregate),
  report: stageWorkflow(report),
};

const checkStages = CHECKS.map((checks) => ({ checks, ...stageWorkflow(checkStage(checks)) }));
const benchStages = BENCHMARKS.map((benchmark) => ({ benchmark, ...stageWorkflow(benchStage(benchmark)) }));

export const pipeline = durable({ name: "pipeline", input: Plan, result: Report, key: ({ run }) => run.id });

const graph = pipeline.toLayer((plan) =>
  Effect.gen(function* () {
    const { run } = plan;
    const corpora: Array<CorpusFile> = [];
    const results: Array<Evaluation> = [];
    const figures: Array<Measurement> = [];
    const benches = benchStages.filter(({ benchmark }) => wantedBenchmarks(plan).includes(benchmark));
    const evaluated = gatedSuites(plan).length > 0 ? gatedBackends(plan) : [];
    const loaded = new Set([...evaluated, ...(benches.length > 0 ? [ARCHIVE, SQLITE] : [])]);
    let smaller: LoadedStore | null = null;

    for (const scale of loaded.size > 0 ? plan.scales : []) {
      const corpus = yield* stages.generate.execute(run, { scale, seed: DEFAULT_SEED });
      corpora.push(corpus);
      const stores = new Map<string, LoadedStore>();
      for (const backend of loaded) {
        const store = yield* stages.ingest.execute(run, { backend, corpus, suites: plan.frozenSuites });
        stores.set(backend, store);
        for (const suite of evaluated.includes(backend) ? gatedSuites(plan) : [])
          results.push(yield* stages.evaluate.execute(run, { store, suite }));
      }
      const [archive, sqlite] = [stores.get(ARCHIVE), stores.get(SQLITE)];
      if (archive && sqlite) {
        for (const { execute } of benches) figures.push(...(yield* execute(run, { corpus, archive, sqlite, smaller })));
        smaller = archive;
      }
      // What cannot be removed now is tried again with the rest of the work folder.
      for (const { folder } of stores.values()) yield* Effect.ignore(remove(folder));
    }

    for (const { checks, execute } of checkStages) {
      const suites = wantedSuites(plan, checks);
      if (suites.length > 0) results.push(...(yield* execute(run, suites)));
    }

    for (const scale of rehearsedScales(plan)) results.push(...(yield* stages.rehearse.execute(run, scale)));

    for (const suite of plan.datasets) {
      for (const backend of plan.backends) {
        const store = yield* stages.ingest.execute(run, { backend, corpus: null, suites: [suite] });
        results.push(yield* stages.evaluate.execute(run, { store, suite }));
      }
    }

    for (const suite of plan.repositorySuites) {
      for (const backend of REPOSITORY_BACKENDS)
        results.push(...(yield* stages.evaluateRepositories.execute(run, { suite, backend })));
    }

    const measurements = yield* stages.aggregate.execute(run, results);
    return yield* stages.report.execute(run, { plan, corpora, results, measurements, figures });
  }),
);

/** Registers the pipeline and its stages with an engine. */
export const workflows = Layer.mergeAll(
  graph,
  ...[...Object.values(stages), ...checkStages, ...benchStages].map(({ layer }) => layer),
);
