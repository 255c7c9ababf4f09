/**
 * RocksDB as two ordered maps of bytes: the canonical records, and the index derived from them. No other module
 * touches the binding. The two share one log, but not their files, so that merged-away segments free whole files.
 */

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { Chunk, Context, Effect, Layer, Option, Stream } from "effect";
import type RocksDB from "rocksdb-native";
import { StoreError } from "../../schemas/archive/errors.js";
import { messageOf } from "../../schemas/message.js";
import type { Change, Entry, Range } from "./entries.js";
import { prepareFolder } from "./folder.js";
import { Journal } from "./journal.js";
import { loadNative } from "./native-module.js";
import { makeWalSync } from "./wal-sync.js";

export interface Family {
  readonly get: (keys: ReadonlyArray<Uint8Array>) => Effect.Effect<ReadonlyArray<Buffer | null>, StoreError>;
  /** Atomic, and visible when it succeeds. A write of records is then on disk, and must not overlap with another. */
  readonly write: (changes: ReadonlyArray<Change>) => Effect.Effect<void, StoreError>;
  /** Reads in pages and holds no iterator between them, since an open one keeps deleted bytes on disk. */
  readonly scan: (range: Range) => Stream.Stream<Entry, StoreError>;
  readonly lastKey: (range: Range) => Effect.Effect<Buffer | undefined, StoreError>;
  /** Deletes every key in one write and reads nothing, so it also works on damaged files. */
  readonly clear: Effect.Effect<void, StoreError>;
  /** Rewrites every file, so that deleted values are in none. Briefly needs about 1.5 times the disk space. */
  readonly compact: Effect.Effect<void, StoreError>;
}

export class Rocks extends Context.Tag("Rocks")<
  Rocks,
  {
    readonly store: string;
    readonly records: Family;
    readonly index: Family;
    /** Leaves RocksDB's files the only ones that hold records. It must not overlap with a write of records. */
    readonly dropJournal: Effect.Effect<void, StoreError>;
    readonly version: string;
    readonly corrupt: (detail: string) => StoreError;
    readonly failed: (cause: unknown) => StoreError;
  }
>() {}

const MIB = 1024 * 1024;
const PAGE = 512;
const NO_BYTES = Buffer.alloc(0);

/** Small buffers and no block cache keep the process small; the operating system caches the files anyway. */
const OPTIONS = {
  columnFamilies: ["index"],
  writeBufferSize: 6 * MIB,
  blockCache: false,
  tableCacheIndexAndFilterBlocks: false,
  enableBlobFiles: true,
  minBlobSize: 2048,
  blobFileSize: 64 * MIB,
  maxBackgroundJobs: 2,
  maxFileOpeningThreads: 2,
};

const FULL_COMPACTION = {
  blobGarbageCollectionPolicy: 1,
  blobGarbageCollectionAgeCutoff: 1,
  bottommostLevelCompaction: 2,
};

const REASONS: ReadonlyArray<readonly [RegExp, StoreError["reason"]]> = [
  [/No space left|ENOSPC|quota exceeded/i, "disk-full"],
  [/[\\/]LOCK\b/, "locked"],
  [/Corruption|(checksum|CRC) mismatch/i, "corrupt"],
];

const storeError = (store: string, error: unknown): StoreError => {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const detail = messageOf(cause);
  return new StoreError({ store, detail, reason: REASONS.find(([sign]) => sign.test(detail))?.[1] ?? "io" });
};

type Attempt = <A>(work: () => Promise<A>) => Effect.Effect<A, StoreError>;

const read = async (db: RocksDB, keys: ReadonlyArray<Uint8Array>): Promise<ReadonlyArray<Buffer | null>> => {
  if (keys.length === 0) return [];
  const batch = db.read({ capacity: keys.length, autoDestroy: true });
  const values = keys.map((key) => batch.get(key));
  batch.tryFlush();
  return Promise.all(values);
};

const write = async (db: RocksDB, changes: ReadonlyArray<Change>): Promise<void> => {
  if (changes.length === 0) return;
  const batch = db.write({ capacity: changes.length, autoDestroy: true });
  for (const [key, value] of changes) {
    if (value === null) batch.tryDelete(key);
    else batch.tryPut(key, value);
  }
  await batch.flush();
};

const makeFamily = (db: RocksDB, attempt: Attempt, journal?: Journal): Family => {
  const page = (
    { keysOnly, ...bounds }: Range,
    limit: number,
    reverse: boolean,
  ): Effect.Effect<Array<Entry>, StoreError> =>
    attempt(async () => {
      await journal?.apply();
      const entries: Array<Entry> = [];
      for await (const { key, value } of db.iterator({
        ...bounds,
        values: !keysOnly,
        limit,
        capacity: limit,
        reverse,
      })) {
        entries.push({ key, value: value ?? NO_BYTES });
      }
      return entries;
    });

  return {
    get: (keys) => (keys.length === 0 ? Effect.succeed([]) : attempt(() => journal?.get(keys) ?? read(db, keys))),
    write: (changes) => attempt(() => journal?.commit(changes) ?? write(db, changes)),
    scan: (range) =>
      Stream.paginateChunkEffect(range.gt, (gt) =>
        Effect.map(page({ ...range, gt }, PAGE, false), (entries) => [
          Chunk.unsafeFromArray(entries),
          Option.fromNullable(entries[PAGE - 1]?.key),
        ]),
      ),
    lastKey: (range) => Effect.map(page({ ...range, keysOnly: true }, 1, true), ([entry]) => entry?.key),
    clear: attempt(() => db.deleteRange(Uint8Array.of(0), Uint8Array.of(0xff))),
    compact: attempt(() => db.flush().then(() => db.compact(FULL_COMPACTION))),
  };
};

/** RocksDB tells its version only in the options file that it writes when it opens. */
const readVersion = async (folder: string): Promise<string> => {
  const newest =
    (await readdir(folder))
      .filter((name) => /^OPTIONS-\d+$/.test(name))
      .sort()
      .at(-1) ?? "OPTIONS";
  return /rocksdb_version=(\S+)/.exec(await readFile(join(folder, newest), "utf8"))?.[1] ?? "unknown";
};

/** Takes the store's lock: a second process fails with `locked` for as long as the scope is open. */
export const layer = (store: string): Layer.Layer<Rocks, StoreError> =>
  Layer.scoped(
    Rocks,
    Effect.gen(function* () {
      // Uninterruptible, because the database must not close under a native call.
      const attempt: Attempt = (work) =>
        Effect.uninterruptible(Effect.tryPromise({ try: work, catch: (error) => storeError(store, error) }));
      const { default: Database } = yield* loadNative(store, () => import("rocksdb-native"));
      const folder = yield* prepareFolder(store);
      const db = yield* Effect.acquireRelease(
        attempt(async () => {
          const opening = new Database(folder, OPTIONS);
          await opening.ready();
          return opening;
        }),
        (open) => Effect.ignore(attempt(() => open.close())),
      );
      const wal = makeWalSync(folder, async () => (await db.currentWalFile()).number);
      yield* Effect.addFinalizer(() => Effect.ignore(attempt(wal.close)));
      const journal = yield* Effect.acquireRelease(
        attempt(() =>
          Journal.open(folder, {
            get: (keys) => read(db, keys),
            write: (changes) => write(db, changes),
            sync: wal.sync,
          }),
        ),
        (open) => Effect.ignore(attempt(() => open.remove())),
      );
      return {
        store,
        records: makeFamily(db, attempt, journal),
        index: makeFamily(db.columnFamily("index"), attempt),
        dropJournal: attempt(() => journal.remove()),
        version: yield* attempt(() => readVersion(folder)),
        corrupt: (detail) => new StoreError({ store, reason: "corrupt", detail }),
        failed: (cause) => storeError(store, cause),
      };
    }),
  );
