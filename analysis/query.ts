/** Runs a user's SQL or a saved query over the views of an output folder, and streams the result. */

import { readdirSync } from "node:fs";
import { stat } from "node:fs/promises";
import { Chunk, Effect, Either, Option, type Scope, Stream } from "effect";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { packagePath } from "../schemas/package.js";
import { type AnalysisError, attempt, connectAlone, packagedSql } from "./duckdb.js";
import type { ResultCell } from "./result-cells.js";
import { TABLES, viewsSql } from "./tables.js";

export type ResultRow = ReadonlyArray<ResultCell>;

export interface QueryResult<E = InputError> {
  /** Distinct, even where the query repeats a name. */
  readonly columns: ReadonlyArray<string>;
  /** Can be run once. */
  readonly rows: Stream.Stream<ResultRow, E>;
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
    const db = yield* connectAlone;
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

interface QueryParameter {
  readonly name: string;
  readonly meaning: string;
  readonly default: string | null;
  readonly required: boolean;
}

/**
 * A query kept in a `.sql` file. Its first comment line is the question that it answers. A line such as
 * `-- $name = default: meaning` declares a parameter, and `$name!` one that must be given.
 */
interface SavedQuery {
  readonly name: string;
  readonly question: string;
  readonly parameters: ReadonlyArray<QueryParameter>;
  readonly sql: string;
}

export type QueryValues = Readonly<Record<string, string | null>>;

const DECLARATION = /^-- \$(\w+)(!)?(?: = (\S+))?: (.*)$/gm;

const read = (name: string): SavedQuery => {
  const sql = packagedSql(`saved/${name}`);
  const parameters = Array.from(sql.matchAll(DECLARATION), ([, parameter = "", required, preset, meaning = ""]) => {
    return { name: parameter, meaning, default: preset ?? null, required: required !== undefined };
  });
  return { name, question: sql.slice("-- ".length, sql.indexOf("\n")), parameters, sql };
};

export const savedQueries = (): ReadonlyArray<SavedQuery> =>
  readdirSync(packagePath("analysis", "sql", "saved"))
    .filter((file) => file.endsWith(".sql"))
    .sort()
    .map((file) => read(file.slice(0, -".sql".length)));

/** The value of each of the query's parameters, from those given and the defaults. */
export const valuesFor = (
  { name, parameters }: SavedQuery,
  given: QueryValues,
): Either.Either<QueryValues, InputError> => {
  const names = parameters.map((parameter) => parameter.name);
  const unknown = Object.keys(given).find((key) => !names.includes(key));
  if (unknown !== undefined) {
    const reason = `${name} has no parameter "${unknown}"; it takes ${names.join(", ") || "none"}`;
    return Either.left(new InputError({ reason }));
  }
  const missing = parameters.find((parameter) => parameter.required && given[parameter.name] === undefined);
  if (missing !== undefined)
    return Either.left(new InputError({ reason: `${name} needs --param ${missing.name}=VALUE: ${missing.meaning}` }));
  return Either.right(Object.fromEntries(parameters.map((one) => [one.name, given[one.name] ?? one.default])));
};
