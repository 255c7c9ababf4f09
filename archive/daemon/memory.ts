/**
 * Keeps a process that streams much data small. V8 would rather grow than collect, and every value read from RocksDB or
 * SQLite is a buffer outside its heap, of which it lets 64 MiB and more gather.
 */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const MIB = 1024 * 1024;
const WATCH_EVERY_MS = 100;
const GROWTH_BYTES = 12 * MIB;

/** Once the process is over `largeMib`, it collects whenever those buffers have grown. For executables only. */
export const keepLean = (largeMib: number): void => {
  for (const flag of ["--expose-gc", "--heap-growing-percent=30"]) setFlagsFromString(flag);
  const collect: () => void = runInNewContext("gc");
  let least = 0;
  setInterval(() => {
    const { rss, external } = process.memoryUsage();
    least = Math.min(least, external);
    if (rss < largeMib * MIB || external < least + GROWTH_BYTES) return;
    collect();
    least = external;
  }, WATCH_EVERY_MS).unref();
};

export const DAEMON_MIB = 168;
