/** Results go to stdout and everything else to stderr. A write ends only once it has left the process. */
import { Effect, Stream } from "effect";
import { FileError } from "../text/files.js";
import { printable, safeFor } from "../text/printable.js";

// A failed write also reaches its callback, which is where it is handled.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

/** False once the reader has gone, as after `| head`. */
const write = (stream: NodeJS.WriteStream, text: string): Effect.Effect<boolean, FileError> =>
  Effect.async((resume) => {
    stream.write(safeFor(stream, text), (error) => {
      const cause: NodeJS.ErrnoException | null | undefined = stream.errored ?? error;
      if (!cause) resume(Effect.succeed(true));
      else resume(cause.code === "EPIPE" ? Effect.succeed(false) : new FileError({ cause }));
    });
  });

/** Adds the line break. */
export const print = (text: string): Effect.Effect<void, FileError> =>
  Effect.asVoid(write(process.stdout, `${text}\n`));

export const printJson = (value: unknown): Effect.Effect<void, FileError> => print(JSON.stringify(value, null, 2));

/** Prints the pieces as they are, at the reader's pace, and stops when the reader has gone. */
export const printStream = <E, R>(pieces: Stream.Stream<string, E, R>): Effect.Effect<void, E | FileError, R> =>
  Stream.runForEachWhile(Stream.chunks(pieces), (chunk) => write(process.stdout, [...chunk].join("")));

/** A line for the person at the terminal, on stderr. */
export const note = (text: string): Effect.Effect<void> => Effect.ignore(write(process.stderr, `${text}\n`));

/** Each on one line, whatever it holds. */
export const noteAll = (texts: ReadonlyArray<string>): Effect.Effect<void> =>
  Effect.forEach(texts, (text) => note(printable(text)), { discard: true });
