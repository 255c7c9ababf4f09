/** The files that an import's paths stand for. */
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Effect } from "effect";
import type { InputError } from "../../schemas/input-error.js";
import { fileError } from "../../text/lines.js";

export interface ImportFile {
  readonly path: string;
  readonly bytes: number;
}

const JSON_LINES = /\.(jsonl|ndjson)$/i;

const filesAt = async (path: string): Promise<Array<ImportFile>> => {
  const found = await stat(path);
  if (!found.isDirectory()) return [{ path, bytes: found.size }];
  const files: Array<ImportFile> = [];
  for (const entry of (await readdir(path, { withFileTypes: true })).sort((one, other) =>
    one.name < other.name ? -1 : 1,
  )) {
    if (entry.isDirectory() || (entry.isFile() && JSON_LINES.test(entry.name))) {
      for (const file of await filesAt(join(path, entry.name))) files.push(file);
    }
  }
  return files;
};

/** A named file counts whatever its name. In a folder, the JSON Lines files count, at any depth; links are not followed. */
export const filesToImport = (paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<ImportFile>, InputError> =>
  Effect.map(
    Effect.forEach(paths, (path) =>
      Effect.tryPromise({ try: () => filesAt(path), catch: (cause) => fileError(path, cause) }),
    ),
    (files) => files.flat(),
  );
