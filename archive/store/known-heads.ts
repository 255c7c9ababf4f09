/**
 * A Bloom filter of the ids that have a head, so that a write under a new id, which is the usual case, reads nothing.
 * It is saved when the store closes. After a crash it is built again in the background, and writes read meanwhile.
 */
import { Effect, type Scope, Stream } from "effect";
import { compressSync, uncompressSync } from "lz4-napi";
import { PREFIX, under } from "./keys.js";
import type { VersionStates } from "./liveness.js";
import type { Rocks } from "./rocks.js";

/** The filter is derived, so it lies in the column family of the index. */
const HEADS_KEY = Buffer.from("known-heads");
/** With a million ids, one new id in two hundred is looked up needlessly. With four million, one in seven. */
const FILTER_BYTES = 2 * 1024 * 1024;
/** A head's key is a letter and a digest, so any three of its bytes are a hash. */
const HASH_OFFSETS = [1, 4, 7];
/** A smaller store is scanned about as fast as the filter is read. */
const WORTH_SAVING = 5000;

export interface KnownHeads {
  readonly mayHave: (key: Buffer) => boolean;
  readonly add: (key: Buffer) => void;
}

export const knownHeads = (
  rocks: Rocks["Type"],
  states: VersionStates,
): Effect.Effect<KnownHeads, never, Scope.Scope> =>
  Effect.gen(function* () {
    const saved = yield* rocks.index.get([HEADS_KEY]).pipe(
      Effect.flatMap(([packed]) => Effect.try(() => (packed ? uncompressSync(packed) : undefined))),
      Effect.orElseSucceed(() => undefined),
    );
    // Only a commit that adds a record adds heads, so the last sequence, which follows the bits, dates them.
    const savedAt = saved?.length === FILTER_BYTES + 4 ? saved.readUInt32BE(FILTER_BYTES) : undefined;
    const filter = saved && savedAt === states.last ? saved : Buffer.alloc(FILTER_BYTES + 4);
    let isWhole = filter === saved;

    const add = (key: Buffer): void => {
      for (const offset of HASH_OFFSETS) {
        const bit = key.readUIntBE(offset, 3);
        filter[bit >>> 3] = (filter[bit >>> 3] ?? 0) | (1 << (bit & 7));
      }
    };
    const isSet = (bit: number): boolean => ((filter[bit >>> 3] ?? 0) & (1 << (bit & 7))) !== 0;

    const build = Stream.runForEachChunk(rocks.records.scan({ ...under(PREFIX.head), keysOnly: true }), (page) =>
      Effect.sync(() => {
        for (const { key } of page) add(key);
      }),
    ).pipe(
      Effect.tap(() => {
        isWhole = true;
      }),
    );
    const save = Effect.suspend(() => {
      if (!isWhole || states.last < WORTH_SAVING || states.last === savedAt) return Effect.void;
      filter.writeUInt32BE(states.last, FILTER_BYTES);
      return rocks.index.write([[HEADS_KEY, compressSync(filter)]]);
    });

    // Without the filter every write reads, and so reports whatever damage there is.
    yield* Effect.addFinalizer(() => Effect.ignore(save));
    if (!isWhole) yield* Effect.forkScoped(Effect.ignore(build));
    return { add, mayHave: (key) => !isWhole || HASH_OFFSETS.every((offset) => isSet(key.readUIntBE(offset, 3))) };
  });
