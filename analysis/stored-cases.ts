/** Streams a Parquet file of cases back as records. */
import { readFileSync } from "node:fs";
import { Effect, Schema, Stream } from "effect";
import { type TableRow, TableRows } from "../schemas/evaluation/tables.js";
import { packagePath } from "../schemas/package.js";
import { type AnalysisError, analysisError, attempt, connect, exactGlob } from "./duckdb.js";

const decodeRows = Schema.decodeUnknownSync(Schema.Array(Schema.Tuple(Schema.parseJson(TableRows.cases))));

export const storedCases = (path: string): Stream.Stream<TableRow<"cases">, AnalysisError> =>
  Effect.gen(function* () {
    const action = `read ${path}`;
    const db = yield* connect({ threads: "1" });
    const result = yield* attempt(action, () =>
      db.stream(readFileSync(packagePath("analysis", "sql", "stored-cases.sql"), "utf8"), { path: exactGlob(path) }),
    );
    const batches = Stream.fromAsyncIterable(result.yieldRows(), analysisError(action));
    return Stream.mapConcat(batches, (rows) => decodeRows(rows).flat());
  }).pipe(Stream.unwrapScoped);
