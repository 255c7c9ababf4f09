/**
 * The data sets at hand. Each has a folder in the cache, with its data and a record of what it is and where it came
 * from. A folder appears whole or not at all.
 */
import { existsSync } from "node:fs";
import { readdir, rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Effect, Schema } from "effect";
import envPaths from "env-paths";
import type { InputError } from "../../schemas/input-error.js";
import { type FileError, hashFile, hashText, onDisk, readJson, remove, writeJson } from "../../text/files.js";
import { listFolder, reading } from "../packed.js";
import { catalogueEntry } from "./catalogue.js";

const RECORD_FILE = "dataset.json";

export const CacheRecord = Schema.Struct({
  format: Schema.Literal(1),
  /** The SHA-256 of its unpacked files, which is the same on any machine. */
  fingerprint: Schema.String,
  /** What to open, within its folder. Empty: the folder. */
  file: Schema.String,
  holdsTasks: Schema.Boolean,
  /** For tasks: the folder with their clones at <owner>/<name>. */
  repos: Schema.optional(Schema.String),
  documents: Schema.NonNegativeInt,
  cases: Schema.NonNegativeInt,
  /** The paths or addresses that it was taken from, and the hash of each download as it arrived. */
  sources: Schema.Array(Schema.Struct({ from: Schema.String, sha256: Schema.optional(Schema.String) })),
  addedAt: Schema.String,
});
export type CacheRecord = typeof CacheRecord.Type;

export interface CachedDataset extends Omit<CacheRecord, "format" | "file"> {
  readonly name: string;
  /** What `openDataset` takes, or the file of tasks. */
  readonly path: string;
}

export const cacheFolder = (): string =>
  resolve(
    process.env.RECALLGATE_DATASETS ||
      join(process.env.RECALLGATE_CACHE || envPaths("recallgate", { suffix: "" }).cache, "datasets"),
  );

/** As a name in a configuration. The cache's own folders begin with `_`, so no data set is called as they are. */
export const isDatasetName = (name: string): boolean => /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/.test(name);

/** Where `datasets get` keeps the clones that it makes. */
export const clonesFolder = (): string => join(cacheFolder(), "_clones");

/** Where a data set is put together. */
export const workFolder = (name: string): string => join(cacheFolder(), `_partial-${name}`);

export const findCached = (given: string): Effect.Effect<CachedDataset | undefined, InputError> =>
  Effect.suspend(() => {
    const name = catalogueEntry(given)?.name ?? given;
    const folder = join(cacheFolder(), name);
    if (!isDatasetName(name) || !existsSync(join(folder, RECORD_FILE))) return Effect.succeed(undefined);
    return Effect.map(readJson(join(folder, RECORD_FILE), CacheRecord), ({ format: _format, file, ...record }) => ({
      name,
      path: join(folder, file),
      ...record,
    }));
  });

export const listCached: Effect.Effect<ReadonlyArray<CachedDataset>, InputError> = Effect.gen(function* () {
  const cache = cacheFolder();
  const names = existsSync(cache) ? yield* reading(cache, () => readdir(cache)) : [];
  const own = names.filter((name) => (catalogueEntry(name)?.name ?? name) === name).sort();
  return (yield* Effect.forEach(own, findCached)).filter((found) => found !== undefined);
});

export const fingerprintOf = (folder: string): Effect.Effect<string, InputError> =>
  Effect.flatMap(listFolder(folder), (entries) =>
    Effect.forEach(entries, ({ name, path, kind }) =>
      Effect.map(kind === "folder" ? fingerprintOf(path) : hashFile(path), (hash) => `${hash} ${name}\n`),
    ),
  ).pipe(Effect.map((lines) => hashText(lines.join(""))));

/** Moves a finished folder into the cache. An earlier copy stays until then. */
export const install = (name: string, staged: string, record: CacheRecord): Effect.Effect<void, FileError> =>
  Effect.gen(function* () {
    const [target, replaced] = [join(cacheFolder(), name), join(workFolder(name), "replaced")];
    yield* writeJson(join(staged, RECORD_FILE), CacheRecord, record);
    yield* remove(replaced);
    if (existsSync(target)) yield* onDisk(() => rename(target, replaced));
    yield* onDisk(() => rename(staged, target));
  }).pipe(Effect.uninterruptible);

/** Whether something that is no data set of the cache lies where this one would go. */
export const isOccupied = (name: string): boolean =>
  existsSync(join(cacheFolder(), name)) && !existsSync(join(cacheFolder(), name, RECORD_FILE));
