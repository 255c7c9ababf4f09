/** Opens and closes RocksDB, with the checks before and the journal and the witness beside it. */

import { randomInt } from "node:crypto";
import { fstatSync, readdirSync, statSync } from "node:fs";
import fs, { mkdtemp, readdir, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type RocksDB from "rocksdb-native";
import { damageError } from "../../schemas/archive/upkeep.js";
import { amendManifest, RECORDS_FAMILY } from "./files/manifest.js";
import { type DatabaseSnapshot, fileName, numbersOf, takeSnapshot } from "./files/snapshot.js";
import { syncFolder } from "./folder.js";
import { type Inspection, inspect } from "./inspect.js";
import { Journal } from "./journal.js";
import { type Change, type KeyValue, numberIn, PREFIX, type Range, type Sequence, under } from "./keys.js";
import { type Testimony, Witness } from "./witness.js";

// Makes RocksDB's write-ahead log durable. The binding has no sync flag and a write resolves after write(2), so the
// log's file is synced from outside. Recovery stops at the first hole, so when the log has rolled over, every log since
// the last sync is synced too, and then the folder that names the new ones. The witness is told how far.

interface WalSync {
  /** Resolves when every write that resolved before the call is on disk. Calls must not overlap. */
  readonly sync: () => Promise<void>;
  readonly close: () => Promise<void>;
}

interface LogWriter {
  readonly currentLog: () => Promise<number>;
  /**
   * Runs `measure` while no write is under way, when every log ends with a whole record. Undefined after a write has
   * failed, since a log may then end anywhere.
   */
  readonly betweenWrites: <A>(measure: () => A) => Promise<A | undefined>;
}

/** RocksDB removes a log only after its content is in synced tables. */
const openUnlessRemoved = (path: string): Promise<fs.FileHandle | undefined> =>
  fs
    .open(path, "r+")
    .catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));

/** `earlier` are the logs that the folder held before RocksDB opened it. */
const makeWalSync = (
  folder: string,
  { currentLog, betweenWrites }: LogWriter,
  witness: Witness,
  earlier: ReadonlyArray<number>,
): WalSync => {
  const pathOf = (log: number): string => join(folder, fileName("log", log));
  const synced = new Map(earlier.map((log) => [log, 0]));
  let { retiredLog } = witness.testimony;
  let number = 0;
  let handle: fs.FileHandle | undefined;

  const close = async (): Promise<void> => {
    await handle?.close();
    handle = undefined;
  };

  const followRollover = async (current: number): Promise<void> => {
    const present = numbersOf("log", readdirSync(folder));
    const unsynced = present.filter((log) => log >= number && log <= current);
    const sizes = await betweenWrites(() =>
      unsynced.map((log) => statSync(pathOf(log), { throwIfNoEntry: false })?.size),
    );
    for (const log of unsynced) {
      await close();
      handle = await openUnlessRemoved(pathOf(log));
      await handle?.datasync();
    }
    await syncFolder(folder);
    number = current;
    for (const [at, log] of unsynced.entries()) synced.set(log, sizes?.[at] ?? synced.get(log) ?? 0);
    for (const log of synced.keys())
      if (!present.includes(log) && synced.delete(log)) retiredLog = Math.max(retiredLog, log);
  };

  const sync = async (): Promise<void> => {
    const size = await betweenWrites(() => handle && fstatSync(handle.fd).size);
    const [current] = await Promise.all([currentLog(), handle?.datasync()]);
    if (current !== number) await followRollover(current);
    else if (size !== undefined) synced.set(number, size);
    witness.note({ logs: [...synced], retiredLog });
  };

  return { sync, close };
};

/**
 * Rejects as RocksDB does if another process owns the folder; else gives the function that lets go. Node has no call for
 * RocksDB's kind of lock, so an empty database is opened whose LOCK is a link to the real one. This process must not
 * be the owner: it would lose its lock.
 */
export const holdLock = async (Binding: typeof RocksDB, folder: string): Promise<() => Promise<void>> => {
  const scratch = await mkdtemp(join(tmpdir(), "recallgate-lock-"));
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  try {
    await symlink(join(folder, "LOCK"), join(scratch, "LOCK"));
    const holder = new Binding(scratch, { maxBackgroundJobs: 2 });
    await holder.ready();
    return () => holder.close().finally(remove);
  } catch (error) {
    await remove();
    throw error;
  }
};

const MIB = 1024 * 1024;
/** Reading this much of the tables adds a few hundredths of a second to an opening. The rest is checked as it is used. */
const READ_AT_OPENING = 32 * MIB;
const NO_BYTES = Buffer.alloc(0);

/** Small buffers and no block cache keep the process small; the operating system caches the files anyway. */
const OPTIONS = {
  columnFamilies: ["index"],
  writeBufferSize: 6 * MIB,
  blockCache: false,
  tableCacheIndexAndFilterBlocks: false,
  tableFormatVersion: 6,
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

/** One column family. */
export interface ColumnFamily {
  readonly get: (keys: ReadonlyArray<Uint8Array>) => Promise<ReadonlyArray<Buffer | null>>;
  readonly write: (changes: ReadonlyArray<Change>) => Promise<void>;
  readonly page: (range: Range, limit: number, reverse: boolean) => Promise<Array<KeyValue>>;
  readonly clear: () => Promise<void>;
  readonly compact: () => Promise<void>;
}

export interface Database {
  readonly records: ColumnFamily;
  readonly index: ColumnFamily;
  readonly journal: Journal;
  readonly witness: Witness;
  /** What the witness said before this opening. */
  readonly earlier: Testimony | undefined;
  readonly lastSequence: Sequence;
  readonly version: string;
  readonly close: () => Promise<void>;
}

type InTurn = <A>(work: () => A | Promise<A>) => Promise<A>;

const columnsOf = (db: RocksDB, inTurn: InTurn): ColumnFamily => ({
  get: async (keys) => {
    if (keys.length === 0) return [];
    const batch = db.read({ capacity: keys.length, autoDestroy: true });
    const values = keys.map((key) => batch.get(key));
    batch.tryFlush();
    return Promise.all(values);
  },
  write: async (changes) => {
    if (changes.length === 0) return;
    const batch = db.write({ capacity: changes.length, autoDestroy: true });
    for (const [key, value] of changes) {
      if (value === null) batch.tryDelete(key);
      else batch.tryPut(key, value);
    }
    await inTurn(() => batch.flush());
  },
  page: async ({ keysOnly, ...bounds }, limit, reverse) => {
    const entries: Array<KeyValue> = [];
    for await (const { key, value } of db.iterator({ ...bounds, values: !keysOnly, limit, capacity: limit, reverse })) {
      entries.push({ key, value: value ?? NO_BYTES });
    }
    return entries;
  },
  clear: () => inTurn(() => db.deleteRange(Uint8Array.of(0), Uint8Array.of(0xff))),
  compact: () => db.flush().then(() => db.compact(FULL_COMPACTION)),
});

/** RocksDB tells its version only in the options file that it writes when it opens. */
const readVersion = async (folder: string, names: ReadonlyArray<string>): Promise<string> => {
  const newest =
    names
      .filter((name) => /^OPTIONS-\d+$/.test(name))
      .sort()
      .at(-1) ?? "OPTIONS";
  return /rocksdb_version=(\S+)/.exec(await readFile(join(folder, newest), "utf8"))?.[1] ?? "unknown";
};

/** The version of the binding's RocksDB, for which it makes an empty database in `folder`. */
export const probeVersion = async (Binding: typeof RocksDB, folder: string): Promise<string> => {
  const db = new Binding(folder, OPTIONS);
  await db.ready();
  await db.close();
  return readVersion(folder, await readdir(folder));
};

/** A forgotten version leaves its state behind, so its sequence is not given out again. */
const readLastSequence = async ({ page }: ColumnFamily): Promise<Sequence> => {
  const pages = [PREFIX.record, PREFIX.state].map((prefix) => page({ ...under(prefix), keysOnly: true }, 1, true));
  return Math.max(...(await Promise.all(pages)).map(([entry]) => (entry ? numberIn(entry.key) : 0)));
};

export const inspectFolder = async (
  folder: string,
  budget?: number,
): Promise<Inspection & { readonly snapshot: DatabaseSnapshot }> => {
  const snapshot = await takeSnapshot(folder);
  const inspection = await inspect(snapshot, snapshot.testimony?.isSuspect ? undefined : budget).finally(
    snapshot.close,
  );
  return { ...inspection, snapshot };
};

export interface Opening {
  readonly Binding: typeof RocksDB;
  /** For messages. */
  readonly store: string;
  readonly folder: string;
  /** Check every byte first, as after a failure. */
  readonly isThorough?: boolean;
  readonly dropsIndex?: boolean;
  /** Go on with the run of a database that this process has just closed. */
  readonly continues?: Testimony;
}

/** Throws if the records are damaged. Else makes the files fit for RocksDB, and gives the snapshot that it checked. */
const prepare = async ({ Binding, store, folder, isThorough, dropsIndex }: Opening): Promise<DatabaseSnapshot> => {
  const look = async (): Promise<{ readonly snapshot: DatabaseSnapshot; readonly amend?: () => Promise<void> }> => {
    const { damage, isIndexTorn, manifest, snapshot } = await inspectFolder(
      folder,
      isThorough ? undefined : READ_AT_OPENING,
    );
    const error = damageError(store, damage);
    if (error) throw error;
    if (manifest === undefined) return { snapshot };
    const { file, soundBytes, families } = manifest;
    const unwanted = dropsIndex || isIndexTorn || damage.length > 0 ? [...families.keys()] : [];
    const dropped = unwanted.filter((family) => family !== RECORDS_FAMILY);
    if (dropped.length === 0 && soundBytes === file.size) return { snapshot };
    return { snapshot, amend: () => amendManifest(join(folder, file.name), soundBytes, dropped) };
  };
  const { snapshot, amend } = await look();
  if (amend === undefined) return snapshot;
  // What was seen may be the work of an owner, so look again once there can be none.
  const release = await holdLock(Binding, folder);
  return look()
    .then((again) => Promise.resolve(again.amend?.()).then(() => again.snapshot))
    .finally(release);
};

/** Takes the store's lock. A damaged store is refused before RocksDB has touched it. */
export const openDatabase = async (opening: Opening): Promise<Database> => {
  const { Binding, folder, continues } = opening;
  const { testimony: earlier, files } = await prepare(opening);
  const db = new Binding(folder, OPTIONS);
  await db.ready();
  const cleanups: Array<() => unknown> = [() => db.close()];
  const closeAll = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse())
      await Promise.resolve()
        .then(cleanup)
        .catch(() => undefined);
  };

  let lastWrite: Promise<unknown> = Promise.resolve();
  let hasFailed = false;
  const inTurn: InTurn = (work) => {
    const done = lastWrite.then(work);
    lastWrite = done.catch(() => {
      hasFailed = true;
    });
    return done;
  };

  try {
    const names = await readdir(folder);
    const [stored, indexFamily] = [columnsOf(db, inTurn), db.columnFamily("index")];
    const witness = new Witness(folder, {
      run: continues?.run ?? randomInt(2 ** 47),
      count: continues?.count ?? 0,
      manifest: numbersOf("MANIFEST", names).at(-1) ?? 0,
      retiredLog: earlier?.retiredLog ?? 0,
      logs: [],
      frame: 0,
      salt: 0,
      sequence: 0,
      isSuspect: false,
    });
    cleanups.push(() => witness.close());
    const logWriter = {
      currentLog: async (): Promise<number> => (await db.currentWalFile()).number,
      betweenWrites: <A>(measure: () => A): Promise<A | undefined> => inTurn(() => (hasFailed ? undefined : measure())),
    };
    const wal = makeWalSync(folder, logWriter, witness, numbersOf("log", files.keys()));
    cleanups.push(wal.close);
    const journal = await Journal.open(folder, { ...stored, sync: wal.sync }, witness);
    cleanups.push(async () => {
      await journal.remove();
      // In tables the records lie apart from the index, and damage reaches fewer of them than in a log.
      if (!hasFailed && !witness.testimony.isSuspect)
        await Promise.all([db.flush(), indexFamily.flush()]).then(wal.sync);
    });
    const records: ColumnFamily = {
      ...stored,
      get: (keys) => journal.get(keys),
      write: (changes) => journal.commit(changes),
      page: (...request) => journal.apply().then(() => stored.page(...request)),
    };
    const lastSequence = await readLastSequence(records);
    witness.note({ sequence: lastSequence });
    const version = await readVersion(folder, names);
    return {
      records,
      index: columnsOf(indexFamily, inTurn),
      journal,
      witness,
      earlier,
      lastSequence,
      version,
      close: closeAll,
    };
  } catch (error) {
    await closeAll();
    throw error;
  }
};
