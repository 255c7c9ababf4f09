/** A store on disk: a private folder whose `rocksdb` subfolder holds the database. */

import { existsSync, statfsSync } from "node:fs";
import { mkdir, readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Effect } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { messageOf } from "../../schemas/message.js";
import { syncFolder } from "./wal-sync.js";

const databaseFolder = (store: string): string => join(resolve(store), "rocksdb");

export const storeExists = (store: string): boolean => existsSync(join(databaseFolder(store), "CURRENT"));

/** Creates the database's folder if it is new, durably, and gives its path. */
export const prepareFolder = (store: string): Effect.Effect<string, StoreError> =>
  Effect.tryPromise({
    try: async () => {
      const folder = databaseFolder(store);
      const firstNew = await mkdir(folder, { recursive: true, mode: 0o700 });
      for (let made = folder; firstNew !== undefined && made.length >= firstNew.length; made = dirname(made)) {
        await syncFolder(dirname(made));
      }
      return folder;
    },
    catch: (error) => {
      const detail = messageOf(error);
      const reason = /^(ENOTDIR|EEXIST)/.test(detail) ? "not-a-store" : /^ENOSPC/.test(detail) ? "disk-full" : "io";
      return new StoreError({ store, reason, detail });
    },
  });

/** Only sizes are read: a process that opens its own LOCK file loses the lock. */
export const diskBytes = (store: string): Effect.Effect<number> =>
  Effect.promise(async () => {
    const folder = databaseFolder(store);
    // RocksDB may delete a file between the listing and the look at it.
    const sizeOf = (name: string): Promise<number> =>
      stat(join(folder, name)).then(
        ({ size }) => size,
        () => 0,
      );
    return (await Promise.all((await readdir(folder)).map(sizeOf))).reduce((sum, size) => sum + size, 0);
  });

/** RocksDB needs about this much to flush its memory to tables. */
const LEAST_FREE_BYTES = 32 * 1024 * 1024;

/** A store on a full disk may still open and answer, so its answers carry this. */
export const diskWarning = (store: string): Effect.Effect<{ readonly warning?: string }> =>
  Effect.try(() => statfsSync(store)).pipe(
    Effect.map(({ bavail, bsize }) =>
      bavail * bsize < LEAST_FREE_BYTES
        ? { warning: `the store is on a nearly full disk (${bavail * bsize} bytes free), so writes will fail` }
        : {},
    ),
    Effect.orElseSucceed(() => ({})),
  );
