/**
 * The same searches and hints on real text, the coding history, so that tuning for speed cannot fit the generator. Its
 * figures have no scale, and no gate reads them.
 */

import { Chunk, Effect, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import { stopDaemon } from "../../archive/daemon/client.js";
import { ownDaemon } from "../../backends/archive.js";
import { ARCHIVE } from "../../backends/registry.js";
import { Measurements, SuiteFile } from "../../schemas/evaluation/artifact.js";
import { remove } from "../../text/files.js";
import { recordSamples } from "../harness/benchmark.js";
import { putInBatches, suiteDocuments } from "../harness/ingest.js";
import { defineStage } from "../harness/stage.js";
import { HISTORY_STAGE, SEARCH_FIGURES, TANTIVY } from "./gates.js";
import { samplingStep } from "./queries.js";
import { FULL_READS, hintTurn, searchesOf, searchTurns, TINY_READS, timeTurns, workloadOf } from "./searches.js";
import { hasTantivy, openTantivy } from "./tantivy.js";

export const benchHistory = defineStage({
  name: HISTORY_STAGE,
  input: SuiteFile,
  result: Measurements,
  subject: () => ({}),
  run: (suite, context) =>
    Effect.gen(function* () {
      const { run, key, progress } = context;
      const store = workPath(run, "stores", key);
      const documents = suiteDocuments(suite);
      const step = samplingStep(suite.documents);
      const sampled = Stream.zipWithIndex(documents).pipe(
        Stream.filter(([, at]) => at % step === 0),
        Stream.map(([document]) => document),
      );
      const workload = workloadOf(
        Chunk.toReadonlyArray(yield* Stream.runCollect(sampled)),
        run.tiny ? TINY_READS : FULL_READS,
      );

      yield* Effect.acquireRelease(Effect.zipRight(stopDaemon(store), remove(store)), () =>
        Effect.ignore(remove(store)),
      );
      const daemon = yield* ownDaemon(store);
      yield* putInBatches({ put: (batch) => daemon.put(batch, { inParts: true }) }, documents, (stored) =>
        progress(stored, suite.documents),
      );
      yield* daemon.settle();
      const tantivy = (yield* hasTantivy)
        ? searchTurns(TANTIVY, yield* openTantivy(`${store}-tantivy`, documents), workload)
        : [];

      const turns = [
        ...searchTurns(ARCHIVE, searchesOf(daemon), workload),
        hintTurn(ARCHIVE, daemon, workload),
        ...tantivy,
      ];
      const samples = yield* timeTurns(turns, workload);
      return yield* recordSamples(HISTORY_STAGE, null, SEARCH_FIGURES, samples, context);
    }),
});
