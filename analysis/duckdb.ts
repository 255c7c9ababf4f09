/** A scoped, in-memory DuckDB that never installs or downloads an extension, and the quoting of text for it. */

import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from "@duckdb/node-api";
import { Effect, Exit, Schema, type Scope } from "effect";
import { messageOf } from "../schemas/message.js";
import { packagePath } from "../schemas/package.js";

/** DuckDB refused a statement, or a table could not be read or written. */
export class AnalysisError extends Schema.TaggedError<AnalysisError>()("AnalysisError", {
  action: Schema.String,
  reason: Schema.String,
}) {
  override get message(): string {
    return `could not ${this.action}: ${this.reason}`;
  }
}

export const analysisError =
  (action: string) =>
  (cause: unknown): AnalysisError =>
    new AnalysisError({ action, reason: messageOf(cause) });

export const attempt = <A>(action: string, work: () => Promise<A>): Effect.Effect<A, AnalysisError> =>
  Effect.tryPromise({ try: work, catch: analysisError(action) });

/** A private folder that goes when the scope closes. `prefix` is the start of its path. */
export const scratchFolder = (prefix: string): Effect.Effect<string, AnalysisError, Scope.Scope> =>
  Effect.acquireRelease(
    attempt("make a temporary folder", () => mkdtemp(prefix)),
    (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true })),
  );

type Settings = Readonly<Record<string, string>>;

const start = (settings: Settings): Effect.Effect<DuckDBInstance, AnalysisError> =>
  attempt("start DuckDB", async () => {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    return DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      // The system caches local files already.
      enable_external_file_cache: "false",
      ...settings,
    });
  });

const openOn = (instance: DuckDBInstance): Effect.Effect<DuckDBConnection, AnalysisError, Scope.Scope> =>
  Effect.acquireRelease(
    attempt("start DuckDB", () => instance.connect()),
    (connection) =>
      Effect.sync(() => {
        connection.interrupt();
        connection.closeSync();
      }),
  );

/** Without a folder of its own, DuckDB spills into the working directory. */
const spillFolder = (): Effect.Effect<string, AnalysisError, Scope.Scope> =>
  scratchFolder(join(tmpdir(), "recallgate-duckdb-"));

/** For a user's statements, which may change any setting: the instance ends with the scope. */
export const connectAlone: Effect.Effect<DuckDBConnection, AnalysisError, Scope.Scope> = Effect.gen(function* () {
  const spill = yield* spillFolder();
  return yield* openOn(
    yield* Effect.acquireRelease(start({ temp_directory: spill }), (opened) => Effect.sync(() => opened.closeSync())),
  );
});

/** By its settings, an instance that nothing uses. Starting one takes longer than most statements of a small run. */
const spare = new Map<string, DuckDBInstance>();

/** Fails for an instance that has spilled, since DuckDB then holds on to the folder. */
const empty = (instance: DuckDBInstance): Effect.Effect<unknown, AnalysisError> =>
  Effect.flatMap(openOn(instance), (db) =>
    attempt("empty DuckDB", () => db.run("DETACH work; SET temp_directory = ''")),
  ).pipe(Effect.scoped);

/** A connection to an empty database, in an instance that nothing else uses until the scope closes. */
export const connect = (settings: Settings = {}): Effect.Effect<DuckDBConnection, AnalysisError, Scope.Scope> =>
  Effect.gen(function* () {
    const spill = yield* spillFolder();
    const key = JSON.stringify(settings);
    const take = Effect.suspend(() => {
      const found = spare.get(key);
      spare.delete(key);
      return found ? Effect.succeed(found) : start(settings);
    });
    const instance = yield* Effect.acquireRelease(take, (used, exit) =>
      Effect.gen(function* () {
        const isEmpty = Exit.isSuccess(exit) && (yield* Effect.isSuccess(empty(used)));
        if (isEmpty && !spare.has(key)) spare.set(key, used);
        else used.closeSync();
      }),
    );
    const db = yield* openOn(instance);
    yield* attempt("start DuckDB", () =>
      db.run(`SET temp_directory = ${sqlText(spill)}; ATTACH ':memory:' AS work; USE work`),
    );
    return db;
  });

export const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** DuckDB takes every path that it reads for a glob. This is the glob that matches `path` alone. Throws if none does. */
export const exactGlob = (path: string): string => {
  const absolute = resolve(path);
  if (sep === "/" && absolute.includes("\\")) {
    throw new Error("DuckDB cannot search a folder with a backslash in its name; use another folder");
  }
  return absolute.replace(/[*?[]/g, "[$&]");
};

export const packagedSql = (name: string): string =>
  readFileSync(packagePath("analysis", "sql", `${name}.sql`), "utf8");

/** The rows of a query whose result is small. Lists, structs and JSON columns arrive as plain values. */
export const rowsOf = async <A, I>(
  db: DuckDBConnection,
  row: Schema.Schema<A, I>,
  sql: string,
  values: Readonly<Record<string, DuckDBValue>> = {},
): Promise<ReadonlyArray<A>> => {
  const result = await db.runAndReadAll(`SELECT to_json(found) FROM (${sql.replace(/;\s*$/, "")}\n) AS found`, values);
  return Schema.decodeUnknownSync(Schema.Array(Schema.parseJson(row)))(result.getRows().flat());
};
