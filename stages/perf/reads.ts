/**
 * Warm searches, hints and recalls, the same BM25 queries on FTS5, and the daemon's memory in ordinary use. Queries are taken
 * from the corpus, so each is known to have an answer, and every other one is kept to its project. An answer is
 * checked after the clock has stopped.
 */

import { randomUUID } from "node:crypto";
import { Array as Arrays, Chunk, Effect, Stream } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Backend, BackendError } from "../../backends/backend.js";
import { ARCHIVE, openBackend } from "../../backends/registry.js";
import { Random, times } from "../../corpus-gen/random.js";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Hit } from "../../schemas/archive/results.js";
import { Document, type ProjectId } from "../../schemas/document.js";
import type { CorpusFile } from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import { type InputError, inputDecoder } from "../../schemas/input-error.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { isStopWord } from "../../text/stop-words.js";
import type { Sampler } from "../harness/benchmark.js";
import type { DaemonFailure } from "../harness/stage.js";
import { COMPARED, IN_PROCESS, READ_SUITES, SQLITE } from "./gates.js";
import { DIRECT, residentBytes, type StoreAccess, sampleOf, timed } from "./sampling.js";
import { findsById, payloadsFor } from "./writes.js";

interface BenchQuery {
  readonly query: string;
  readonly project: ProjectId | undefined;
  /** The best hit must hold one of these, in any case. */
  readonly holds: ReadonlyArray<string>;
}

const SAMPLED_DOCUMENTS = 4000;

/** Documents at even steps through the file. Only those are parsed. */
const sampleCorpus = ({ path, documents }: CorpusFile): Effect.Effect<ReadonlyArray<Document>, InputError> => {
  const step = Math.max(1, Math.floor(documents / SAMPLED_DOCUMENTS));
  const decode = inputDecoder(Document);
  return readLines(path).pipe(
    Stream.filter(({ number }) => number % step === 0),
    Stream.mapEffect((line) => Effect.flatMap(parseJsonLine(path, line), (value) => decode(value, { path }))),
    Stream.runCollect,
    Effect.map(Chunk.toReadonlyArray),
  );
};

/** Only the start of a long text is read for queries. */
const opening = ({ text }: Document): string => text.slice(0, 8192);

/** A path, a symbol, an error message and a hash. */
const ANCHORS = [
  /\b(?:[a-z_-]+\/)+[a-z_-]+\.(?:ts|py|go)\b/g,
  /\b[a-z]+(?:[A-Z][a-z]+|_[a-z]+){2,}\b/g,
  /\b(?:failed to [a-z]+ [a-z]+|cannot [a-z]+ [a-z]+ [a-z]+|timed out waiting for [a-z]+)(?=["'`\n])/g,
  /\b[0-9a-f]{40}\b/g,
];

/** Each kind of anchor in turn, twice: within its project, and across all. */
export const exactProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchQuery> => {
  const random = new Random(1, "exact-probes");
  const byKind = ANCHORS.map((anchor) =>
    documents.flatMap((document) => {
      const found = opening(document).match(anchor);
      return found ? [{ query: random.pick(found), project: document.project }] : [];
    }),
  );
  return times(count, (at) => {
    const { query, project } = random.pick(byKind[Math.floor(at / 2) % byKind.length] ?? []);
    return { query, project: at % 2 === 0 ? project : undefined, holds: [query] };
  });
};

/** How many of a document's rarest, middling and commonest words a query takes. */
const MIXES = [
  { rare: 1, middling: 1, common: 2 },
  { rare: 2, middling: 2, common: 3 },
  { rare: 1, middling: 0, common: 2 },
  { rare: 0, middling: 1, common: 3 },
] as const;

const LEAST_WORDS = 12;

/** The start of a word, which its other forms share. */
const rootOf = (word: string): string => word.slice(0, Math.max(4, word.length - 3));

/** No query has a function word: the archive would skip it, and FTS5 would read its postings. */
export const wordProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchQuery> => {
  const random = new Random(1, "word-probes");
  const worded = documents.map((document) => ({
    project: document.project,
    words: [...new Set(opening(document).match(/\b[a-z]{4,}\b/g))].filter((word) => !isStopWord(word)),
  }));
  const frequency = new Map<string, number>();
  for (const { words } of worded) for (const word of words) frequency.set(word, 1 + (frequency.get(word) ?? 0));
  const sources = worded.filter(({ words }) => words.length >= LEAST_WORDS);
  return times(count, (at) => {
    const { project, words } = random.pick(sources);
    const { rare, middling, common } = MIXES[Math.floor(at / 2) % MIXES.length] ?? MIXES[0];
    const rising = words.toSorted((a, b) => (frequency.get(a) ?? 0) - (frequency.get(b) ?? 0));
    const chosen = random.shuffled([
      ...Arrays.take(rising, rare),
      ...Arrays.take(rising.slice(Math.floor(rising.length / 2)), middling),
      ...Arrays.takeRight(rising, common),
    ]);
    return { query: chosen.join(" "), project: at % 2 === 0 ? project : undefined, holds: chosen.map(rootOf) };
  });
};

const MESSAGE_WORDS = 35;

interface BenchMessage {
  readonly message: string;
  readonly project: ProjectId;
  /** It asks for what its project holds, so the preflight must find a source to weigh. */
  readonly looksBack: boolean;
}

/** Users' messages: every other one as it was written, and the rest as a question about it. */
export const messageProbes = (documents: ReadonlyArray<Document>, count: number): ReadonlyArray<BenchMessage> => {
  const random = new Random(1, "message-probes");
  const sources = documents.filter((one) => one.role === "user" && opening(one).split(/\s+/).length >= LEAST_WORDS);
  return times(count, (at) => {
    const source = random.pick(sources);
    const looksBack = at % 2 === 0;
    const words = opening(source).split(/\s+/).slice(0, MESSAGE_WORDS).join(" ");
    const message = looksBack ? `What did we say earlier about ${words.replace(/[.?!]+(?=\s|$)/g, "")}?` : words;
    return { message, project: source.project, looksBack };
  });
};

type Timing = Effect.Effect<Pick<Sample, "milliseconds" | "correct">, ArchiveError | BackendError>;

const HITS = 10;

export const timeSearch = (archive: Archive, { query, project, holds }: BenchQuery): Timing =>
  Effect.gen(function* () {
    const [milliseconds, { hits }] = yield* timed(archive.search({ query, project: project ?? null, limit: HITS }));
    const best = hits[0] && (yield* archive.recall({ locator: hits[0].locator })).text?.toLowerCase();
    const inScope = project === undefined || hits.every((hit) => hit.project === project);
    return { milliseconds, correct: inScope && holds.some((text) => best?.includes(text.toLowerCase())) };
  });

/** From a new session, so that no frozen decision is replayed. The corpus is old, so its age is not held against it. */
export const timeHint = (archive: Archive, { message, project, looksBack }: BenchMessage): Timing => {
  const settings = { toolDays: "off", conversationDays: "off" } as const;
  return Effect.map(
    timed(Effect.suspend(() => archive.hint({ message, project, session: randomUUID(), settings }))),
    ([milliseconds, { confidence }]) => ({ milliseconds, correct: !looksBack || confidence > 0 }),
  );
};

/** The baseline gives no text, so it need only find something. */
const timeBaseline = (baseline: Backend, { query, project }: BenchQuery): Timing =>
  Effect.map(timed(baseline.search({ query, project, limit: HITS })), ([milliseconds, hits]) => ({
    milliseconds,
    correct: hits.length > 0,
  }));

/** A window with another on either side, and the bytes of its document. */
interface InnerWindow {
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

export const timeRecall = (archive: Archive, { hit, source }: InnerWindow): Timing =>
  Effect.map(timed(archive.recall({ locator: hit.locator })), ([milliseconds, { text, provenance }]) => ({
    milliseconds,
    correct:
      provenance !== null &&
      provenance.start < hit.start &&
      provenance.end > hit.end &&
      text === source.toString("utf8", provenance.start, provenance.end),
  }));

type Samples = Effect.Effect<ReadonlyArray<Sample>, DaemonFailure | BackendError>;

interface ReadSize {
  readonly suites: ReadonlyArray<string>;
  readonly warmUp: number;
  readonly queries: number;
  /** With none it takes only the samples that the gates read, which are the daemon's. */
  readonly comparedRounds: number;
}

const FULL: ReadSize = { suites: READ_SUITES, warmUp: 104, queries: 400, comparedRounds: 7 };

const TINY: ReadSize = { suites: READ_SUITES, warmUp: 4, queries: 16, comparedRounds: 2 };

/** FTS5 takes most of a second for one of these at a million windows. A round has every mix, scoped and unscoped. */
const COMPARED_QUERIES = 8;

const STEADY = { rounds: 10, turns: 20 };

const series = (operation: string, backend: string, timings: ReadonlyArray<Timing>, round = 0): Samples =>
  Effect.forEach(
    timings,
    Effect.map((seen) => sampleOf(operation, backend, { ...seen, round })),
  );

/** Turns of an agent at work: it writes a message and a result, and searches twice. */
const steadyState = (daemon: Archive, probes: ReadonlyArray<readonly [BenchQuery, BenchQuery]>): Samples =>
  Effect.gen(function* () {
    const payloads = yield* payloadsFor(daemon);
    const work = (pair: readonly [BenchQuery, BenchQuery]): Effect.Effect<unknown, ArchiveError | BackendError> =>
      Effect.zipRight(
        daemon.put([payloads.message(), payloads.result(10 * 1024)]),
        Effect.forEach(pair, (probe) => timeSearch(daemon, probe)),
      );
    return yield* Effect.forEach(Arrays.chunksOf(probes, STEADY.turns).slice(0, STEADY.rounds), (turns, round) =>
      Effect.gen(function* () {
        const last = payloads.message();
        const [milliseconds] = yield* timed(Effect.all([Effect.forEach(turns, work), daemon.put([last])]));
        const bytes = yield* residentBytes(daemon);
        const correct = yield* Effect.zipRight(daemon.settle(), findsById(daemon, last));
        return sampleOf("steady-state", ARCHIVE, { round, milliseconds, bytes, correct });
      }),
    );
  });

export const reads =
  (access: StoreAccess = DIRECT, size?: ReadSize): Sampler =>
  ({ corpus, archive: { folder }, sqlite }, progress) =>
    Effect.gen(function* () {
      const { suites, warmUp, queries, comparedRounds } = size ?? (corpus.scale === "tiny" ? TINY : FULL);
      const documents = yield* sampleCorpus(corpus);
      const exact = exactProbes(documents, warmUp + queries);
      const words = wordProbes(documents, warmUp + queries + comparedRounds * COMPARED_QUERIES);
      const messages = messageProbes(documents, warmUp + queries);
      const compared = Arrays.chunksOf(words.slice(warmUp + queries), COMPARED_QUERIES);
      const baseline = yield* openBackend(SQLITE, sqlite.folder);
      const samples: Array<Sample> = [];
      const keep = Effect.map((taken: ReadonlyArray<Sample>) => samples.push(...taken));
      const take = (suite: string, taking: Samples): Effect.Effect<unknown, DaemonFailure | BackendError> =>
        suites.includes(suite) ? keep(taking) : Effect.void;

      /** Other queries than the timed ones warm it up. */
      const timeAll = (arm: string, archive: Archive): Effect.Effect<void, DaemonFailure | BackendError> =>
        Effect.gen(function* () {
          const searches = (probes: ReadonlyArray<BenchQuery>): ReadonlyArray<Timing> =>
            probes.map((probe) => timeSearch(archive, probe));
          yield* Effect.all(searches([...exact.slice(0, warmUp), ...words.slice(0, warmUp)]));
          yield* take("exact-search", series("exact-search", arm, searches(exact.slice(warmUp))));
          yield* take("bm25-search", series("bm25-search", arm, searches(words.slice(warmUp, warmUp + queries))));
          const recalling = Effect.flatMap(innerWindows(archive, documents), (windows) => {
            const recalls = windows.map((window) => timeRecall(archive, window));
            return series("recall", arm, times(Math.ceil(queries / (recalls.length || 1)), () => recalls).flat());
          });
          yield* take("recall", recalling);
          for (const [round, probes] of compared.entries()) {
            const asked = probes.map((probe) => timeBaseline(baseline, probe));
            const turns = [series(COMPARED, arm, searches(probes), round)];
            if (arm === IN_PROCESS) turns.push(series(COMPARED, SQLITE, asked, round));
            yield* Effect.forEach(round % 2 === 0 ? turns : turns.toReversed(), (turn) => keep(turn));
          }
        });

      yield* Effect.forEach(words.slice(0, 4), (probe) => timeBaseline(baseline, probe));
      if (comparedRounds > 0)
        yield* Effect.scoped(Effect.flatMap(access.inProcess(folder), (archive) => timeAll(IN_PROCESS, archive)));
      progress(1, 3);
      const daemon = yield* access.daemon(folder);
      yield* timeAll(ARCHIVE, daemon);
      const hints = messages.map((message) => timeHint(daemon, message));
      const preflights = series("hint-preflight", ARCHIVE, hints.slice(warmUp));
      yield* take("hint-preflight", Effect.zipRight(Effect.all(hints.slice(0, warmUp)), preflights));
      progress(2, 3);
      yield* take("steady-state", steadyState(daemon, Arrays.zip(exact, words)));
      return samples;
    });
