/** What recallgate keeps beside an outside backend's data: a line for each batch that was put. */
import { appendFile } from "node:fs/promises";
import { Effect, Either, Schema, Stream } from "effect";
import { inputDecoder } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { parseJsonLine, readLines } from "../../text/lines.js";
import { BackendError } from "../backend.js";

interface Named {
  readonly name: string;
}

const errorOf =
  ({ name }: Named) =>
  (cause: unknown): BackendError =>
    new BackendError({ backend: name, reason: messageOf(cause) });

export const onDisk = (backend: Named, work: () => Promise<unknown>): Effect.Effect<void, BackendError> =>
  Effect.tryPromise({ try: work, catch: errorOf(backend) });

export const appendBatch = (
  backend: Named,
  path: string,
  items: ReadonlyArray<unknown>,
): Effect.Effect<void, BackendError> => onDisk(backend, () => appendFile(path, `${JSON.stringify(items)}\n`));

export const batchesIn = <A, I>(
  backend: Named,
  path: string,
  item: Schema.Schema<A, I>,
): Stream.Stream<ReadonlyArray<A>, BackendError> => {
  const decode = inputDecoder(Schema.Array(item));
  return readLines(path).pipe(
    Stream.mapEffect((line) => Either.flatMap(parseJsonLine(path, line), decode)),
    Stream.mapError(errorOf(backend)),
  );
};
