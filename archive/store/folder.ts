/** A store on disk: a private folder whose `rocksdb` subfolder holds the database. */

import { accessSync, constants, readdirSync, statfsSync, statSync } from "node:fs";
import fs, { mkdir, readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Effect, Either } from "effect";
import { StoreError } from "../../schemas/archive/errors.js";
import { messageOf } from "../../schemas/message.js";
import { DATABASE } from "./witness.js";

export const databaseFolder = (store: string): string => join(resolve(store), DATABASE);

/** Also when it is damaged. */
export const storeExists = (store: string): boolean =>
  Either.getOrElse(
    Either.try(() => readdirSync(databaseFolder(store)).length > 0),
    () => false,
  );

/** An existing store on a read-only disk, or one that nobody or only another user may write. */
export const isReadOnly = (store: string): boolean => {
  const folder = databaseFolder(store);
  const isWritable = Either.try(() => {
    accessSync(folder, constants.W_OK);
    return (statSync(folder).mode & 0o222) !== 0;
  });
  return !Either.getOrElse(isWritable, () => false) && storeExists(store);
};

export const syncFolder = async (folder: string): Promise<void> => {
  // Windows cannot open a folder, and journals its entries itself.
  if (process.platform === "win32") return;
  const handle = await fs.open(folder, "r");
  await handle.sync().finally(() => handle.close());
};

/** With its parents, privately and durably. */
export const makeFolder = async (folder: string): Promise<void> => {
  const firstNew = await mkdir(folder, { recursive: true, mode: 0o700 });
  for (let made = folder; firstNew !== undefined && made.length >= firstNew.length; made = dirname(made)) {
    await syncFolder(dirname(made));
  }
};

/** Creates the database's folder if it is new, durably, and gives its path. */
export const prepareFolder = (store: string): Effect.Effect<string, StoreError> =>
  Effect.tryPromise({
    try: () => makeFolder(databaseFolder(store)).then(() => databaseFolder(store)),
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
      bavail * bsize < LEAST_FREE_BYTES && !isReadOnly(store)
        ? { warning: `the store is on a nearly full disk (${bavail * bsize} bytes free), so writes will fail` }
        : {},
    ),
    Effect.orElseSucceed(() => ({})),
  );
