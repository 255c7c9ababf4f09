/** A job for each scale: it fills the stores, evaluates the planted suites, and times the archive against SQLite. */
import { Effect } from "effect";
import { ARCHIVE } from "../../backends/registry.js";
import { DEFAULT_SEED, SCALES } from "../../corpus-gen/corpus.js";
import {
  CorpusFile,
  type LoadedStore,
  type Measurement,
  type RecordedResult,
  type Scale,
} from "../../schemas/evaluation/artifact.js";
import type { Plan } from "../../schemas/evaluation/plan.js";
import { SQLITE } from "../../stages/perf/gates.js";
import { remove } from "../../text/files.js";
import { Placement } from "../placement.js";
import { gatedBackends, gatedSuites, wantedBenchmarks } from "../plan/needs.js";
import { benchStages, stages } from "../stages.js";
import { allOf, Findings, job, type Work } from "./findings.js";

export const scaleJobs = (plan: Plan): Work =>
  Effect.gen(function* () {
    const { run, frozenSuites: suites } = plan;
    const { workers } = yield* Placement;
    const benches = benchStages.filter(({ benchmark }) => wantedBenchmarks(plan).includes(benchmark));
    const timed = benches.length > 0;
    const evaluated = gatedSuites(plan).length > 0 ? gatedBackends(plan) : [];
    const loaded = new Set([...evaluated, ...(timed ? [ARCHIVE, SQLITE] : [])]);

    const corpusOf = yield* Effect.cachedFunction((scale: Scale) =>
      job(
        { name: `corpus ${scale}`, result: CorpusFile, weight: SCALES[scale] },
        stages.generate.execute(run, { scale, seed: DEFAULT_SEED }),
      ),
    );

    /** Its time is one arm of the growth ratio. A worker loads it again; this process has its result already. */
    const loadSmaller = (corpus: CorpusFile): Work<LoadedStore> =>
      (workers > 0 ? stages.ingestAgain : stages.ingest).execute(run, { backend: ARCHIVE, corpus, suites });

    const measure = (corpus: CorpusFile, before: CorpusFile | null): Work =>
      Effect.gen(function* () {
        const results: Array<RecordedResult> = [];
        const figures: Array<Measurement> = [];
        const stores = new Map<string, LoadedStore>();
        const smaller = before && (yield* loadSmaller(before));
        for (const backend of loaded) {
          const store = yield* stages.ingest.execute(run, { backend, corpus, suites });
          stores.set(backend, store);
          for (const suite of evaluated.includes(backend) ? gatedSuites(plan) : [])
            results.push(yield* stages.evaluate.execute(run, { store, suite }));
        }
        const [archive, sqlite] = [stores.get(ARCHIVE), stores.get(SQLITE)];
        if (archive && sqlite) {
          for (const { execute } of benches)
            figures.push(...(yield* execute(run, { corpus, archive, sqlite, smaller })));
        }
        // A worker removes its own. What cannot be removed now is tried again with the rest of the work folder.
        for (const { folder } of workers > 0 ? [] : stores.values()) yield* Effect.ignore(remove(folder));
        return { corpora: [corpus], results, figures };
      });

    const scaleJob = (scale: Scale, at: number): Work =>
      Effect.gen(function* () {
        const corpus = yield* corpusOf(scale);
        const previous = timed ? plan.scales[at - 1] : undefined;
        const before = previous === undefined ? null : yield* corpusOf(previous);
        const about = { name: `scale ${scale}`, result: Findings, timed, weight: SCALES[scale] };
        return yield* job(about, measure(corpus, before));
      });

    return yield* allOf(loaded.size > 0 ? plan.scales.map(scaleJob) : []);
  });
