/**
 * Makes RocksDB's write-ahead log durable. The binding has no sync flag and a write resolves after write(2), so the
 * log's file is synced from outside. Recovery stops at the first hole, so when the log has rolled over, every log
 * since the last sync is synced too, and then the folder that names the new ones.
 */
import fs from "node:fs/promises";
import { join } from "node:path";

export interface WalSync {
  /** Resolves when every write that resolved before the call is on disk. Calls must not overlap. */
  readonly sync: () => Promise<void>;
  readonly close: () => Promise<void>;
}

export const syncFolder = async (folder: string): Promise<void> => {
  // Windows cannot open a folder, and journals its entries itself.
  if (process.platform === "win32") return;
  const handle = await fs.open(folder, "r");
  await handle.sync().finally(() => handle.close());
};

/** RocksDB removes a log only after its content is in synced tables. */
const openUnlessRemoved = (path: string): Promise<fs.FileHandle | undefined> =>
  fs
    .open(path, "r+")
    .catch((error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));

export const makeWalSync = (folder: string, currentLog: () => Promise<number>): WalSync => {
  let number = 0;
  let handle: fs.FileHandle | undefined;

  const close = async (): Promise<void> => {
    await handle?.close();
    handle = undefined;
  };

  const followRollover = async (current: number): Promise<void> => {
    const newer = (await fs.readdir(folder))
      .filter(
        (name) => name.endsWith(".log") && Number.parseInt(name, 10) > number && Number.parseInt(name, 10) <= current,
      )
      .sort((one, other) => Number.parseInt(one, 10) - Number.parseInt(other, 10));
    await close();
    for (const name of newer) {
      await close();
      handle = await openUnlessRemoved(join(folder, name));
      await handle?.datasync();
    }
    await syncFolder(folder);
    number = current;
  };

  const sync = async (): Promise<void> => {
    const [current] = await Promise.all([currentLog(), handle?.datasync()]);
    if (current !== number) await followRollover(current);
  };

  return { sync, close };
};
