/** Scores case records one by one, with either of the two implementations of the metrics. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect, Iterable, Stream } from "effect";
import type { CaseRecord } from "../schemas/evaluation/case-record.js";
import { caseMetrics, METRIC_NAMES, type MetricOptions, type Metrics } from "../scoring/metrics.js";
import { type AnalysisError, scratchFolder } from "./duckdb.js";
import { recomputeMetrics } from "./recompute.js";
import { writeTable } from "./write-table.js";

export const ENGINES = ["typescript", "sql"] as const;

/** By case id, in the order of the records. */
export type CaseScores = ReadonlyMap<string, Metrics>;

const inSql = (records: Iterable<CaseRecord>, options: MetricOptions): Effect.Effect<CaseScores, AnalysisError> =>
  Effect.gen(function* () {
    const path = join(yield* scratchFolder(join(tmpdir(), "recallgate-score-")), "cases.parquet");
    const scores = new Map<string, Metrics>();
    // The mean over a suite of one case is that case's value.
    const alone = Iterable.map(records, (record) => {
      scores.set(record.caseId, {});
      return { ...record, suite: record.caseId };
    });
    yield* writeTable("cases", Stream.fromIterable(alone), path);
    const rows = [...(yield* recomputeMetrics([path], options))];
    rows.sort((a, b) => METRIC_NAMES.indexOf(a.metric) - METRIC_NAMES.indexOf(b.metric));
    for (const { suite, metric, value } of rows) scores.set(suite, { ...scores.get(suite), [metric]: value });
    return scores;
  }).pipe(Effect.scoped);

export const scoreCases = (
  records: Iterable<CaseRecord>,
  engine: (typeof ENGINES)[number],
  options: MetricOptions,
): Effect.Effect<CaseScores, AnalysisError> =>
  engine === "sql"
    ? inSql(records, options)
    : Effect.sync(() => new Map(Iterable.map(records, (record) => [record.caseId, caseMetrics(record, options)])));
