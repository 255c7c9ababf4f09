/**
 * Frees what forgotten documents leave behind: their postings and vectors, the chunks that no record names any more, and every
 * old copy of these in RocksDB's files. Chunks are shared, so they are found by marking and sweeping; writes go on
 * meanwhile. A mark in the store says that compaction is due, so one that a crash cut short is taken up again.
 */
import { Chunk, Context, Effect, Layer, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { Compacted } from "../../schemas/archive/results.js";
import { Indexer } from "../index/indexer.js";
import { VectorStore } from "../models/vector-store.js";
import { diskBytes } from "../store/folder.js";
import { type Change, PREFIX, settingKey, under } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { type Body, chunkKeysOf } from "../store/record.js";
import { Records } from "../store/records.js";
import { Rocks } from "../store/rocks.js";
import { Uploads } from "../store/uploads.js";
import { Writer } from "../store/writer.js";

const DUE_KEY = settingKey("compaction-due");

const UPKEEP = { origin: "upkeep" } as const;

export const MARK_COMPACTION_DUE: Change = [DUE_KEY, Buffer.from("true")];

export class Compactor extends Context.Tag("Compactor")<
  Compactor,
  {
    readonly compact: Effect.Effect<Compacted, StoreError>;
    readonly compactIfDue: Effect.Effect<void, StoreError>;
    readonly isCompacting: () => boolean;
  }
>() {}

export const layer: Layer.Layer<
  Compactor,
  never,
  Rocks | Records | Liveness | Writer | Uploads | Indexer | VectorStore
> = Layer.effect(
  Compactor,
  Effect.gen(function* () {
    const [rocks, records, states, writer, uploads, indexer, vectors] = yield* Effect.all([
      Rocks,
      Records,
      Liveness,
      Writer,
      Uploads,
      Indexer,
      VectorStore,
    ]);
    const lock = yield* Effect.makeSemaphore(1);
    let isCompacting = false;

    const sweepChunks = Effect.gen(function* () {
      const named = new Set<string>();
      const mark = (body: Body): void => {
        for (const key of chunkKeysOf(body)) named.add(key.toString("latin1"));
      };
      let marked = 0;
      const markNewRecords = Effect.suspend(() => {
        const after = marked;
        marked = states.last;
        return Stream.runForEach(records.between(after, marked), ({ body }) => Effect.sync(() => mark(body)));
      });
      const unnamed = (keys: ReadonlyArray<Buffer>): ReadonlyArray<Buffer> =>
        keys.filter((key) => !named.has(key.toString("latin1")));

      yield* markNewRecords;
      yield* Stream.runForEachChunk(rocks.records.scan({ ...under(PREFIX.chunk), keysOnly: true }), (page) => {
        const suspects = unnamed(Chunk.toReadonlyArray(page).map(({ key }) => key));
        if (suspects.length === 0) return Effect.void;
        // Under the lock, nothing can name a suspect between the last look and its deletion.
        return writer.exclusively(
          (commit) =>
            Effect.gen(function* () {
              (yield* uploads.pending).forEach(mark);
              if (marked < states.last) yield* markNewRecords;
              yield* commit(unnamed(suspects).map((key) => [key, null]));
            }),
          UPKEEP,
        );
      });
    });

    const dropJournal = writer.exclusively(() => rocks.dropJournal, UPKEEP);

    const compact = Effect.gen(function* () {
      isCompacting = true;
      const diskBytesBefore = yield* diskBytes(rocks.store);
      const forgotten = states.count(0).forgotten;
      yield* indexer.purge;
      yield* vectors.purge;
      yield* sweepChunks;
      yield* dropJournal;
      yield* rocks.index.compact;
      yield* rocks.records.compact;
      // What was forgotten meanwhile may have been passed already, and needs another round.
      yield* writer.exclusively(
        (commit) => Effect.suspend(() => commit(states.count(0).forgotten === forgotten ? [[DUE_KEY, null]] : [])),
        UPKEEP,
      );
      yield* dropJournal;
      return { diskBytesBefore, diskBytesAfter: yield* diskBytes(rocks.store) };
    }).pipe(
      Effect.ensuring(
        Effect.sync(() => {
          isCompacting = false;
        }),
      ),
    );

    const isDue = Effect.map(rocks.records.get([DUE_KEY]), ([mark]) => Boolean(mark));

    return {
      compact: lock.withPermits(1)(compact),
      compactIfDue: Effect.asVoid(lock.withPermits(1)(Effect.whenEffect(compact, isDue))),
      isCompacting: () => isCompacting,
    };
  }),
);
