/** A scoped, in-memory DuckDB that never installs or downloads an extension, and the quoting of text for it. */

import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import type { DuckDBConnection, DuckDBValue } from "@duckdb/node-api";
import { Effect, Schema, type Scope } from "effect";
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

export const connect = (
  settings: Readonly<Record<string, string>> = {},
): Effect.Effect<DuckDBConnection, AnalysisError, Scope.Scope> =>
  Effect.gen(function* () {
    // Without a folder of its own, DuckDB spills into the working directory.
    const spill = yield* scratchFolder(join(tmpdir(), "recallgate-duckdb-"));
    const instance = yield* Effect.acquireRelease(
      attempt("start DuckDB", async () => {
        const { DuckDBInstance } = await import("@duckdb/node-api");
        return DuckDBInstance.create(":memory:", {
          autoinstall_known_extensions: "false",
          autoload_known_extensions: "false",
          temp_directory: spill,
          // The system caches local files already.
          enable_external_file_cache: "false",
          ...settings,
        });
      }),
      (opened) => Effect.sync(() => opened.closeSync()),
    );
    return yield* Effect.acquireRelease(
      attempt("start DuckDB", () => instance.connect()),
      (connection) =>
        Effect.sync(() => {
          connection.interrupt();
          connection.closeSync();
        }),
    );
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
