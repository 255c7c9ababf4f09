/** The files that runs write and read back, and their SHA-256 fingerprints. */
import { createHash, randomUUID } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Data, Effect, Either, Schema, Stream } from "effect";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { decodeText, fileError } from "./lines.js";

export interface Written {
  readonly bytes: number;
  readonly fingerprint: string;
}

const WRITE_CHARACTERS = 1024 * 1024;

/** A file or folder of our own could not be read or written. Node's message names the call, the path and the cause. */
export class FileError extends Data.TaggedError("FileError")<{ readonly cause: unknown }> {
  override get message(): string {
    return messageOf(this.cause);
  }
}

export const onDisk = <A>(work: () => Promise<A>): Effect.Effect<A, FileError> =>
  Effect.tryPromise({ try: work, catch: (cause) => new FileError({ cause }) });

export const makeFolder = (path: string): Effect.Effect<void, FileError> =>
  Effect.asVoid(onDisk(() => mkdir(path, { recursive: true, mode: 0o700 })));

export const remove = (path: string): Effect.Effect<void, FileError> =>
  onDisk(() => rm(path, { recursive: true, force: true }));

/** An open store may delete a file between the listing and the look at it. */
export const folderBytes = (folder: string): Effect.Effect<number, FileError> =>
  onDisk(async () => {
    const names = await readdir(folder, { recursive: true });
    const entries = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false }));
    return entries.reduce((bytes, entry) => bytes + (entry?.isFile() ? entry.size : 0), 0);
  });

export const hashText = (text: string): string => createHash("sha256").update(text).digest("hex");

export const hashFile = (path: string): Effect.Effect<string, InputError> =>
  Effect.tryPromise({
    try: async (signal) => {
      const hash = createHash("sha256");
      for await (const block of createReadStream(path, { signal })) hash.update(block);
      return hash.digest("hex");
    },
    catch: (cause) => fileError(path, cause),
  });

export const writeJsonLines = <E, R>(
  path: string,
  values: Stream.Stream<unknown, E, R>,
): Effect.Effect<Written, E | FileError, R> =>
  Effect.acquireUseRelease(
    onDisk(() => open(path, "w")),
    (file) =>
      Effect.gen(function* () {
        const hash = createHash("sha256");
        let bytes = 0;
        let pending = "";
        const flush = onDisk(() => {
          const block = Buffer.from(pending);
          pending = "";
          hash.update(block);
          bytes += block.length;
          return file.writeFile(block);
        });
        yield* Stream.runForEach(values, (value) => {
          pending += `${JSON.stringify(value)}\n`;
          return pending.length < WRITE_CHARACTERS ? Effect.void : flush;
        });
        yield* flush;
        return { bytes, fingerprint: hash.digest("hex") };
      }),
    (file) => Effect.promise(() => file.close()),
  );

/** The file appears whole or not at all. */
export const writeWhole = (path: string, text: string): Effect.Effect<void, FileError> =>
  Effect.gen(function* () {
    const draft = `${path}.${randomUUID()}.draft`;
    yield* makeFolder(dirname(path));
    yield* onDisk(async () => {
      await writeFile(draft, text, { flush: true });
      await rename(draft, path);
    }).pipe(
      Effect.uninterruptible,
      Effect.tapError(() => remove(draft)),
    );
  });

export const writeJson = <A, I>(path: string, schema: Schema.Schema<A, I>, value: A): Effect.Effect<void, FileError> =>
  Effect.flatMap(Effect.orDie(Schema.encode(schema)(value)), (json) =>
    writeWhole(path, `${JSON.stringify(json, null, 2)}\n`),
  );

export const readJson = <A, I>(
  path: string,
  schema: Schema.Schema<A, I>,
  options: { readonly strict?: boolean } = {},
): Effect.Effect<A, InputError> =>
  Effect.gen(function* () {
    const bytes = yield* Effect.tryPromise({ try: () => readFile(path), catch: (cause) => fileError(path, cause) });
    const text = yield* decodeText(bytes, { path });
    const value = yield* Either.try({
      try: (): unknown => JSON.parse(text),
      catch: (cause) => new InputError({ path, reason: `is not valid JSON (${String(cause)})` }),
    });
    return yield* inputDecoder(schema, options)(value, { path });
  });
