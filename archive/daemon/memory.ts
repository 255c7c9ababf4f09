/**
 * Keeps a process that streams much data small. V8 would rather grow than collect, and every value read from RocksDB or
 * SQLite is a buffer outside its heap, of which it lets 64 MiB and more gather.
 */
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const MIB = 1024 * 1024;
const WATCH_MS = { busy: 10, idle: 200 };
/** Collecting the young generation takes a millisecond and frees most buffers. A full collection stalls a search. */
const GROWTH_BYTES = { young: 6 * MIB, full: 14 * MIB };

type Collect = (youngOnly?: boolean) => void;

/** Once the process is over `largeMib`, this thread collects whenever its buffers have grown. */
export const watchBuffers = (collect: Collect, largeMib: number): void => {
  const least = { young: 0, full: 0 };
  let before = 0;
  let hasTriedYoung = false;
  const look = (): void => {
    const bytes = getHeapStatistics().external_memory;
    setTimeout(look, bytes === before ? WATCH_MS.idle : WATCH_MS.busy).unref();
    before = bytes;
    least.young = Math.min(least.young, bytes);
    least.full = Math.min(least.full, bytes);
    const isMuch = bytes >= least.full + GROWTH_BYTES.full;
    hasTriedYoung &&= isMuch;
    if ((!isMuch && bytes < least.young + GROWTH_BYTES.young) || process.memoryUsage.rss() < largeMib * MIB) return;
    least.young = bytes;
    if (hasTriedYoung) {
      collect();
      least.full = bytes;
    } else collect(true);
    hasTriedYoung = !hasTriedYoung && isMuch;
  };
  look();
};

const FLAGS = [
  "--expose-gc",
  // V8 would put some of each call's objects straight into the old generation, where they keep the rest alive.
  "--no-allocation-site-pretenuring",
  // The young generation is so small that waking other threads costs more than they save.
  "--no-parallel-scavenge",
];

/**
 * By how many percent the heap may grow between full collections. Each of those also discards the compiled code of a
 * search's closures, so the daemon keeps them rare while it has room.
 */
const HEAP_GROWTH = { roomy: 100, tight: 25 };

const setGrowth = (percent: number): void => setFlagsFromString(`--heap-growing-percent=${percent}`);

/** For executables only. Threads that start later have `gc` too. */
export const keepLean = (largeMib: number): void => {
  for (const flag of FLAGS) setFlagsFromString(flag);
  setGrowth(HEAP_GROWTH.tight);
  watchBuffers(runInNewContext("gc"), largeMib);
};

export const DAEMON_MIB = 150;
/** In MiB of the whole process: where the room ends, and where it begins again. */
const ROOM = { ends: 195, begins: 180 };

export const keepDaemonLean = (): void => {
  keepLean(DAEMON_MIB);
  const collect: Collect = runInNewContext("gc");
  let isRoomy = false;
  setInterval(() => {
    const hasRoom = process.memoryUsage.rss() / MIB < (isRoomy ? ROOM.ends : ROOM.begins);
    if (hasRoom === isRoomy) return;
    isRoomy = hasRoom;
    setGrowth(isRoomy ? HEAP_GROWTH.roomy : HEAP_GROWTH.tight);
    // V8 reads the flag only when it collects.
    if (!isRoomy) collect();
  }, WATCH_MS.idle).unref();
};
