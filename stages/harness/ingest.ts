/**
 * Fills a new store of one backend with a corpus and the documents of suites, in batches of bounded size. The corpus
 * and suite files are the run's own, and are checked against their fingerprints as they are read back.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { Chunk, Effect, Either, ExecutionStrategy, Exit, Option, Schema, Scope, Stream } from "effect";
import { workPath } from "../../analysis/layout.js";
import { type Backend, BackendError } from "../../backends/backend.js";
import { ownFolder } from "../../backends/command/backend.js";
import { isBuiltIn } from "../../backends/registry.js";
import { Document } from "../../schemas/document.js";
import { CorpusFile, LoadedStore, SuiteFile } from "../../schemas/evaluation/artifact.js";
import { type SuiteCase, type SuiteHeader, SuiteLine } from "../../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { type FileError, folderBytes, hashFile, readJson, remove, writeJson } from "../../text/files.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { windowsOf } from "../../text/windows.js";
import { openBackendOf } from "./outside.js";
import { defineStage } from "./stage.js";

const valuesOf = <A, I>(
  { path, fingerprint }: CorpusFile | SuiteFile,
  schema: Schema.Schema<A, I>,
  mayBeWanted: (line: string) => boolean = () => true,
): Stream.Stream<A, InputError> => {
  const decode = inputDecoder(schema);
  const values = Stream.mapChunksEffect(readLines(path), (lines) =>
    Either.all(
      [...lines]
        .filter(({ text }) => Either.isLeft(text) || mayBeWanted(text.right))
        .map((line) =>
          Either.flatMap(parseJsonLine(path, line), (value) => decode(value, { path, line: line.number })),
        ),
    ).pipe(Either.map(Chunk.unsafeFromArray)),
  );
  const changed = new InputError({ path, reason: "has changed since this run wrote it; start a run with a new id" });
  return Stream.unwrap(Effect.map(hashFile(path), (found) => (found === fingerprint ? values : Stream.fail(changed))));
};

/** Most lines open with their type, which spares decoding those of another. */
const isNoLineOf =
  (type: SuiteLine["type"]) =>
  (line: string): boolean =>
    !line.startsWith(`{"type":"${type}"`);

export const suiteHeader = (suite: SuiteFile): Effect.Effect<SuiteHeader | undefined, InputError> =>
  Effect.map(Stream.runHead(valuesOf(suite, SuiteLine)), (first) =>
    Option.getOrUndefined(Option.filter(first, (line) => line.type === "suite")),
  );

export const suiteDocuments = (suite: SuiteFile): Stream.Stream<Document, InputError> =>
  valuesOf(suite, SuiteLine, isNoLineOf("case")).pipe(
    Stream.filter((line) => line.type === "document"),
    Stream.map(({ type: _, ...document }) => document),
  );

/** All that a store is filled with, in order. */
export const loadedDocuments = (
  corpus: CorpusFile | null,
  suites: ReadonlyArray<SuiteFile>,
): Stream.Stream<Document, InputError> =>
  Stream.concat(
    corpus ? valuesOf(corpus, Document) : Stream.empty,
    Stream.flatMap(Stream.fromIterable(suites), suiteDocuments),
  );

export const suiteCases = (suite: SuiteFile): Stream.Stream<SuiteCase, InputError> =>
  Stream.filter(valuesOf(suite, SuiteLine, isNoLineOf("document")), (line) => line.type === "case");

const notePath = (store: string): string => join(store, "failed-load.json");

const noteFailedLoad = (store: string, { backend, reason, kind }: BackendError): Effect.Effect<void, FileError> =>
  writeJson(notePath(store), BackendError, new BackendError({ backend, reason: `while loading, ${reason}`, kind }));

/** Answers from a part of the documents would pass for a measurement. */
export const unlessLoadFailed = (store: string, backend: Backend): Effect.Effect<Backend, InputError> =>
  existsSync(notePath(store))
    ? Effect.map(readJson(notePath(store), BackendError), (error) => {
        const fail = (): Effect.Effect<never, BackendError> => Effect.fail(error);
        const optional = { ...(backend.latest && { latest: fail }), ...(backend.recallFirst && { recallFirst: fail }) };
        return { ...backend, ...optional, search: fail, ready: Effect.void };
      })
    : Effect.succeed(backend);

const BATCH_DOCUMENTS = 1000;
const BATCH_CHARACTERS = 2 * 1024 * 1024;

/** Returns how many documents were stored. */
export const putInBatches = <E, PutError>(
  backend: { readonly put: (documents: ReadonlyArray<Document>) => Effect.Effect<unknown, PutError> },
  documents: Stream.Stream<Document, E>,
  onStored: (count: number) => void,
): Effect.Effect<number, E | PutError> =>
  Effect.gen(function* () {
    const batch: Array<Document> = [];
    let characters = 0;
    let stored = 0;
    const flush = Effect.gen(function* () {
      stored += batch.length;
      characters = 0;
      yield* backend.put(batch.splice(0));
      onStored(stored);
    });
    yield* Stream.runForEach(documents, (document) => {
      batch.push(document);
      characters += document.text.length;
      return batch.length < BATCH_DOCUMENTS && characters < BATCH_CHARACTERS ? Effect.void : flush;
    });
    if (batch.length > 0) yield* flush;
    return stored;
  });

const SLICES = 20;

/** Times a load by the wall clock, from its first document on. Reading the next ones counts, as indexing goes on then. */
class LoadClock {
  readonly sliceMs: Array<number> = new Array<number>(SLICES).fill(0);
  textBytes = 0;
  private last: number | undefined;

  read({ text }: Document): void {
    this.last ??= performance.now();
    this.textBytes += Buffer.byteLength(text);
  }

  /** `share` of the documents is done. */
  mark(share: number): void {
    const now = performance.now();
    const slice = Math.min(Math.floor(share * SLICES), SLICES - 1);
    this.sliceMs[slice] = (this.sliceMs[slice] ?? 0) + now - (this.last ?? now);
    this.last = now;
  }
}

export const ingest = defineStage({
  name: "ingest",
  input: Schema.Struct({ backend: Schema.String, corpus: Schema.NullOr(CorpusFile), suites: Schema.Array(SuiteFile) }),
  result: LoadedStore,
  subject: ({ backend, corpus, suites }) =>
    corpus ? { backend, scale: corpus.scale } : { backend, suite: suites[0]?.name },
  run: ({ backend: name, corpus, suites }, { run, key, progress }) =>
    Effect.gen(function* () {
      const folder = workPath(run, "stores", key);
      yield* remove(folder);
      const opened = yield* Effect.flatMap(Effect.scope, (stage) => Scope.fork(stage, ExecutionStrategy.sequential));
      const backend = yield* Scope.extend(openBackendOf(run, name, folder), opened);
      const total = suites.reduce((sum, suite) => sum + suite.documents, corpus?.documents ?? 0);
      const clock = new LoadClock();
      const watched = Stream.map(loadedDocuments(corpus, suites), (document) => {
        clock.read(document);
        return document;
      });
      const documents = yield* putInBatches(backend, watched, (stored) => {
        clock.mark(stored / total);
        progress(stored, total);
      }).pipe(
        Effect.zipLeft(backend.settle),
        Effect.catchTag(
          "BackendError",
          (error): Effect.Effect<number, BackendError | FileError> =>
            isBuiltIn(name) ? error : Effect.as(noteFailedLoad(folder, error), 0),
        ),
      );
      clock.mark(1);
      yield* Scope.close(opened, Exit.void);
      const own = isBuiltIn(name) ? folder : ownFolder(folder);
      const diskBytes = existsSync(own) ? yield* folderBytes(own) : 0;
      const windows = corpus
        ? yield* Stream.runFold(
            loadedDocuments(null, suites),
            corpus.windows,
            (sum, { text }) => sum + windowsOf(Buffer.from(text)).length,
          )
        : 0;
      const { textBytes, sliceMs } = clock;
      return { folder, backend: name, scale: corpus?.scale ?? null, documents, windows, textBytes, sliceMs, diskBytes };
    }),
});
