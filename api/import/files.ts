/** The files that an import's paths stand for. It loads no library, so that an import with nothing to do ends at once. */
import { type Dirent, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ListedFile } from "../../archive/transcripts/ledger.js";

export interface ImportFile extends ListedFile {
  /** The path as the user would write it. */
  readonly shown: string;
  /** The user named this very file, rather than a folder around it. */
  readonly named: boolean;
}

export interface Listing {
  readonly files: ReadonlyArray<ImportFile>;
  readonly unreadable: ReadonlyArray<{ readonly path: string; readonly named: boolean; readonly cause: unknown }>;
}

const JSON_LINES = /\.(jsonl|ndjson)$/i;
const RANDOM_NAME = /(?:^|[/\\])[0-9a-f-]{36}\.jsonl$/;

const byName = (one: Dirent, other: Dirent): number => (one.name < other.name ? -1 : 1);

/** A session comes before those that replay it. Names that start with a time sort that way; random ones do not. */
const oldestFirst = (files: ReadonlyArray<ImportFile>): ReadonlyArray<ImportFile> => [
  ...files.filter(({ path }) => RANDOM_NAME.test(path)).sort((one, other) => one.stats.mtimeMs - other.stats.mtimeMs),
  ...files.filter(({ path }) => !RANDOM_NAME.test(path)),
];

/** A named file counts whatever its name. In a folder, the JSON Lines files count, at any depth; links are not followed. */
export const listFiles = (paths: ReadonlyArray<string>): Listing => {
  const unreadable: Array<Listing["unreadable"][number]> = [];
  const filesAt = (path: string, named: boolean): ReadonlyArray<ImportFile> => {
    try {
      const stats = statSync(path);
      if (!stats.isDirectory()) return [{ path: resolve(path), shown: path, named, stats }];
      return readdirSync(path, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() || (entry.isFile() && JSON_LINES.test(entry.name)))
        .sort(byName)
        .flatMap(({ name }) => filesAt(join(path, name), false));
    } catch (cause) {
      unreadable.push({ path, named, cause });
      return [];
    }
  };
  return { files: paths.flatMap((path) => oldestFirst(filesAt(path, true))), unreadable };
};
