/** What the bulk load cost, in time and on disk. The ingest stage timed it, and nothing has changed the stores since. */
import { Effect } from "effect";
import type { LoadedStore } from "../../schemas/evaluation/artifact.js";
import type { Sample } from "../../schemas/evaluation/records.js";
import type { Figure } from "../../scoring/figures.js";
import type { Bed, Benchmark } from "./benchmark.js";
import { folderBytes } from "./footprint.js";
import { ARCHIVE, figureOf, MIB, SQLITE, sampleOf } from "./sampling.js";

const slices = (operation: string, { backend, sliceMs }: LoadedStore): ReadonlyArray<Sample> =>
  sliceMs.map((milliseconds, round) => sampleOf(operation, backend, { round, milliseconds }));

const figures = ({ archive, smaller }: Bed): ReadonlyArray<Figure> => {
  const load = { ...figureOf("bulk-load", ARCHIVE, "time-ratio", "total-ms"), summed: true };
  const growth = { metric: "growth-ratio", factor: (smaller?.windows ?? 0) / archive.windows };
  return [
    ...[ARCHIVE, SQLITE].flatMap((backend): ReadonlyArray<Figure> => {
      const disk = figureOf("disk", backend, "source-ratio", "most-bytes");
      return [
        figureOf("bulk-load", backend, "us-per-window", "total-ms", 1000 / archive.windows),
        figureOf("disk", backend, "mib", "most-bytes", 1 / MIB),
        { ...disk, over: ["source-text", ARCHIVE] },
      ];
    }),
    { ...load, over: ["bulk-load", SQLITE] },
    { ...load, ...growth, over: ["smaller-load", ARCHIVE] },
    { ...figureOf("disk", ARCHIVE, "sqlite-ratio", "most-bytes"), over: ["disk", SQLITE] },
  ];
};

export const load: Benchmark = {
  name: "bench-load",
  suites: [],
  figures,
  sample: ({ archive, sqlite, smaller }) =>
    Effect.gen(function* () {
      const samples = [sampleOf("source-text", ARCHIVE, { bytes: archive.textBytes })];
      for (const store of [archive, sqlite]) {
        samples.push(...slices("bulk-load", store));
        samples.push(sampleOf("disk", store.backend, { bytes: yield* folderBytes(store.folder) }));
      }
      return smaller ? [...samples, ...slices("smaller-load", smaller)] : samples;
    }),
};
