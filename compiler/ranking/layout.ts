/** What ranking needs to know of a snapshot's files, whatever the task. Files are given by their places. */
import { perSnapshot, type RepositorySnapshot, type SourceFile } from "../snapshot.js";
import { grammarOf } from "../symbols/grammars.js";
import { columnOf } from "./bm25.js";
import type { Columns } from "./weights.js";

interface Layout {
  readonly sources: ReadonlyArray<number>;
  /** How many files are tests or documents. */
  readonly describing: number;
  /** In terms, of a source file. */
  readonly usualLength: number;
  /** Where each file's units start in a list of all units, and where the last one's end. */
  readonly firstUnits: Uint32Array;
  readonly mostUnits: number;
  /** The files whose paths hold a term. */
  readonly byPathKey: ReadonlyMap<number, ReadonlyArray<number>>;
  readonly columns: Columns<"size" | "bodies" | "declarations">;
}

/** Tests and documents speak of the code in its users' words. */
export const describes = ({ role }: SourceFile): boolean => role === "test" || role === "document";

/** For a file whose functions are not known. */
const USUAL_BODY_SHARE = 0.5;

const bodyShare = ({ path, analysis }: SourceFile): number => {
  const { symbols, lengths, length, wordsOnly, parserFailed } = analysis;
  if (wordsOnly || parserFailed || grammarOf(path) === undefined) return USUAL_BODY_SHARE;
  const inBodies = symbols.reduce(
    (sum, { kind, lines, signature }, unit) =>
      (kind === "function" || kind === "method") && lines[1] > signature[1] ? sum + (lengths[unit] ?? 0) : sum,
    0,
  );
  return inBodies / (length + 1);
};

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
    describing: files.filter(describes).length,
    usualLength: usual.reduce((sum, file) => sum + lengthOf(file), 1) / usual.length,
    firstUnits,
    mostUnits,
    byPathKey,
    columns: {
      size: columnOf(files.length, (file) => Math.log1p(lengthOf(file))),
      bodies: Float64Array.from(files, bodyShare),
      declarations: columnOf(files.length, (file) => /\.(d\.[cm]?ts|pyi)$/.test(files[file]?.path ?? "")),
    },
  };
});
