/** Makes a database of a snapshot: a lasting copy, or a scratch one that can be opened in place of the original. */
import { existsSync } from "node:fs";
import { mkdtemp, open, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HeldFile, Snapshot } from "./files/snapshot.js";
import { syncFolder } from "./folder.js";

const PRIVATE = { mode: 0o600 };
const BUFFER_BYTES = 1024 * 1024;

/** Into an empty folder. It is on disk when this resolves. */
export const copySnapshot = async ({ files, small }: Snapshot, folder: string, signal: AbortSignal): Promise<void> => {
  const reused = Buffer.allocUnsafe(BUFFER_BYTES);
  const contents = [
    ...[...files.values()].map((file) => [file.name, file.pieces(0, file.size, reused)] as const),
    ...[...small].map(([name, bytes]) => [name, [bytes]] as const),
  ];
  for (const [name, pieces] of contents) {
    const handle = await open(join(folder, name), "wx", PRIVATE.mode);
    await writeFile(handle, pieces, { signal })
      .then(() => handle.sync())
      .finally(() => handle.close());
  }
  await syncFolder(folder);
};

/** A path that leads to a held file even after its owner has deleted it, where the system has such paths. */
const pathOf = (folder: string, { fd, name }: HeldFile): string =>
  existsSync(`/dev/fd/${fd}`) ? `/dev/fd/${fd}` : join(folder, name);

export interface ScratchCopy {
  readonly folder: string;
  readonly remove: () => Promise<void>;
}

/**
 * Tables and blob files never change, so they are only linked, and the snapshot must stay open. RocksDB can then recover
 * and write here, and delete the links, with no effect on the original.
 */
export const scratchCopy = async (snapshot: Snapshot): Promise<ScratchCopy> => {
  const folder = await mkdtemp(join(tmpdir(), "recallgate-copy-"));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    for (const [name, bytes] of snapshot.small) await writeFile(join(folder, name), bytes, PRIVATE);
    for (const file of snapshot.files.values()) {
      const path = join(folder, file.name);
      if (/\.(sst|blob)$/.test(file.name)) await symlink(pathOf(snapshot.folder, file), path);
      else await writeFile(path, file.pieces(0, file.size), PRIVATE);
    }
    return { folder, remove };
  } catch (error) {
    await remove();
    throw error;
  }
};
