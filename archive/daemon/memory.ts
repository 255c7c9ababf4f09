/**
 * Every value read from RocksDB is a buffer outside V8's heap, which only a full collection is sure to free, and V8
 * lets 64 MiB and more of those gather first. So once the process is large, it collects whenever they have grown.
 */

const WATCH_EVERY_MS = 100;
const LARGE_BYTES = 168 * 1024 * 1024;
const GROWTH_BYTES = 12 * 1024 * 1024;

export const watchMemory = (): void => {
  let least = 0;
  setInterval(() => {
    const { rss, external } = process.memoryUsage();
    least = Math.min(least, external);
    if (rss < LARGE_BYTES || external < least + GROWTH_BYTES) return;
    globalThis.gc?.();
    least = external;
  }, WATCH_EVERY_MS).unref();
};
