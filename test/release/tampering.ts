import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { connect, sqlText } from "../../analysis/duckdb.js";
import { tempFolder } from "../support/files.js";

/** A copy of an evidence folder, and ways to alter it. Paths are in its run's folder. */
export const copyOf = (original: string, runId: string) => {
  const folder = join(tempFolder(), "moved [1]");
  cpSync(original, folder, { recursive: true });
  const path = (file: string) => (file === "evidence.json" ? join(folder, file) : join(folder, "runs", runId, file));
  const read = (file: string) => JSON.parse(readFileSync(path(file), "utf8"));
  const edit = (file: string, change) => {
    const value = read(file);
    change(value);
    writeFileSync(path(file), JSON.stringify(value));
  };
  return {
    folder,
    path,
    read,
    edit,
    /** Replaces a Parquet file by a query over its rows, which are `stored` and numbered `n`. */
    rewrite: (file: string, query: string) =>
      Effect.flatMap(connect(), (db) =>
        Effect.promise(async () => {
          const plain = join(tempFolder(), "table");
          renameSync(path(file), plain);
          await db.run(
            `CREATE TABLE stored AS SELECT row_number() OVER () AS n, * FROM read_parquet(${sqlText(plain)})`,
          );
          await db.run(`COPY (SELECT * EXCLUDE (n) FROM (${query})) TO ${sqlText(path(file))} (FORMAT parquet)`);
        }),
      ).pipe(Effect.scoped, Effect.runPromise),
    /** Makes the manifest agree with the files as they now are. */
    mendChecksums: () =>
      edit("evidence.json", ({ files }) => {
        for (const file of Object.keys(files)) {
          const bytes = existsSync(path(file)) ? readFileSync(path(file)) : undefined;
          if (bytes) files[file] = { bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") };
          else delete files[file];
        }
      }),
  };
};
