/** Where things lie in an output folder. */
import { join } from "node:path";
import type { Run } from "../schemas/evaluation/plan.js";
import type { TableName } from "../schemas/evaluation/records.js";
import { hashText } from "../text/files.js";

/** `scratch` is a folder on a worker's own disk, which then stands in for the run's `work/`. */
type Place = Pick<Run, "out" | "id"> & { readonly scratch?: string };

export const runPath = ({ out, id }: Place, ...parts: ReadonlyArray<string>): string => join(out, "runs", id, ...parts);

/** Whatever may hold users' text lies here, and goes when the run is complete. */
export const workPath = (run: Place, ...parts: ReadonlyArray<string>): string =>
  join(run.scratch ?? runPath(run, "work"), ...parts);

export const artifactsFolder = (run: Place): string => runPath(run, "artifacts");

/** Written last: a run that has it is complete. */
export const reportPath = (run: Place): string => runPath(run, "report.json");

export const pagePath = (run: Place): string => runPath(run, "report.html");

/** Where the views look for a table's files. */
export const tableFolder = (outDir: string, runId: string, table: TableName): string =>
  join(outDir, "runs", runId, table);

export const tablePath = ({ out, id }: Place, table: TableName, key: string): string =>
  join(tableFolder(out, id, table), `${key}.parquet`);

const LONGEST_NAME = 100;

/** Different words give different names, even where the filesystem ignores case. */
export const fileNameOf = (words: ReadonlyArray<string>): string => {
  const safe = words.map((word) => word.toLowerCase().replace(/[^a-z0-9-]+/g, "-"));
  const name = safe.join("_").slice(0, LONGEST_NAME);
  const faithful = name.length < LONGEST_NAME && safe.every((word, at) => word === words[at]);
  return faithful ? name : `${name}.${hashText(JSON.stringify(words)).slice(0, 12)}`;
};
