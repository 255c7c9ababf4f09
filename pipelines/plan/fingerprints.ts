/** Hashes of the code and the inputs of a run, which must be the same for it to resume. */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { Effect } from "effect";
import type { Fingerprints } from "../../schemas/evaluation/plan.js";
import type { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { type FileError, hashFile, hashText, onDisk } from "../../text/files.js";

/** The bundle, and the SQL, C, weights and wordings that it reads. */
const CODE_FOLDERS = ["dist", "backends", "analysis", "stages", "text", "fixtures/wordings", "fixtures/reserves"];
/** Scripts of the checkout are bundled into dist/sources, and are no part of a run. */
const CODE_FILE = /^(?!sources[/\\]).*\.(js|sql|json|c)$/;

export const hashValue = (value: unknown): string => hashText(JSON.stringify(value));

export const hashFiles = (paths: ReadonlyArray<string>): Effect.Effect<string, InputError> =>
  Effect.map(Effect.forEach(paths, hashFile, { concurrency: 16 }), hashValue);

export const hashCode: Effect.Effect<string, FileError> = Effect.gen(function* () {
  const paths = [packagePath("package.json")];
  for (const folder of CODE_FOLDERS) {
    const names = yield* onDisk(() => readdir(packagePath(folder), { recursive: true }));
    paths.push(...names.filter((name) => CODE_FILE.test(name)).map((name) => packagePath(folder, name)));
  }
  // Hundreds of small files, for each of which a stream would cost more than the hash.
  return yield* onDisk(async () => hashValue(paths.sort().map((path) => hash("sha256", readFileSync(path)))));
});

export const changesBetween = (before: Fingerprints, now: Fingerprints): ReadonlyArray<string> =>
  Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
