/**
 * Times searches, hints and recalls in rounds of a few queries, with the arms taking turns, so that a slow spell of the
 * machine falls on all alike. An answer is checked after the clock has stopped.
 */

import { randomUUID } from "node:crypto";
import { Array as Arrays, Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import type { BackendError } from "../../backends/backend.js";
import { inTurn, times } from "../../corpus-gen/random.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Hit } from "../../schemas/archive/results.js";
import type { Document } from "../../schemas/document.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { SEARCH_SUITES, type SearchSuite, withScope } from "./gates.js";
import {
  asSearches,
  type BenchMessage,
  type BenchQuery,
  exactProbes,
  isAnswer,
  messageProbes,
  wordProbes,
} from "./queries.js";
import { type IsUndecided, inOrderOf, MOST_PASSES, takeRounds } from "./rounds.js";
import { sampleOf, timed } from "./sampling.js";

export type ReadError = ArchiveError | BackendError;

export type Timing = Pick<Sample, "milliseconds" | "correct">;

export const HITS = 10;

export const timeSearch = (archive: Archive, probe: BenchQuery): Effect.Effect<Timing, ArchiveError> =>
  Effect.gen(function* () {
    const { query, project = null } = probe;
    const [milliseconds, { hits }] = yield* timed(
      Effect.suspend(() => archive.search({ query, project, limit: HITS })),
    );
    const best = hits[0] && (yield* archive.recall({ locator: hits[0].locator })).text;
    return {
      milliseconds,
      correct: isAnswer(
        probe,
        best,
        hits.map((hit) => hit.project),
      ),
    };
  });

/** From a new session, so that no frozen decision is replayed. The corpus is old, so its age is not held against it. */
export const timeHint = (
  archive: Archive,
  { message, project, looksBack }: BenchMessage,
): Effect.Effect<Timing, ArchiveError> => {
  const settings = { toolDays: "off", conversationDays: "off" } as const;
  return Effect.map(
    timed(Effect.suspend(() => archive.hint({ message, project, session: randomUUID(), settings }))),
    ([milliseconds, { confidence }]) => ({ milliseconds, correct: !looksBack || confidence > 0 }),
  );
};

/** A window with another on either side, and the bytes of its document. */
export interface InnerWindow {
  readonly hit: Hit;
  readonly source: Buffer;
}

const LONG_CHARACTERS = 10_000;

/** Found by searching long documents for a passage from their middle. */
export const innerWindows = (
  archive: Archive,
  documents: ReadonlyArray<Document>,
): Effect.Effect<ReadonlyArray<InnerWindow>, ArchiveError> =>
  Effect.forEach(
    documents.filter(({ text }) => text.length > LONG_CHARACTERS),
    ({ id, project, createdAt, text }) => {
      const source = Buffer.from(text);
      const query = text.slice(text.length / 2, text.length / 2 + 200).toWellFormed();
      return Effect.map(archive.search({ query, project, before: createdAt + 1 }), ({ hits }) =>
        hits
          .filter(({ documentId, start, end }) => documentId === id && start > 0 && end < source.length)
          .map((hit) => ({ hit, source })),
      );
    },
  ).pipe(Effect.map((all) => all.flat()));

export const timeRecall = (archive: Archive, { hit, source }: InnerWindow): Effect.Effect<Timing, ArchiveError> =>
  Effect.map(timed(archive.recall({ locator: hit.locator })), ([milliseconds, { text, provenance }]) => ({
    milliseconds,
    correct:
      provenance !== null &&
      provenance.start < hit.start &&
      provenance.end > hit.end &&
      text === source.toString("utf8", provenance.start, provenance.end),
  }));

/** A round has each mix of words and each kind of anchor, within a project and across all. */
export const ROUND_QUERIES = 8;

/** In rounds. Other queries than the timed ones warm an arm up. */
export interface ReadSize {
  readonly warmUp: number;
  readonly rounds: number;
}

export const FULL_READS: ReadSize = { warmUp: 13, rounds: 50 };
export const TINY_READS: ReadSize = { warmUp: 1, rounds: 2 };

export interface Workload extends ReadSize {
  readonly searches: Readonly<Record<SearchSuite, ReadonlyArray<BenchQuery>>>;
  readonly messages: ReadonlyArray<BenchMessage>;
}

export const workloadOf = (documents: ReadonlyArray<Document>, size: ReadSize): Workload => {
  const count = (size.warmUp + MOST_PASSES * size.rounds) * ROUND_QUERIES;
  const messages = messageProbes(documents, count);
  const searches = {
    "exact-search": exactProbes(documents, count),
    "bm25-search": wordProbes(documents, count),
    "message-search": asSearches(messages),
  };
  return { ...size, searches, messages };
};

/** One arm's part of a round. The rounds before 0 are the warm-up. */
export interface Turn {
  readonly suite: string;
  readonly take: (round: number) => Effect.Effect<ReadonlyArray<Sample>, ReadError>;
}

const ofRound = <A>(items: ReadonlyArray<A>, round: number): ReadonlyArray<A> =>
  times(items.length > 0 ? ROUND_QUERIES : 0, (at) => inTurn(items, round * ROUND_QUERIES + at));

/** Times each of the queries, in their order. */
export type TimeSearches = (
  probes: ReadonlyArray<BenchQuery>,
  suite: SearchSuite,
) => Effect.Effect<ReadonlyArray<Timing>, ReadError>;

export const searchesOf =
  (archive: Archive): TimeSearches =>
  (probes) =>
    Effect.forEach(probes, (probe) => timeSearch(archive, probe));

/** A search is a sample of its suite, and again of the suite's scoped or unscoped half. */
export const searchTurns = (arm: string, time: TimeSearches, { searches, warmUp }: Workload): ReadonlyArray<Turn> =>
  SEARCH_SUITES.map((suite) => ({
    suite,
    take: (round) => {
      const probes = ofRound(searches[suite], warmUp + round);
      return Effect.map(time(probes, suite), (timings) =>
        Arrays.zip(probes, timings).flatMap(([{ project }, timing]) =>
          [suite, withScope(project === undefined ? "unscoped" : "scoped", suite)].map((operation) =>
            sampleOf(operation, arm, { ...timing, round }),
          ),
        ),
      );
    },
  }));

const plainTurn = (
  suite: string,
  arm: string,
  timings: (round: number) => ReadonlyArray<Effect.Effect<Timing, ReadError>>,
): Turn => ({
  suite,
  take: (round) =>
    Effect.forEach(
      timings(round),
      Effect.map((timing) => sampleOf(suite, arm, { ...timing, round })),
    ),
});

/** It has the messages that are searched, half a pass away, so that no cache holds one from the other. */
export const hintTurn = (arm: string, archive: Archive, { messages, warmUp, rounds }: Workload): Turn =>
  plainTurn("hint-preflight", arm, (round) => {
    const shifted = round < 0 ? round : round - (round % rounds) + ((round + (rounds >> 1)) % rounds);
    return ofRound(messages, warmUp + shifted).map((message) => timeHint(archive, message));
  });

export const recallTurn = (arm: string, archive: Archive, windows: ReadonlyArray<InnerWindow>): Turn =>
  plainTurn("recall", arm, (round) => ofRound(windows, Math.abs(round)).map((window) => timeRecall(archive, window)));

export const timeTurns = (
  turns: ReadonlyArray<Turn>,
  { warmUp, rounds }: ReadSize,
  isUndecided?: IsUndecided,
): Effect.Effect<ReadonlyArray<Sample>, ReadError> => {
  const takeAll = (round: number): Effect.Effect<ReadonlyArray<Sample>, ReadError> =>
    Effect.map(
      Effect.forEach(inOrderOf(round, turns), ({ take }) => take(round)),
      Arrays.flatten,
    );
  return Effect.zipRight(
    Effect.all(times(warmUp, (at) => takeAll(at - warmUp))),
    takeRounds(rounds, takeAll, isUndecided),
  );
};
