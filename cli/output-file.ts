/** Refuses a file that cannot be written, before the work whose result it is to hold. */
import { access, constants, mkdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { Effect } from "effect";
import type { InputError } from "../schemas/input-error.js";
import { fileError } from "../text/lines.js";

export const requireWritable = (path: string): Effect.Effect<void, InputError> =>
  Effect.tryPromise({
    try: async () => {
      if ((await stat(path).catch(() => undefined))?.isFile() === false) throw "is not a regular file";
      await mkdir(dirname(path), { recursive: true });
      await access(dirname(path), constants.W_OK);
    },
    catch: (cause) => fileError(path, cause),
  });
