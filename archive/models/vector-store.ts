/**
 * The vectors of a store. They are derived data and lie beside the index, so they are copied, checked and dropped with
 * it. Like the index they follow the records with a cursor, which moves in the same write as the vectors before it.
 */
import { Chunk, Context, Effect, Layer, Schema, Stream } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { ByteRange } from "../../text/windows.js";
import { jsonValue } from "../store/json-value.js";
import { type Change, numbered, numberIn, prefixed, type Sequence, under } from "../store/keys.js";
import { Liveness } from "../store/liveness.js";
import { Rocks } from "../store/rocks.js";
import { EMBEDDER, modelId } from "./catalogue.js";
import { CodeTable, codeOf } from "./codes.js";
import { DIMENSIONS, type Vector } from "./vectors.js";

export interface EmbeddedPassage extends ByteRange {
  readonly vector: Vector;
}

export interface EmbeddedDocument {
  readonly sequence: Sequence;
  /** Of what was embedded, `DIGEST_BYTES` long. */
  readonly digest: Buffer;
  readonly passages: ReadonlyArray<EmbeddedPassage>;
}

export const DIGEST_BYTES = 16;

/**
 * By sequence, `vectors` holds each passage's range and vector, and `codes` the digest and then each passage's code.
 * By digest, `holder` has the key of the vectors of a document with that content.
 */
const PREFIX = { codes: "u", vectors: "v", holder: "w" } as const;

/** Raise the number with any change to passages, vectors or keys. Vectors of another format are made again. */
const FORMAT = `${modelId(EMBEDDER)} 1`;

const RANGE_BYTES = 8;
const PASSAGE_BYTES = RANGE_BYTES + DIMENSIONS;

const encodePassages = (passages: ReadonlyArray<EmbeddedPassage>): Buffer => {
  const value = Buffer.alloc(passages.length * PASSAGE_BYTES);
  for (const [at, { start, end, vector }] of passages.entries())
    value.set(vector, value.writeUInt32BE(end, value.writeUInt32BE(start, at * PASSAGE_BYTES)));
  return value;
};

const decodePassages = (value: Buffer | null): Array<EmbeddedPassage> => {
  const passages: Array<EmbeddedPassage> = [];
  for (let at = 0; value && at < value.length; at += PASSAGE_BYTES) {
    const vector = new Int8Array(value.buffer, value.byteOffset + at + RANGE_BYTES, DIMENSIONS);
    passages.push({ start: value.readUInt32BE(at), end: value.readUInt32BE(at + 4), vector });
  }
  return passages;
};

/** The part of the vectors that is in memory. */
export interface LoadedVectors {
  readonly codes: CodeTable;
  /** The records up to here have been dealt with. */
  through: Sequence;
}

type Passages = Effect.Effect<ReadonlyArray<ReadonlyArray<EmbeddedPassage>>, StoreError>;

export class VectorStore extends Context.Tag("VectorStore")<
  VectorStore,
  {
    /** Reads all codes, having deleted any vectors of another format. */
    readonly load: Effect.Effect<LoadedVectors, StoreError>;
    /** False once the index has been dropped, and with it what was loaded. */
    readonly isIntact: Effect.Effect<boolean, StoreError>;
    readonly append: (
      loaded: LoadedVectors,
      documents: ReadonlyArray<EmbeddedDocument>,
      through: Sequence,
    ) => Effect.Effect<void, StoreError>;
    /** A document without vectors has no passages. */
    readonly bySequence: (sequences: ReadonlyArray<Sequence>) => Passages;
    readonly byDigest: (digests: ReadonlyArray<Buffer>) => Passages;
    /** Deletes all that was made from superseded and forgotten versions, whether the models are on or off. */
    readonly purge: Effect.Effect<void, StoreError>;
  }
>() {}

export const layer: Layer.Layer<VectorStore, never, Rocks | Liveness> = Layer.effect(
  VectorStore,
  Effect.gen(function* () {
    const [rocks, states, lock] = yield* Effect.all([Rocks, Liveness, Effect.makeSemaphore(1)]);
    const { index } = rocks;
    const format = jsonValue(rocks, index, Buffer.from("embedded-format"), Schema.String);
    const cursor = jsonValue(rocks, index, Buffer.from("embedded-through"), Schema.Number);
    const isIntact = Effect.map(format.read, (found) => found === FORMAT);

    const rewrite = (
      letter: string,
      changes: (key: Buffer, value: Buffer) => ReadonlyArray<Change>,
    ): Effect.Effect<void, StoreError> =>
      Stream.runForEachChunk(index.scan(under(letter)), (page) => {
        const all = Chunk.toReadonlyArray(page).flatMap(({ key, value }) => changes(key, value));
        return all.length > 0 ? index.write(all) : Effect.void;
      });

    const load = Effect.gen(function* () {
      if (!(yield* isIntact)) {
        for (const letter of Object.values(PREFIX)) yield* rewrite(letter, (key) => [[key, null]]);
        yield* index.write([format.change(FORMAT), cursor.change(0)]);
      }
      const codes = new CodeTable();
      yield* Stream.runForEachChunk(index.scan(under(PREFIX.codes)), (page) =>
        Effect.sync(() => {
          for (const { key, value } of page) codes.add(numberIn(key), value.subarray(DIGEST_BYTES));
        }),
      );
      return { codes, through: (yield* cursor.read) ?? 0 };
    });

    const append: VectorStore["Type"]["append"] = (loaded, documents, through) =>
      Effect.gen(function* () {
        // A version that was forgotten while it was embedded may have been passed by a purge already.
        const kept = documents
          .filter(({ sequence }) => !states.isRetired(sequence))
          .map((document) => ({
            ...document,
            codes: Buffer.concat(document.passages.map(({ vector }) => codeOf(vector))),
          }));
        const changes = kept.flatMap(
          ({ sequence, digest, passages, codes }): Array<Change> => [
            [numbered(PREFIX.vectors, sequence), encodePassages(passages)],
            [numbered(PREFIX.codes, sequence), Buffer.concat([digest, codes])],
            [prefixed(PREFIX.holder, digest), numbered(PREFIX.vectors, sequence)],
          ],
        );
        yield* index.write([...changes, cursor.change(through)]);
        for (const { sequence, codes } of kept) loaded.codes.add(sequence, codes);
        loaded.through = through;
      }).pipe(Effect.uninterruptible, lock.withPermits(1));

    const read = (keys: ReadonlyArray<Buffer>): Passages =>
      Effect.map(index.get(keys), (values) => values.map(decodePassages));

    const deletions = (key: Buffer, value: Buffer): ReadonlyArray<Change> =>
      [key, numbered(PREFIX.vectors, numberIn(key)), prefixed(PREFIX.holder, value.subarray(0, DIGEST_BYTES))].map(
        (unwanted) => [unwanted, null],
      );

    return {
      load,
      isIntact,
      append,
      bySequence: (sequences) => read(sequences.map((sequence) => numbered(PREFIX.vectors, sequence))),
      byDigest: (digests) =>
        Effect.flatMap(index.get(digests.map((digest) => prefixed(PREFIX.holder, digest))), (holders) =>
          // No document has the sequence 0.
          read(holders.map((key) => key ?? numbered(PREFIX.vectors, 0))),
        ),
      purge: lock.withPermits(1)(
        rewrite(PREFIX.codes, (key, value) => (states.isRetired(numberIn(key)) ? deletions(key, value) : [])),
      ),
    };
  }),
);
