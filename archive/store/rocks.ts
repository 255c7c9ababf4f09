/**
 * RocksDB as two ordered maps of bytes: the canonical records, and the index derived from them. The two share one log,
 * but not their files, so that merged-away segments free whole files and a damaged index can be dropped unread.
 */
import { realpathSync } from "node:fs";
import { Chunk, Context, Effect, Layer, Option, type Scope, Stream } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { damageError } from "../../schemas/archive/upkeep.js";
import { messageOf } from "../../schemas/message.js";
import { type ColumnFamily, type Database, inspectFolder, type Opening, openDatabase } from "./database.js";
import { type DatabaseSnapshot, scratchCopy, takeSnapshot } from "./files/snapshot.js";
import { databaseFolder, prepareFolder } from "./folder.js";
import type { Change, KeyValue, Range, Sequence } from "./keys.js";
import { loadNative } from "./native-module.js";
import type { Testimony } from "./witness.js";

export interface KeyValueMap {
  readonly get: (keys: ReadonlyArray<Uint8Array>) => Effect.Effect<ReadonlyArray<Buffer | null>, StoreError>;
  /** Atomic, and visible when it succeeds. A write of records is then on disk, and must not overlap with another. */
  readonly write: (changes: ReadonlyArray<Change>) => Effect.Effect<void, StoreError>;
  /** Reads in pages and holds no iterator between them, since an open one keeps deleted bytes on disk. */
  readonly scan: (range: Range) => Stream.Stream<KeyValue, StoreError>;
  /** Deletes every key in one write. */
  readonly clear: Effect.Effect<void, StoreError>;
  /** Rewrites every file, so that deleted values are in none. Briefly needs about 1.5 times the disk space. */
  readonly compact: Effect.Effect<void, StoreError>;
}

/** The index lacks a part, as after its files were found damaged and dropped. A new index mends that. */
export class IndexDamage extends StoreError {}

export class Rocks extends Context.Tag("Rocks")<
  Rocks,
  {
    readonly store: string;
    /** What is open is a scratch copy of the store, so nothing that is written lasts. */
    readonly isReadOnly: boolean;
    readonly records: KeyValueMap;
    readonly index: KeyValueMap;
    /** The newest sequence that had been given out when the store was opened. */
    readonly lastSequence: Sequence;
    /** What the witness said before and after this opening. */
    readonly testimonies: { readonly before: Testimony | undefined; readonly after: Testimony };
    /** As a write of records, if it needs only the journal. Else it does nothing, and gives false. Throws if it fails. */
    readonly writeAtOnce: (changes: ReadonlyArray<Change>) => boolean;
    /** Gives RocksDB every commit that so far only the journal holds. */
    readonly applyJournal: Effect.Effect<void, StoreError>;
    /** Leaves RocksDB's files the only ones that hold records. It must not overlap with a write of records. */
    readonly dropJournal: Effect.Effect<void, StoreError>;
    /** Deletes the files of the index unread. RocksDB is closed and opened again for it, and other calls wait. */
    readonly dropIndex: Effect.Effect<void, StoreError>;
    /** Reads every file, and fails if one that holds records is damaged. */
    readonly checkRecordFiles: Effect.Effect<void, StoreError>;
    readonly version: string;
    readonly corrupt: (detail: string) => StoreError;
    readonly indexDamage: (detail: string) => IndexDamage;
    readonly failed: (cause: unknown) => StoreError;
  }
>() {}

const PAGE = 512;

const REASONS: ReadonlyArray<readonly [RegExp, StoreError["reason"]]> = [
  [/No space left|ENOSPC|quota exceeded/i, "disk-full"],
  [/[\\/]LOCK\b/, "locked"],
  [/Corruption|(checksum|CRC) mismatch/i, "corrupt"],
];

export const storeError = (store: string, error: unknown): StoreError => {
  if (error instanceof StoreError) return error;
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const detail = messageOf(cause);
  return new StoreError({ store, detail, reason: REASONS.find(([sign]) => sign.test(detail))?.[1] ?? "io" });
};

export const readOnlyError = (store: string): StoreError =>
  new StoreError({ store, reason: "read-only", detail: "nothing was written" });

/** RocksDB's messages often say neither that a file is damaged nor which, so these failures call for an inspection. */
const mayBeDamage = ({ reason }: StoreError): boolean => reason === "corrupt" || reason === "io";

/** Uninterruptible, because the database must not close under a native call. */
export const attemptOn = <A>(store: string, work: () => Promise<A>): Effect.Effect<A, StoreError> =>
  Effect.uninterruptible(Effect.tryPromise({ try: work, catch: (error) => storeError(store, error) }));

const ownedHere = new Set<string>();

/** A lock on a file does not keep out the process that holds it, so that is done here. */
export const claimInProcess = (store: string, folder: string): Effect.Effect<void, StoreError, Scope.Scope> =>
  Effect.acquireRelease(
    attemptOn(store, async () => {
      const real = realpathSync.native(folder);
      if (ownedHere.has(real)) throw new StoreError({ store, reason: "locked", detail: "this process has it open" });
      ownedHere.add(real);
      return real;
    }),
    (real) => Effect.sync(() => ownedHere.delete(real)),
  );

export const loadBinding = (store: string): Effect.Effect<Opening["Binding"], StoreError> =>
  Effect.map(
    loadNative(store, () => import("rocksdb-native")),
    (module) => module.default,
  );

/** Lends a database to many calls at once, and holds them back while it is replaced. */
class Lender {
  private loans = 0;
  private onReturned: (() => void) | undefined;
  private replacing: Promise<void> | undefined;

  constructor(public database: Database) {}

  get isReplacing(): boolean {
    return this.replacing !== undefined;
  }

  async lend<A>(work: (database: Database) => Promise<A>): Promise<A> {
    while (this.replacing) await this.replacing;
    this.loans++;
    try {
      return await work(this.database);
    } finally {
      if (--this.loans === 0) this.onReturned?.();
    }
  }

  /** Does nothing if `unwanted` has been replaced already. If `open` fails, so does every later loan. */
  async replace(unwanted: Database, open: () => Promise<Database>): Promise<void> {
    if (unwanted !== this.database) return;
    this.replacing ??= new Promise<void>((resolve) => {
      this.onReturned = resolve;
      if (this.loans === 0) resolve();
    })
      .then(unwanted.close)
      .then(async () => {
        this.database = await open();
        this.replacing = undefined;
      });
    await this.replacing;
  }
}

type Attempt = <A>(work: (columns: ColumnFamily) => Promise<A>) => Effect.Effect<A, StoreError>;

const makeFamily = (attempt: Attempt): KeyValueMap => ({
  get: (keys) => (keys.length === 0 ? Effect.succeed([]) : attempt(({ get }) => get(keys))),
  write: (changes) => attempt(({ write }) => write(changes)),
  scan: (range) =>
    Stream.paginateChunkEffect(range.gt, (gt) =>
      Effect.map(
        attempt(({ page }) => page({ ...range, gt }, PAGE, false)),
        (entries) => [Chunk.unsafeFromArray(entries), Option.fromNullable(entries[PAGE - 1]?.key)],
      ),
    ),
  clear: attempt(({ clear }) => clear()),
  compact: attempt(({ compact }) => compact()),
});

const open = (
  store: string,
  folder: string,
  isReadOnly: boolean,
): Effect.Effect<Rocks["Type"], StoreError, Scope.Scope> =>
  Effect.gen(function* () {
    const opening: Opening = { Binding: yield* loadBinding(store), store, folder };
    yield* claimInProcess(store, folder);
    const lender = yield* Effect.acquireRelease(
      attemptOn(store, () =>
        openDatabase(opening)
          .catch((error) => {
            if (error instanceof StoreError || !mayBeDamage(storeError(store, error))) throw error;
            return openDatabase({ ...opening, isThorough: true });
          })
          .then((database) => new Lender(database)),
      ),
      (held) => Effect.promise(() => held.database.close()),
    );

    const dropIndex = (unwanted: Database): Promise<void> =>
      lender.replace(unwanted, () =>
        openDatabase({ ...opening, dropsIndex: true, continues: unwanted.witness.testimony }),
      );

    let damageToRecords: StoreError | undefined;
    /** Throws if the records are damaged, and then the next opening reads every file too, and so refuses the store. */
    const isIndexDamaged = async (): Promise<boolean> => {
      if (damageToRecords) throw damageToRecords;
      const { damage } = await inspectFolder(folder);
      damageToRecords = damageError(store, damage);
      if (damageToRecords === undefined) return damage.length > 0;
      await lender.lend(async ({ witness }) => witness.settle({ isSuspect: true })).catch(() => undefined);
      throw damageToRecords;
    };

    /** A damaged file of the index fails any call, since RocksDB takes no more writes once a compaction has met it. */
    const attemptWith =
      (family: "records" | "index"): Attempt =>
      (work) =>
        attemptOn(store, () => {
          const used = lender.database;
          const run = (): ReturnType<typeof work> => lender.lend((database) => work(database[family]));
          return run().catch(async (cause) => {
            if (!mayBeDamage(storeError(store, cause)) || !((await isIndexDamaged()) || used !== lender.database))
              throw cause;
            return dropIndex(used).then(run);
          });
        });

    const { lastSequence, version, earlier, witness } = lender.database;
    return {
      store,
      isReadOnly,
      records: makeFamily(attemptWith("records")),
      index: makeFamily(attemptWith("index")),
      lastSequence,
      testimonies: { before: earlier, after: witness.testimony },
      writeAtOnce: (changes) => !lender.isReplacing && lender.database.journal.commitAtOnce(changes),
      applyJournal: attemptWith("records")(() => lender.database.journal.apply()),
      dropJournal: attemptOn(store, () => lender.lend(({ journal }) => journal.remove())),
      dropIndex: attemptOn(store, () => dropIndex(lender.database)),
      checkRecordFiles: Effect.asVoid(attemptOn(store, isIndexDamaged)),
      version,
      corrupt: (detail) => new StoreError({ store, reason: "corrupt", detail }),
      indexDamage: (detail) => new IndexDamage({ store, reason: "corrupt", detail }),
      failed: (cause) => storeError(store, cause),
    };
  });

/** Takes the store's lock: a second process fails with `locked` for as long as the scope is open. */
export const layer = (store: string): Layer.Layer<Rocks, StoreError> =>
  Layer.scoped(
    Rocks,
    Effect.flatMap(prepareFolder(store), (folder) => open(store, folder, false)),
  );

export const snapshotOf = (store: string): Effect.Effect<DatabaseSnapshot, StoreError, Scope.Scope> =>
  Effect.acquireRelease(
    attemptOn(store, () => takeSnapshot(databaseFolder(store))),
    ({ close }) => Effect.sync(close),
  );

/** Opens a snapshot of a store. It takes no lock, and changes none of the store's files. */
export const layerReadOnly = (store: string, snapshot: DatabaseSnapshot): Layer.Layer<Rocks, StoreError> =>
  Layer.scoped(
    Rocks,
    Effect.acquireRelease(
      attemptOn(store, () => scratchCopy(snapshot)),
      ({ remove }) => Effect.promise(remove),
    ).pipe(Effect.flatMap(({ folder }) => open(store, folder, true))),
  );
