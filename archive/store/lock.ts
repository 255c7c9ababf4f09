/** The lock of a database that cannot or must not be opened. */
import { mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type RocksDB from "rocksdb-native";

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
