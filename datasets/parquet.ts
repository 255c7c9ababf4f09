/** Streams the rows of a Parquet file through DuckDB. */
import { Effect, Stream } from "effect";
import { connect, exactGlob } from "../analysis/duckdb.js";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { containerOf, firstBlock } from "./packed.js";

export const isParquet = (path: string): Effect.Effect<boolean, InputError> =>
  Effect.map(firstBlock(path), (block) => block.toString("latin1", 0, 4) === "PAR1");

/** Lists arrive as arrays. Times, and numbers that a double might not hold, arrive as text. */
export const parquetRows = (path: string): Stream.Stream<Readonly<Record<string, unknown>>, InputError> => {
  const unreadable = (cause: unknown): InputError =>
    new InputError({ path, reason: `cannot be read as Parquet: ${messageOf(cause).split("\n")[0]}` });
  return Stream.unwrapScoped(
    Effect.gen(function* () {
      if ((yield* containerOf(path)) !== path)
        return yield* new InputError({ path, reason: "is Parquet, which cannot be read in an archive; unpack it" });
      const db = yield* Effect.mapError(connect({ threads: "1" }), unreadable);
      const result = yield* Effect.tryPromise({
        try: () => db.stream("FROM read_parquet($path, hive_partitioning = false)", { path: exactGlob(path) }),
        catch: unreadable,
      });
      return Stream.flattenIterables(Stream.fromAsyncIterable(result.yieldRowObjectJson(), unreadable));
    }),
  );
};
