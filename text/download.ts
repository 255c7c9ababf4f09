/**
 * Downloads one file over HTTP. A connection that breaks is taken up where it broke, and so is a file that an
 * interrupted command left. Beside the file lies a note of the version that its bytes belong to.
 */
import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { Data, Effect, Option, Schedule, Schema } from "effect";
import { messageOf } from "../schemas/message.js";
import { type FileError, onDisk, readJson, remove, writeJson } from "./files.js";

export class DownloadError extends Data.TaggedError("DownloadError")<{
  readonly url: string;
  readonly reason: string;
  /** Another attempt may get further. */
  readonly passing?: boolean;
}> {
  override get message(): string {
    return `could not download ${withoutSecrets(this.url)}: ${this.reason}`;
  }
}

/** An address may carry a password, or a token in its query. */
export const withoutSecrets = (url: string): string => url.replace(/(?<=\/\/)[^/]*@/, "").replace(/\?.*/, "");

export interface Expected {
  readonly algorithm: "md5" | "sha256";
  readonly digest: string;
}

export type OnBytes = (done: number, total: number) => void;

/** What the user is told to do if the server cannot be reached, if it refuses, and if the file is not the expected one. */
export type Remedies = Readonly<Record<"unreachable" | "refused" | "different", string>>;

/** `validator` is the server's ETag or time of change. `bytes` is the whole size, or 0 if it was not told. */
const Version = Schema.Struct({ url: Schema.String, validator: Schema.NullOr(Schema.String), bytes: Schema.Number });

/** Attempts in a row that get no further than an earlier one. */
const FRUITLESS_ATTEMPTS = 3;
const PAUSE = "250 millis";

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** fetch says "fetch failed" or "terminated", and keeps what happened in the cause. */
const causeOf = (error: unknown): string => messageOf((error instanceof Error && error.cause) || error);

const validatorOf = ({ headers }: Response): string | null => {
  const tag = headers.get("etag");
  return tag === null || tag.startsWith("W/") ? headers.get("last-modified") : tag;
};

const attempt = (
  url: string,
  path: string,
  onBytes: OnBytes,
  remedies: Remedies,
): Effect.Effect<void, DownloadError | FileError> =>
  Effect.gen(function* () {
    const passing = (reason: string): DownloadError => new DownloadError({ url, reason, passing: true });
    const notePath = `${path}.version`;
    const noted = Option.getOrUndefined(yield* Effect.option(readJson(notePath, Version)));
    const earlier = noted?.url === withoutSecrets(url) && sizeOf(path) > 0 ? noted : undefined;
    const held = earlier ? sizeOf(path) : 0;
    if (held === earlier?.bytes) return;

    const abort = yield* Effect.acquireRelease(
      Effect.sync(() => new AbortController()),
      (controller) => Effect.sync(() => controller.abort()),
    );
    const headers = {
      // Ranges count the bytes as they are sent.
      "accept-encoding": "identity",
      ...(earlier && { range: `bytes=${held}-`, ...(earlier.validator && { "if-range": earlier.validator }) }),
    };
    const response = yield* Effect.tryPromise({
      try: () => fetch(url, { headers, signal: abort.signal }),
      catch: (error) => passing(`${causeOf(error)}; ${remedies.unreachable}`),
    });
    const { status, statusText, body } = response;
    const resumes =
      status === 206 &&
      response.headers.get("content-range") === `bytes ${held}-${(earlier?.bytes ?? 0) - 1}/${earlier?.bytes}`;
    if (earlier && !resumes && (status === 206 || status === 416)) {
      yield* remove(path);
      return yield* passing("the file changed on the server; try again");
    }
    if (body === null || !(resumes || status === 200)) {
      const reason = `the server answered ${status} ${statusText}; ${remedies.refused}`;
      return yield* new DownloadError({ url, reason, passing: status >= 500 });
    }

    const file = yield* Effect.acquireRelease(
      onDisk(() => open(path, resumes ? "a" : "w")),
      (opened) => Effect.promise(() => opened.close()),
    );
    const told = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
    const version =
      resumes && earlier ? earlier : { url: withoutSecrets(url), validator: validatorOf(response), bytes: told };
    yield* writeJson(notePath, Version, version);
    let done = resumes ? held : 0;
    const cut = (error: unknown): DownloadError =>
      passing(
        `it was cut short after ${done}${version.bytes > 0 ? ` of ${version.bytes}` : ""} bytes (${causeOf(error)}); try again`,
      );
    // Not a Stream: one made of the body waits for its next block before it can be interrupted.
    const reader: ReadableStreamDefaultReader<Uint8Array> = body.getReader();
    const next = Effect.tryPromise({ try: () => reader.read(), catch: cut });
    for (let { value } = yield* next; value !== undefined; { value } = yield* next) {
      const block = value;
      yield* Effect.uninterruptible(onDisk(() => file.writeFile(block)));
      done += block.length;
      onBytes(done, version.bytes);
    }
    if (done < version.bytes) yield* cut("the answer ended early");
  }).pipe(Effect.scoped);

const digestOf = (path: string, algorithm: Expected["algorithm"]): Effect.Effect<string, FileError> =>
  onDisk(async () => {
    const hash = createHash(algorithm);
    for await (const block of createReadStream(path)) hash.update(block);
    return hash.digest("hex");
  });

/** Gives the file's SHA-256. After a failure, the caller removes what arrived. */
export const download = (
  url: string,
  path: string,
  expected: Expected | undefined,
  onBytes: OnBytes,
  remedies: Remedies,
): Effect.Effect<string, DownloadError | FileError> =>
  Effect.gen(function* () {
    let furthest = sizeOf(path);
    let fruitless = 0;
    const isWorthAnother = (error: DownloadError | FileError): boolean => {
      fruitless = sizeOf(path) > furthest ? 0 : fruitless + 1;
      furthest = Math.max(furthest, sizeOf(path));
      return error._tag === "DownloadError" && error.passing === true && fruitless < FRUITLESS_ATTEMPTS;
    };
    yield* Effect.retry(attempt(url, path, onBytes, remedies), {
      while: isWorthAnother,
      schedule: Schedule.spaced(PAUSE),
    });

    const found = expected && (yield* digestOf(path, expected.algorithm));
    if (expected && found !== expected.digest.toLowerCase()) {
      const reason = `its ${expected.algorithm} hash is ${found}, not ${expected.digest}, so it is damaged or another file; ${remedies.different}`;
      return yield* new DownloadError({ url, reason });
    }
    return yield* digestOf(path, "sha256");
  });
