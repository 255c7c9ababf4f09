/**
 * The graph of every pipeline; only the plan differs. Where and when a job runs is the runtime's business.
 *
 *   each scale       generate → ingest → evaluate → benchmarks ─┐
 *   each data set    ingest → evaluate                          ├→ selftest → aggregate → report
 *   checks, repository tasks, rehearsals, timings on real text ─┘
 */
import { Effect, Record, Schema } from "effect";
import { ARCHIVE, TUNED } from "../backends/registry.js";
import { DEFAULT_SEED, SCALES } from "../corpus-gen/corpus.js";
import {
  CorpusFile,
  type LoadedStore,
  type Measurement,
  Measurements,
  RecordedResult,
  type Scale,
} from "../schemas/evaluation/artifact.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import { Report, Selftest } from "../schemas/evaluation/report.js";
import { evaluateRepositories } from "../stages/compiler/repository-tasks.js";
import { CHECKS } from "../stages/evaluations.js";
import { benchStage } from "../stages/harness/benchmark.js";
import { checkStage } from "../stages/harness/cases.js";
import { generate } from "../stages/harness/generate.js";
import { ingest } from "../stages/harness/ingest.js";
import { outsideStage } from "../stages/harness/outside.js";
import { aggregate, report } from "../stages/harness/report.js";
import { selftest } from "../stages/harness/selftest.js";
import { rehearse } from "../stages/migration/cases.js";
import { SQLITE } from "../stages/perf/gates.js";
import { benchHistory } from "../stages/perf/history.js";
import { evaluate } from "../stages/retrieval/cases.js";
import { type NeededWork, neededWork } from "./plan/needs.js";
import type { PipelineRuntime, Work } from "./runtime/runtime.js";

const RecordedResults = Schema.Array(RecordedResult);
const ScaleResult = Schema.Struct({ corpus: CorpusFile, results: RecordedResults, figures: Measurements });

export const graph = (plan: Plan, runtime: PipelineRuntime): Work<Report> =>
  Effect.gen(function* () {
    const { stage, job, suiteJob, concurrency } = runtime;
    const needed = neededWork(plan);

    const corpusOf = yield* Effect.cachedFunction((scale: Scale) =>
      job(
        { name: `corpus ${scale}`, result: CorpusFile, weight: SCALES[scale] },
        stage(generate, { scale, seed: DEFAULT_SEED }),
      ),
    );
    const scaleJobs = needed.scales.map((scale) => scaleJob(plan, needed, runtime, scale, corpusOf));
    const otherJobs = [
      ...needed.checks.map(({ checks, suites }) =>
        job({ name: `checks ${checks.name}`, result: RecordedResults }, stage(checkStage(checks), suites)),
      ),
      ...needed.outsideChecks.map((input) =>
        job(
          { name: `checks ${input.operation} on ${input.backend}`, result: RecordedResults },
          stage(outsideStage(CHECKS), input),
        ),
      ),
      ...needed.rehearsals.map((scale) =>
        job({ name: `migration ${scale}`, result: RecordedResults, weight: SCALES[scale] }, stage(rehearse, scale)),
      ),
      ...needed.datasets.map(({ suite, backend }) =>
        suiteJob(
          { name: `data set ${suite.name} on ${backend}`, suite, backend },
          Effect.flatMap(stage(ingest, { backend, corpus: null, suites: [suite] }), (store) =>
            Effect.all([stage(evaluate, { store, suite })]),
          ),
        ),
      ),
      ...needed.tasks.map((input) =>
        suiteJob(
          { name: `tasks ${input.suite.name} on ${input.backend}`, ...input },
          stage(evaluateRepositories, input),
        ),
      ),
    ];
    const [scales, others] = yield* Effect.all(
      [Effect.all(scaleJobs, { concurrency }), Effect.all(otherJobs, { concurrency })],
      { concurrency },
    );

    const onHistory = plan.timedHistory
      ? yield* job(
          { name: benchHistory.name, result: Measurements, timed: true },
          stage(benchHistory, plan.timedHistory),
        )
      : [];
    const found = {
      corpora: scales.map(({ corpus }) => corpus),
      results: [...scales.flatMap(({ results }) => results), ...others.flat()],
      figures: [...scales.flatMap(({ figures }) => figures), ...onHistory],
      selftest: needed.selftest
        ? yield* job({ name: "selftest", result: Selftest, timed: true }, stage(selftest, plan.gates))
        : undefined,
    };
    return yield* job(
      { name: "report", result: Report },
      Effect.flatMap(stage(aggregate, found.results), (measurements) =>
        stage(report, { plan, ...found, measurements }),
      ),
    );
  });

/** Fills a store for each backend, evaluates the suites planted in it, and times the archive against SQLite. */
const scaleJob = (
  { scales, frozenSuites: suites, gates, policy }: Plan,
  needed: NeededWork,
  { stage, job, ingestOfOtherJob, discard }: PipelineRuntime,
  scale: Scale,
  corpusOf: (scale: Scale) => Work<CorpusFile>,
): Work<typeof ScaleResult.Type> =>
  Effect.gen(function* () {
    const timed = needed.benchmarks.length > 0;
    const corpus = yield* corpusOf(scale);
    // The growth ratio compares this scale's load time with that of the scale before it.
    const previous = timed ? scales[scales.indexOf(scale) - 1] : undefined;
    const smallerCorpus = previous ? yield* corpusOf(previous) : null;
    const stages = Effect.gen(function* () {
      const smaller = smallerCorpus && (yield* ingestOfOtherJob({ backend: ARCHIVE, corpus: smallerCorpus, suites }));
      const stores = new Map<string, LoadedStore>();
      const results: Array<RecordedResult> = [];
      for (const { backend, evaluated } of needed.stores.filter((store) => store.scales.includes(scale))) {
        const store = yield* stage(ingest, { backend, corpus, suites });
        stores.set(backend, store);
        for (const suite of evaluated) results.push(yield* stage(evaluate, { store, suite }));
      }
      const [archive, sqlite, tuned] = [ARCHIVE, SQLITE, TUNED].map((backend) => stores.get(backend));
      const figures: Array<Measurement> = [];
      const thresholds = Record.filter(policy.thresholds.gates, (_, id) => gates.includes(id));
      const shared = { corpus, planted: suites, tuned, smaller, thresholds };
      if (archive && sqlite)
        for (const benchmark of needed.benchmarks)
          figures.push(...(yield* stage(benchStage(benchmark), { ...shared, archive, sqlite })));
      yield* Effect.forEach(stores.values(), discard);
      return { corpus, results, figures };
    });
    return yield* job({ name: `scale ${scale}`, result: ScaleResult, timed, weight: SCALES[scale] }, stages);
  });
