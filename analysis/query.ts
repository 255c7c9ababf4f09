/** Runs a user's SQL over the views of an output folder, and streams the result. */

import { stat } from "node:fs/promises";
import { Chunk, Effect, Option, type Scope, Stream } from "effect";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { type AnalysisError, attempt, connect } from "./duckdb.js";
import type { ResultCell } from "./result-cells.js";
import { TABLES, viewsSql } from "./views.js";

export type ResultRow = ReadonlyArray<ResultCell>;

export interface QueryResult {
  /** Distinct, even where the query repeats a name. */
  readonly columns: ReadonlyArray<string>;
  /** Can be run once. */
  readonly rows: Stream.Stream<ResultRow, InputError>;
}

const LONGEST_MESSAGE = 1000;
const NO_STATEMENT = /[\s;]+|--.*|\/\*[\s\S]*?\*\//g;

const mistake = (cause: unknown): InputError => {
  const message = messageOf(cause)
    .replace(/^(Failed to [\w ]+: )+/, "")
    .slice(0, LONGEST_MESSAGE)
    .toWellFormed()
    .trim();
  const views = /Table with name/.test(message)
    ? `\nThe views are ${TABLES.join(", ")}, case_metrics and case_outcomes.`
    : "";
  return new InputError({ reason: message + views });
};

export const requireFolder = (path: string): Effect.Effect<void, InputError> =>
  Effect.tryPromise(() => stat(path)).pipe(
    Effect.filterOrFail((entry) => entry.isDirectory()),
    Effect.mapError(
      () => new InputError({ path, reason: "no such folder; make a run first, or name the folder of runs with --out" }),
    ),
  );

/** With several statements, the result is that of the last, and `parameters` are bound to its `$names`. */
export const runQuery = (
  outDir: string,
  sql: string,
  parameters: Readonly<Record<string, string | null>> = {},
): Effect.Effect<QueryResult, InputError | AnalysisError, Scope.Scope> =>
  Effect.gen(function* () {
    if (sql.replace(NO_STATEMENT, "") === "")
      return yield* new InputError({ reason: 'the query is empty; try "FROM runs"' });
    yield* requireFolder(outDir);
    const db = yield* connect();
    const { toCell } = yield* Effect.promise(() => import("./result-cells.js"));
    const views = yield* viewsSql(outDir);
    yield* attempt("read the stored runs", () => db.run(views)).pipe(
      Effect.mapError(({ reason }) => new InputError({ path: outDir, reason: `holds a damaged table: ${reason}` })),
    );

    const result = yield* Effect.tryPromise({ try: () => db.stream(sql, parameters), catch: mistake });
    const types = result.columnTypes();
    const nextRows = Effect.tryPromise({
      try: async () => (await result.fetchChunk())?.getRows() ?? [],
      catch: (cause) => Option.some(mistake(cause)),
    }).pipe(
      Effect.filterOrFail((rows) => rows.length > 0, Option.none<InputError>),
      Effect.map((rows) => Chunk.unsafeFromArray(rows.map((row) => row.map((value, at) => toCell(value, types[at]))))),
    );
    return { columns: result.deduplicatedColumnNames(), rows: Stream.repeatEffectChunkOption(nextRows) };
  });
