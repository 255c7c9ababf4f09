/** Refuses a run that would fill the disk, before it has spent any time. */
import { statfs } from "node:fs/promises";
import { Effect } from "effect";
import { SCALES } from "../corpus-gen/corpus.js";
import type { Scale } from "../schemas/evaluation/measurement.js";
import { sum } from "../scoring/statistics.js";
import { onDisk } from "../text/files.js";

const GIB = 2 ** 30;

/** For each window: the corpus file, which stays, and the stores of one scale, with room for a compaction. */
const CORPUS_BYTES = 1300;
const STORE_BYTES = 8000;

/** What the benchmarks write on top, at any scale. */
const WRITTEN_BYTES = GIB;

/** All that a run on a cluster needs of its output folder. */
export const corpusBytes = (scales: ReadonlyArray<Scale>): number =>
  sum(scales.map((scale) => SCALES[scale])) * CORPUS_BYTES;

export const neededBytes = (scales: ReadonlyArray<Scale>): number =>
  corpusBytes(scales) + Math.max(0, ...scales.map((scale) => SCALES[scale])) * STORE_BYTES + WRITTEN_BYTES;

export const requireFreeDisk = (folder: string, needed: number): Effect.Effect<void, Error> =>
  Effect.flatMap(
    onDisk(() => statfs(folder)),
    ({ bavail, bsize }) => {
      if (bavail * bsize >= needed) return Effect.void;
      const [wanted, free] = [needed, bavail * bsize].map((bytes) => `${(bytes / GIB).toFixed(1)} GiB`);
      const remedy = "free some, or choose another --out or a smaller --scale";
      return Effect.fail(new Error(`this run needs ${wanted} of disk, and ${folder} has ${free}; ${remedy}`));
    },
  );
