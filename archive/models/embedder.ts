/** Keeps the vectors up with the store, in the background. A failure pauses it, and never stops the store. */
import { Array as Arrays, Chunk, Duration, Effect, Schedule, type Scope, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ModelError } from "../../schemas/archive/models.js";
import { digestOf, type Sequence } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import type { StoredRecord } from "../store/record.js";
import { Records } from "../store/records.js";
import { bytesToEmbed, passagesOf } from "./passages.js";
import type { ModelProcess } from "./process.js";
import { DIGEST_BYTES, type EmbeddedDocument, type LoadedVectors, VectorStore } from "./vector-store.js";

/** A kill loses the work on this many writes at most. */
const WRITES_AT_ONCE = 64;
const PASSAGES_A_CALL = 32;
/** How often it looks for new writes, unless a search wakes it, and tries again after a failure. */
const PAUSE = Duration.seconds(1);

/** A content that the store has vectors for is not embedded again. */
const embedRecords = (
  process: ModelProcess,
  all: ReadonlyArray<StoredRecord>,
): Effect.Effect<ReadonlyArray<EmbeddedDocument>, StoreError | ModelError, Records | Liveness | VectorStore> =>
  Effect.gen(function* () {
    const [records, states, store] = yield* Effect.all([Records, Liveness, VectorStore]);
    const excerpts = all
      .filter(({ sequence }) => !states.isRetired(sequence))
      .map((record) => ({ record, start: 0, end: Math.min(record.body.bytes, bytesToEmbed(record.fields)) }))
      .filter(({ end }) => end > 0);
    const texts = yield* records.texts(excerpts);
    const documents = excerpts.flatMap(({ record: { sequence, fields } }, at) => {
      const passages = passagesOf(fields, texts[at] ?? Buffer.alloc(0));
      const digest = digestOf(JSON.stringify(passages)).subarray(0, DIGEST_BYTES);
      return passages.length > 0 ? [{ sequence, digest, passages }] : [];
    });

    const known = yield* store.byDigest(documents.map(({ digest }) => digest));
    const unknown = documents.flatMap(({ passages }, at) => (known[at]?.length ? [] : passages));
    const inputs = [...new Set(unknown.map(({ text }) => text))];
    const outputs = yield* Effect.forEach(Arrays.chunksOf(inputs, PASSAGES_A_CALL), (some) =>
      process.call("embedPassages", some),
    );
    const vectors = new Map(Arrays.zip(inputs, outputs.flat()));
    return documents.map((document, at) => ({
      ...document,
      passages: known[at]?.length
        ? known[at]
        : document.passages.flatMap(({ start, end, text }) => {
            const vector = vectors.get(text);
            return vector ? [{ start, end, vector }] : [];
          }),
    }));
  });

export interface Embedder {
  /** Undefined while they are being read, as after the index was dropped. */
  readonly vectors: Effect.Effect<LoadedVectors | undefined>;
  readonly backlog: () => number;
  /** Why the store's side of the work fails, if it does. */
  readonly problem: () => string | undefined;
  /** Waits until the vectors have been read, and reach this sequence. */
  readonly reached: (sequence: Sequence) => Effect.Effect<LoadedVectors>;
}

export const startEmbedder = (
  process: ModelProcess,
): Effect.Effect<Embedder, never, Records | Liveness | VectorStore | Scope.Scope> =>
  Effect.gen(function* () {
    const [records, states, store] = yield* Effect.all([Records, Liveness, VectorStore]);
    const [hurry, advanced] = yield* Effect.all([Effect.makeLatch(false), Effect.makeLatch(false)]);
    let loaded: LoadedVectors | undefined;
    let problem: string | undefined;

    const current = Effect.map(
      Effect.orElseSucceed(store.isIntact, () => false),
      (isIntact) => {
        if (!isIntact) loaded = undefined;
        return loaded;
      },
    );

    const step = Effect.gen(function* () {
      const vectors = (yield* current) ?? (yield* store.load);
      loaded = vectors;
      const through = Math.min(states.last, vectors.through + WRITES_AT_ONCE);
      if (through > vectors.through) {
        yield* advanced.release;
        const page = yield* Stream.runCollect(records.between(vectors.through, through));
        yield* store.append(vectors, yield* embedRecords(process, Chunk.toReadonlyArray(page)), through);
      }
      problem = undefined;
      yield* advanced.release;
      if (vectors.through >= states.last) yield* Effect.timeoutOption(hurry.await, PAUSE);
      hurry.unsafeClose();
    });

    yield* Effect.forever(step).pipe(
      Effect.tapErrorTag("StoreError", ({ message }) =>
        Effect.sync(() => {
          problem = message;
        }),
      ),
      Effect.retry(Schedule.spaced(PAUSE)),
      Effect.interruptible,
      Effect.forkScoped,
    );

    const reached: Embedder["reached"] = (sequence) =>
      Effect.suspend(() =>
        loaded && loaded.through >= sequence
          ? Effect.succeed(loaded)
          : Effect.zipRight(Effect.zipRight(hurry.open, advanced.await), reached(sequence)),
      );
    return { vectors: current, backlog: () => states.last - (loaded?.through ?? 0), problem: () => problem, reached };
  });
