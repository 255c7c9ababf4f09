/** A trial of the real benchmarks, at the smallest size that their gates accept, on a copy of two small stores. */
import { cp } from "node:fs/promises";
import { Effect, Stream, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import { DEFAULT_SEED, GENERATOR_VERSION, generateCorpus } from "../../corpus-gen/corpus.js";
import type { CorpusFile, LoadedStore } from "../../schemas/evaluation/artifact.js";
import { onDisk, writeJsonLines } from "../../text/files.js";
import { type Benchmark, benchStage } from "../bench/benchmark.js";
import { burst } from "../bench/burst.js";
import { HARD_DOCUMENTS } from "../bench/hard-documents.js";
import { DIRECT, type Reach } from "../bench/reach.js";
import { READ_SUITES, reads } from "../bench/reads.js";
import { reclaim } from "../bench/reclaim.js";
import { ARCHIVE, SQLITE } from "../bench/sampling.js";
import { worstPlans } from "../bench/worst-plans.js";
import { WORKLOADS, writes } from "../bench/writes.js";
import { ingest } from "../ingest.js";
import type { RigDefinition } from "./rig.js";

/** By each client in each round. */
const WRITES: Readonly<Record<string, number>> = {
  "append-1": 150,
  "append-8": 20,
  "ingest-10kib": 20,
  "ingest-1mib": 5,
};

const benchmarksOf = (reach: Reach, suites: ReadonlyArray<string>): ReadonlyArray<Benchmark> => [
  reclaim(reach),
  reads(reach, {
    suites: READ_SUITES.filter((suite) => suites.includes(suite)),
    warmUp: 4,
    queries: 40,
    comparedRounds: 0,
  }),
  ...WORKLOADS.map((workload) =>
    writes(reach, [{ ...workload, writes: WRITES[workload.suite] ?? workload.writes }], { overSocket: false }),
  ),
  burst(reach, { bursts: 1, results: 3 }),
  worstPlans(reach, Struct.pick(HARD_DOCUMENTS, "thousands-of-windows")),
];

const WINDOWS = 2000;

/** It goes by the name of the smallest scale. */
const smallCorpus = (path: string): Effect.Effect<CorpusFile, Error> => {
  const recipe = { windows: WINDOWS, seed: DEFAULT_SEED };
  const documents = [...generateCorpus(recipe)];
  return Effect.map(writeJsonLines(path, Stream.fromIterable(documents)), (written) => ({
    ...{ ...recipe, ...written, path, documents: documents.length },
    scale: "10k",
    generatorVersion: GENERATOR_VERSION,
  }));
};

export const openBenchTrial: RigDefinition<Reach>["open"] = (shared) =>
  Effect.gen(function* () {
    const corpus = yield* smallCorpus(workPath(shared.run, "corpus.jsonl"));
    const load = (backend: string): Effect.Effect<LoadedStore, Error> =>
      Effect.scoped(ingest.run({ backend, corpus, suites: [] }, { ...shared, key: backend }));
    const loaded = yield* Effect.all([load(ARCHIVE), load(SQLITE)], { concurrency: "unbounded" });

    return (wrap, suites, context) =>
      Effect.gen(function* () {
        const copy = (store: LoadedStore): Effect.Effect<LoadedStore, Error> => {
          const folder = workPath(context.run, store.backend);
          return Effect.as(
            onDisk(() => cp(store.folder, folder, { recursive: true })),
            { ...store, folder },
          );
        };
        const bed = { corpus, archive: yield* copy(loaded[0]), sqlite: yield* copy(loaded[1]), smaller: null };
        const wanted = benchmarksOf(wrap(DIRECT), suites).filter((one) =>
          one.suites.some((suite) => suites.includes(suite)),
        );
        const measured = yield* Effect.forEach(wanted, (one, at) =>
          benchStage(one).run(bed, { ...context, key: `${one.name}-${at}` }),
        );
        return { measurements: measured.flat() };
      });
  });
