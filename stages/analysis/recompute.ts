/** The second opinion on every metric: DuckDB computes it from the stored case records, with no code of scoring/. */
import { Effect, Schema } from "effect";
import { MetricRow } from "../../schemas/evaluation/tables.js";
import type { MetricOptions } from "../../scoring/metrics.js";
import { type AnalysisError, attempt, connect, exactGlob, packagedSql } from "./duckdb.js";
import { tableView } from "./views.js";

const decodeRows = Schema.decodeUnknownSync(Schema.Array(MetricRow));

/** One row per suite, backend and metric, over all the files together. */
export const recomputeMetrics = (
  casesParquetPaths: ReadonlyArray<string>,
  { minRelevance = 1 }: MetricOptions = {},
): Effect.Effect<ReadonlyArray<MetricRow>, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt("recompute the metrics", async () => {
      await db.run(tableView("cases", casesParquetPaths.map(exactGlob)));
      await db.run(packagedSql("case-metrics"));
      const result = await db.runAndReadAll(packagedSql("mean-metrics"), { min_relevance: minRelevance });
      return decodeRows(result.getRowObjects());
    }),
  ).pipe(Effect.scoped);
