/**
 * The second opinion on every metric and benchmark figure: DuckDB computes it from the stored records, with no code of
 * scoring/.
 */

import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Iterable, Schema, Stream } from "effect";
import type { CaseRecord } from "../schemas/evaluation/records.js";
import { MetricRow } from "../schemas/evaluation/records.js";
import type { Figure } from "../scoring/figures.js";
import { caseMetrics, METRIC_NAMES, type MetricOptions, type Metrics } from "../scoring/metrics.js";
import { type AnalysisError, attempt, connect, exactGlob, packagedSql, scratchFolder } from "./duckdb.js";
import { tableView, writeTable } from "./tables.js";

const decodeRows = Schema.decodeUnknownSync(Schema.Array(MetricRow));

/** One row per suite, backend, scale and metric, over all the files together. */
export const recomputeMetrics = (
  casesParquetPaths: ReadonlyArray<string>,
  { minRelevance = 1 }: MetricOptions = {},
): Effect.Effect<ReadonlyArray<MetricRow>, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt("recompute the metrics", async () => {
      await db.run(tableView("cases", casesParquetPaths.map(exactGlob)));
      await db.run(packagedSql("case-metrics"));
      const result = await db.runAndReadAll(packagedSql("suite-metrics"), { min_relevance: minRelevance });
      return decodeRows(result.getRowObjects());
    }),
  ).pipe(Effect.scoped);

const decodeCounts = Schema.decodeUnknownSync(Schema.Array(Schema.Tuple(Schema.String, Schema.Number)));

/** How many records of each suite a file holds. */
export const countCases = (casesParquetPath: string): Effect.Effect<ReadonlyMap<string, number>, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt("count the cases", async () => {
      await db.run(tableView("cases", [exactGlob(casesParquetPath)]));
      const result = await db.runAndReadAll("SELECT suite, count(*)::DOUBLE FROM cases GROUP BY suite");
      return new Map(decodeCounts(result.getRows()));
    }),
  ).pipe(Effect.scoped);

const decodeFigure = Schema.decodeUnknownSync(Schema.Tuple(Schema.Tuple(Schema.NullOr(Schema.Number))));

/** The value of each figure from a benchmark's stored samples, or undefined where they do not define it. */
export const recomputeFigures = (
  figures: ReadonlyArray<Figure>,
  timingsParquetPath: string,
): Effect.Effect<ReadonlyArray<number | undefined>, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt("recompute the figures", async () => {
      await db.run(tableView("timings", [exactGlob(timingsParquetPath)]));
      const values: Array<number | undefined> = [];
      for (const { statistic, of, over, summed = false, pooled = false, factor = 1 } of figures) {
        const result = await db.runAndReadAll(packagedSql("figure"), {
          statistic,
          summed,
          pooled,
          operation: of[0],
          backend: of[1],
          over_operation: over?.[0] ?? null,
          over_backend: over?.[1] ?? null,
        });
        const [[value]] = decodeFigure(result.getRows());
        values.push(value === null ? undefined : value * factor);
      }
      return values;
    }),
  ).pipe(Effect.scoped);

export const ENGINES = ["typescript", "sql"] as const;

/** By case id, in the order of the records. */
type CaseScores = ReadonlyMap<string, Metrics>;

const inSql = (records: Iterable<CaseRecord>, options: MetricOptions): Effect.Effect<CaseScores, AnalysisError> =>
  Effect.gen(function* () {
    const path = join(yield* scratchFolder(join(tmpdir(), "recallgate-score-")), "cases.parquet");
    const scores = new Map<string, Metrics>();
    // The mean over a suite of one case is that case's value.
    const alone = Iterable.map(records, (record) => {
      scores.set(record.caseId, {});
      return {
        ...record,
        suite: record.caseId,
        extraMetrics: [...(record.extraMetrics ?? []), ...(options.extra ?? [])],
      };
    });
    yield* writeTable("cases", Stream.fromIterable(alone), path);
    const rows = [...(yield* recomputeMetrics([path], options))];
    const order = [...METRIC_NAMES, ...(options.extra ?? [])];
    rows.sort((a, b) => order.indexOf(a.metric) - order.indexOf(b.metric));
    for (const { suite, metric, value } of rows) scores.set(suite, { ...scores.get(suite), [metric]: value });
    return scores;
  }).pipe(Effect.scoped);

/** Scores case records one by one, with either of the two implementations of the metrics. */
export const scoreCases = (
  records: Iterable<CaseRecord>,
  engine: (typeof ENGINES)[number],
  options: MetricOptions,
): Effect.Effect<CaseScores, AnalysisError> =>
  engine === "sql"
    ? inSql(records, options)
    : Effect.sync(() => new Map(Iterable.map(records, (record) => [record.caseId, caseMetrics(record, options)])));
