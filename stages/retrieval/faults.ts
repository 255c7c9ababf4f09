/** Faults of ranking, round the archive as a backend, on the first cases of each frozen suite. */

import { Chunk, Effect, type Scope, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Backend, BackendHit } from "../../backends/backend.js";
import { ARCHIVE, BASELINE, openBackend } from "../../backends/registry.js";
import type { FrozenSuiteName } from "../../corpus-gen/suites/frozen.js";
import { frozenDataset, normalise } from "../../datasets/dataset.js";
import type { Measurement, SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { InputError } from "../../schemas/input-error.js";
import type { FileError } from "../../text/files.js";
import { confirm } from "../harness/cases.js";
import { type Fault, type FaultGroup, faultGroup, type Plant } from "../harness/faults.js";
import { putInBatches, suiteDocuments } from "../harness/ingest.js";
import type { StageContext, StageFailure } from "../harness/stage.js";
import { askSuite } from "./cases.js";
import type { RetrievalGateId } from "./gates.js";

/** A longer document is stored only if a chosen case needs it. */
const LONG_CHARACTERS = 64 * 1024;

const firstCases = (
  name: FrozenSuiteName,
  count: number,
  path: string,
): Effect.Effect<SuiteFile, InputError | FileError> =>
  Effect.gen(function* () {
    const dataset = yield* frozenDataset(name);
    const lines = Chunk.toReadonlyArray(yield* Stream.runCollect(dataset.lines));
    const cases = lines.filter((line) => line.type === "case").slice(0, count);
    const needed = new Set(cases.flatMap(({ gold }) => gold.map(({ documentId }) => documentId)));
    const rest = lines.filter((line) =>
      line.type === "document" ? line.text.length < LONG_CHARACTERS || needed.has(line.id) : line.type !== "case",
    );
    return yield* normalise({ ...dataset, lines: Stream.fromIterable([...rest, ...cases]) }, path);
  });

type SearchTrial = (
  wrap: (real: Backend) => Backend,
  suites: ReadonlyArray<string>,
  context: StageContext,
) => Effect.Effect<{ readonly measurements: ReadonlyArray<Measurement> }, StageFailure>;

/** Loads a suite into the archive, which each trial asks anew, and into its opponents, which are asked once. */
export const searchTrial = (
  suite: SuiteFile,
  opponents: ReadonlyArray<string>,
  shared: StageContext,
): Effect.Effect<SearchTrial, StageFailure, Scope.Scope> =>
  Effect.gen(function* () {
    const load = (backend: string): ReturnType<typeof openBackend> =>
      Effect.tap(openBackend(backend, workPath(shared.run, backend)), (opened) =>
        Effect.zipRight(
          putInBatches(opened, suiteDocuments(suite), () => undefined),
          opened.settle,
        ),
      );
    const ask = (
      opened: Backend,
      backend: string,
      context: StageContext,
    ): Effect.Effect<ReadonlyArray<Measurement>, StageFailure> =>
      Effect.flatMap(askSuite(opened, { store: { backend, scale: null }, suite }, context), (found) => confirm(found));
    const others = yield* Effect.forEach(opponents, (name) =>
      Effect.flatMap(load(name), (opened) => ask(opened, name, shared)),
    );
    const archive = yield* load(ARCHIVE);
    return (wrap, _, context) =>
      Effect.map(ask(wrap(archive), ARCHIVE, context), (own) => ({ measurements: [...own, ...others.flat()] }));
  });

const group = (
  name: FrozenSuiteName,
  count: number,
  faults: ReadonlyArray<Fault<Backend, RetrievalGateId>>,
  { baseline = false } = {},
): FaultGroup<RetrievalGateId> =>
  faultGroup<Backend, RetrievalGateId>({
    name,
    faults,
    open: (shared) =>
      Effect.gen(function* () {
        const suite = yield* firstCases(name, count, workPath(shared.run, "suite.jsonl"));
        return yield* searchTrial(suite, baseline ? [BASELINE] : [], shared);
      }),
  });

type Hits = ReadonlyArray<BackendHit>;

const reordering =
  (order: (hits: Hits) => Hits): Plant<Backend> =>
  ({ search }) => ({ search: (query) => Effect.map(search(query), order) });

const bestFourth = reordering((hits) => [...hits.slice(1, 4), ...hits.slice(0, 1), ...hits.slice(4)]);

export const RETRIEVAL_FAULTS: ReadonlyArray<FaultGroup<RetrievalGateId>> = [
  // Whole, since a part of it need not rank the two backends as the whole does.
  group(
    "lexical-history",
    Number.POSITIVE_INFINITY,
    [
      { gate: "retrieval.lexical-recall", does: "Ranks its best hit fourth", plant: bestFourth },
      {
        gate: "retrieval.lexical-mrr",
        does: "Puts its two worst hits first",
        plant: reordering((hits) => [...hits.slice(-2), ...hits.slice(0, -2)]),
      },
    ],
    { baseline: true },
  ),
  group("exact-anchors", 30, [
    { gate: "retrieval.exact-recall", does: "Ranks its best hit fourth", plant: bestFourth },
  ]),
  group("structural-history", 30, [
    {
      gate: "retrieval.structural-accuracy",
      does: "Gives the earliest message for the latest",
      plant: ({ latest }) =>
        latest ? { latest: (query) => Effect.map(latest(query), (hits) => hits.toReversed()) } : {},
    },
  ]),
  group("chunk-targeting", 20, [
    {
      gate: "retrieval.chunk-window",
      does: "Finds the right output, and points at its first window",
      plant: ({ recallFirst }) =>
        recallFirst
          ? {
              recallFirst: (query) =>
                Effect.map(
                  recallFirst(query),
                  (found) => found && { ...found, hit: { ...found.hit, start: 0, end: 4096 } },
                ),
            }
          : {},
    },
  ]),
];
