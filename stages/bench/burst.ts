/** Writes faster than the indexer can follow, and then only watches: the backlog must drain by itself. */
import { Effect, Option, Schedule } from "effect";
import type { Archive } from "../../api/archive.js";
import { times } from "../../corpus-gen/random.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { sum } from "../../scoring/statistics.js";
import { findsById, payloadsFor } from "./arm.js";
import type { Benchmark } from "./benchmark.js";
import { DIRECT, type Reach } from "./reach.js";
import { ARCHIVE, figureOf, MIB, sampleOf, timed } from "./sampling.js";

const FULL = { bursts: 3, results: 12 };
const TINY = { bursts: 1, results: 3 };
const PATIENCE = "60 seconds";

/** The sample's time is that from the last acknowledgement to an empty backlog. */
const sampleBurst = (archive: Archive, documents: ReadonlyArray<Document>): Effect.Effect<Sample, Error> =>
  Effect.gen(function* () {
    const backlog = Effect.map(archive.status(), (status) => status.backlog);
    const backlogs = yield* Effect.forEach(documents, (document) => Effect.zipRight(archive.put([document]), backlog));
    // A write was acknowledged while an earlier one was still unindexed, so it did not wait for the index.
    const overtook = backlogs.some((count) => count > 1);
    const drain = Effect.repeat(backlog, { until: (count) => count === 0, schedule: Schedule.spaced("20 millis") });
    const [milliseconds, drained] = yield* timed(Effect.timeoutOption(drain, PATIENCE));
    const found = yield* Effect.every(documents, (document) => findsById(archive, document));
    const bytes = sum(documents.map(({ text }) => Buffer.byteLength(text)));
    return sampleOf("burst", ARCHIVE, { milliseconds, bytes, correct: overtook && Option.isSome(drained) && found });
  });

export const burst = (reach: Reach = DIRECT, size?: typeof FULL): Benchmark => ({
  name: "bench-burst",
  suites: ["burst"],
  figures: () => [
    figureOf("burst", ARCHIVE, "pass-rate", "pass-rate"),
    figureOf("burst", ARCHIVE, "drain-p95-ms", "p95-ms"),
  ],
  sample: ({ corpus, archive }) =>
    Effect.gen(function* () {
      const { bursts, results } = size ?? (corpus.scale === "tiny" ? TINY : FULL);
      const daemon = yield* reach.daemon(archive.folder);
      const payloads = yield* payloadsFor(daemon);
      const samples: Array<Sample> = [];
      for (let round = 0; round < bursts; round++) {
        const documents = times(results, () => [payloads.result(MIB), payloads.message()]).flat();
        samples.push({ ...(yield* sampleBurst(daemon, documents)), round });
      }
      return samples;
    }),
});
