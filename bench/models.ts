/**
 * What the models cost on a data set: the time to embed it, a warm search with them and without, and the memory of
 * their process. Only hints use the reranker, so it times those too. Everything is computed afresh, through a real
 * daemon. It downloads the models unless they are at hand.
 * Usage: npm run bench:models -- [NAME-OR-PATH], by default coding-history
 */
import { Chunk, Effect, Stream } from "effect";
import { untilEmbedded } from "../api/models.js";
import { print } from "../cli/output.js";
import { mebibytes, table } from "../cli/table.js";
import { findCached } from "../datasets/catalogue/cache.js";
import { openDataset } from "../datasets/dataset.js";
import type { SuiteCase } from "../schemas/evaluation/suite.js";
import { percentile } from "../scoring/statistics.js";
import { putInBatches } from "../stages/harness/ingest.js";
import { timed } from "../stages/perf/sampling.js";
import { scratchArchive } from "./scratch-archive.js";

const [name = "coding-history"] = process.argv.slice(2);
const MOST_QUERIES = 200;
const WARM_UP = 10;
const WAIT_MS = 600_000;

interface Latency {
  readonly p50: number;
  readonly p95: number;
}

const benchmark = Effect.gen(function* () {
  const { lines } = yield* openDataset((yield* findCached(name))?.path ?? name);
  const { archive } = yield* scratchArchive;
  const cases = Chunk.toReadonlyArray(yield* Stream.runCollect(Stream.filter(lines, (line) => line.type === "case")));
  const documents = lines.pipe(
    Stream.filter((line) => line.type === "document"),
    Stream.map(({ type: _, ...document }) => document),
  );
  const stored = yield* putInBatches({ put: (batch) => archive.put(batch, { inParts: true }) }, documents, () => {});
  yield* archive.settle();

  let modelBytes = 0;
  const watched = Effect.tap(archive.modelsStatus(), ({ rssBytes }) => {
    modelBytes = Math.max(modelBytes, rssBytes ?? 0);
  });
  const latencyOf = (
    ask: (question: SuiteCase, round: number) => Effect.Effect<unknown, Error>,
  ): Effect.Effect<Latency, Error> =>
    Effect.forEach([...cases.slice(0, WARM_UP), ...cases.slice(0, MOST_QUERIES)], (question, round) =>
      Effect.zipLeft(timed(ask(question, round)), watched),
    ).pipe(
      Effect.map((all) => all.slice(WARM_UP).map(([ms]) => ms)),
      Effect.map((times) => ({ p50: percentile(times, 50) ?? 0, p95: percentile(times, 95) ?? 0 })),
    );
  const searches = (usesModels: boolean): Effect.Effect<Latency, Error> =>
    latencyOf(({ query, project }) =>
      Effect.filterOrDieMessage(
        archive.search({ query, project, waitMs: WAIT_MS }),
        ({ usedModels = false }) => usedModels === usesModels,
        "the models failed",
      ),
    );
  // A hint is decided once for a message of a session, so each round has a session of its own.
  const hints = (series: string): Effect.Effect<Latency, Error> =>
    latencyOf(({ query, project }, round) =>
      archive.hint({
        message: query,
        project,
        session: `${series} ${round}`,
        settings: { toolDays: "off", conversationDays: "off" },
      }),
    );

  const [plain, plainHints, before] = [yield* searches(false), yield* hints("plain"), yield* archive.status()];
  yield* archive.enableModels();
  const [embedMs, { vectors }] = yield* timed(untilEmbedded(watched));
  const [hybrid, rerankedHints, after] = [yield* searches(true), yield* hints("reranked"), yield* archive.status()];
  const spread = ({ p50, p95 }: Latency): string => `${p50.toFixed(0)}, ${p95.toFixed(0)}`;
  yield* print(
    table(
      [],
      [
        ["input", `${stored} documents, ${after.windows} windows`],
        ["embedding", `${vectors} vectors in ${(embedMs / 1000).toFixed(0)} s`],
        ["search without models, p50 and p95 ms", spread(plain)],
        ["search with models, p50 and p95 ms", spread(hybrid)],
        ["  its p95 over the other", (hybrid.p95 / plain.p95).toFixed(1)],
        ["hint without models, p50 and p95 ms", spread(plainHints)],
        ["hint with the reranker, p50 and p95 ms", spread(rerankedHints)],
        ["model process, most memory seen", mebibytes(modelBytes)],
        ["daemon's memory, before and after", `${mebibytes(before.rssBytes)}, ${mebibytes(after.rssBytes)}`],
        ["store on disk, before and after", `${mebibytes(before.diskBytes)}, ${mebibytes(after.diskBytes)}`],
      ],
    ),
  );
}).pipe(Effect.scoped);

await Effect.runPromise(benchmark);
