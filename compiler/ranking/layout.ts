/** What ranking needs to know of a snapshot's files, whatever the task. Files are given by their places. */
import { perSnapshot, type RepositorySnapshot } from "../snapshot.js";
import { columnOf } from "./bm25.js";
import type { Columns } from "./weights.js";

interface Layout {
  readonly sources: ReadonlyArray<number>;
  /** In terms, of a source file. */
  readonly usualLength: number;
  /** Where each file's units start in a list of all units, and where the last one's end. */
  readonly firstUnits: Uint32Array;
  readonly mostUnits: number;
  /** The files whose paths hold a term. */
  readonly byPathKey: ReadonlyMap<number, ReadonlyArray<number>>;
  readonly columns: Columns<"size" | "declarations">;
}

export const layoutOf: (snapshot: RepositorySnapshot) => Layout = perSnapshot(({ files }) => {
  const sources: Array<number> = [];
  const firstUnits = new Uint32Array(files.length + 1);
  const byPathKey = new Map<number, Array<number>>();
  let mostUnits = 0;
  files.forEach(({ role, analysis, pathKeys }, file) => {
    if (role === "source") sources.push(file);
    firstUnits[file + 1] = (firstUnits[file] ?? 0) + analysis.lengths.length;
    mostUnits = Math.max(mostUnits, analysis.lengths.length);
    for (const key of pathKeys) byPathKey.get(key)?.push(file) ?? byPathKey.set(key, [file]);
  });
  const lengthOf = (file: number): number => files[file]?.analysis.length ?? 0;
  const usual = sources.length > 0 ? sources : [...files.keys()];
  return {
    sources,
    usualLength: usual.reduce((sum, file) => sum + lengthOf(file), 1) / usual.length,
    firstUnits,
    mostUnits,
    byPathKey,
    columns: {
      size: columnOf(files.length, (file) => Math.log1p(lengthOf(file))),
      declarations: columnOf(files.length, (file) => /\.(d\.[cm]?ts|pyi)$/.test(files[file]?.path ?? "")),
    },
  };
});
