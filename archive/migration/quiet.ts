/** Tells whether a legacy archive is being written, without opening it: SQLite would create files beside it. */
import { readFile, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** A file counts as at rest once it has gone unchanged for this long. */
const QUIET_MS = 1000;
/** The byte of the `-shm` file that a writer locks for its transaction. See sqlite.org/walformat.html. */
const WRITE_LOCK_BYTE = 120;

const look = (path: string): Promise<{ size: number; mtimeMs: number; ino: number } | undefined> =>
  stat(path).catch(() => undefined);

export const hasContent = async (path: string): Promise<boolean> => ((await look(path))?.size ?? 0) > 0;

/** Readers create and remove an empty log, which changes nothing. */
const filesOf = async (path: string): Promise<ReadonlyArray<{ size: number; mtimeMs: number }>> =>
  (await Promise.all([look(path), look(`${path}-wal`)])).flatMap((file) =>
    file?.size ? [{ size: file.size, mtimeMs: file.mtimeMs }] : [],
  );

/** Changes with every commit. */
export const stampOf = async (path: string): Promise<string> => JSON.stringify(await filesOf(path));

/** Only Linux lists locks. Elsewhere a transaction shows when it commits, as a changed source. */
const isWriteLocked = async (path: string): Promise<boolean> => {
  const shared = await look(`${path}-shm`);
  if (shared === undefined || process.platform !== "linux") return false;
  const locks = await readFile("/proc/locks", "utf8").catch(() => "");
  return [...locks.matchAll(/WRITE +\S+ +\w+:\w+:(\d+) (\d+) (\d+)/g)].some(
    ([, inode, from, to]) =>
      Number(inode) === shared.ino && Number(from) <= WRITE_LOCK_BYTE && WRITE_LOCK_BYTE <= Number(to),
  );
};

/** Watches a file that has just changed. Gives what shows that it is being written, if anything does. */
export const signOfWriting = async (path: string, stamp: string): Promise<string | undefined> => {
  if (await hasContent(`${path}-journal`)) return "it has a journal of an unfinished transaction";
  if (await isWriteLocked(path)) return "another program has a write transaction open on it";
  const age = Date.now() - Math.max(0, ...(await filesOf(path)).map(({ mtimeMs }) => mtimeMs));
  if (age < QUIET_MS) await sleep(QUIET_MS - Math.max(0, age));
  return (await stampOf(path)) === stamp ? undefined : "it changed while it was read";
};
