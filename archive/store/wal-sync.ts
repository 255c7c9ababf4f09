/**
 * Makes RocksDB's write-ahead log durable. The binding has no sync flag and a write resolves after write(2), so the
 * log's file is synced from outside. Recovery stops at the first hole, so when the log has rolled over, every log
 * since the last sync is synced too, and then the folder that names the new ones. The witness is told how far.
 */
import { fstatSync, readdirSync, statSync } from "node:fs";
import fs from "node:fs/promises";
import { join } from "node:path";
import { fileName, numbersOf } from "./files/snapshot.js";
import { syncFolder } from "./folder.js";
import type { Witness } from "./witness.js";

export interface WalSync {
  /** Resolves when every write that resolved before the call is on disk. Calls must not overlap. */
  readonly sync: () => Promise<void>;
  readonly close: () => Promise<void>;
}

export interface LogWriter {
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
export const makeWalSync = (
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
