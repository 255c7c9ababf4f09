/** Streams the lines of a UTF-8 file. Lines end at byte 0x0A only, so U+2028 inside a JSON string stays inside it. */
import { createReadStream } from "node:fs";
import { Chunk, Either, Stream } from "effect";
import { InputError, type Place } from "../schemas/input-error.js";

export interface Line {
  /** From 1, counting blank lines. */
  readonly number: number;
  /** The byte offset after the line and its line break. */
  readonly end: number;
  /** False for a last line without a line break, which its writer may not have finished. */
  readonly terminated: boolean;
  /** Without a byte order mark or a line break. A bad line fails alone, so a reader can go on past it. */
  readonly text: Either.Either<string, InputError>;
}

export interface LineOptions {
  /** Resume after this line of an earlier reading. */
  readonly after?: Pick<Line, "number" | "end">;
  readonly maxLineBytes?: number;
  /** Gives the bytes of a file that is not read as it lies, such as a compressed one. */
  readonly blocks?: (path: string) => AsyncIterable<Buffer>;
}

const MAX_LINE_BYTES = 256 * 1024 * 1024;
const NEWLINE = 0x0a;
const utf8 = new TextDecoder("utf-8", { fatal: true });

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EISDIR: "is a folder, where a file was expected",
  EACCES: "permission denied",
};

export const fileError = (path: string, cause: unknown): InputError => {
  if (cause instanceof InputError) return cause;
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "";
  return new InputError({ path, reason: FILE_PROBLEMS[code] ?? String(cause) });
};

export const decodeText = (bytes: Uint8Array, place: Place): Either.Either<string, InputError> =>
  Either.try({
    try: () => utf8.decode(bytes),
    catch: () => new InputError({ ...place, reason: "is not UTF-8 text; save the file as UTF-8" }),
  });

async function* lineBatches(path: string, options: LineOptions): AsyncGenerator<Array<Line>> {
  const { after = { number: 0, end: 0 }, maxLineBytes = MAX_LINE_BYTES } = options;
  let { number, end } = after;
  let pieces: Array<Buffer> = [];
  let size = 0;
  let batch: Array<Line> = [];

  const hold = (piece: Buffer): void => {
    size += piece.length;
    if (size <= maxLineBytes) pieces.push(piece);
    else pieces = [];
  };
  const finish = (terminated: boolean): void => {
    number += 1;
    end += size + (terminated ? 1 : 0);
    const place = { path, line: number };
    const text =
      size > maxLineBytes
        ? Either.left(new InputError({ ...place, reason: `has ${size} bytes; the limit is ${maxLineBytes}` }))
        : Either.map(decodeText(Buffer.concat(pieces), place), (line) =>
            line.endsWith("\r") ? line.slice(0, -1) : line,
          );
    if (Either.isLeft(text) || /\S/.test(text.right)) batch.push({ number, end, terminated, text });
    pieces = [];
    size = 0;
  };

  // A pipe cannot seek, not even to its start.
  const blocks: AsyncIterable<Buffer> =
    options.blocks?.(path) ?? createReadStream(path, { start: end || undefined, highWaterMark: 256 * 1024 });
  for await (const block of blocks) {
    let from = 0;
    for (let at = block.indexOf(NEWLINE); at >= 0; at = block.indexOf(NEWLINE, from)) {
      hold(block.subarray(from, at));
      finish(true);
      from = at + 1;
    }
    hold(block.subarray(from));
    yield batch;
    batch = [];
  }
  if (size > 0) finish(false);
  yield batch;
}

/** Every line that is not blank. The stream itself fails only if the file cannot be read. */
export const readLines = (path: string, options: LineOptions = {}): Stream.Stream<Line, InputError> =>
  Stream.suspend(() => Stream.fromAsyncIterable(lineBatches(path, options), (cause) => fileError(path, cause))).pipe(
    Stream.map(Chunk.unsafeFromArray),
    Stream.flattenChunks,
  );

export const parseJsonLine = (path: string, line: Line): Either.Either<unknown, InputError> =>
  Either.flatMap(line.text, (text) =>
    Either.try({
      try: (): unknown => JSON.parse(text),
      // The parser's own message quotes the line, which may hold a secret.
      catch: () => new InputError({ path, line: line.number, reason: "is not valid JSON; expected one value a line" }),
    }),
  );
