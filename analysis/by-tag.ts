/** A run's results for each tag of its cases. */
import { Effect } from "effect";
import { HEADLINE_METRICS, SERVICE_METRICS } from "../schemas/evaluation/metric-names.js";
import { TagResult } from "../schemas/evaluation/report.js";
import { PASS_RATE } from "../scoring/rules.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "./duckdb.js";
import type { RunPlace } from "./gate-values.js";
import { runView } from "./tables.js";

/** Of one suite. A column of unique values may have been taken for tags. */
export const MOST_TAGS = 50;

/** The metrics that are broken down unasked. */
export const TAG_METRICS: ReadonlyArray<string> = [
  ...HEADLINE_METRICS,
  "file-hit@1",
  "file-recall@5",
  PASS_RATE.metric,
];

export const resultsByTag = (
  run: RunPlace,
  gated: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<TagResult>, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt(`break run ${run.id} down by tag`, async () => {
      await db.run((await runView(run, "cases")) + packagedSql("case-metrics"));
      const metrics = JSON.stringify([...TAG_METRICS, ...SERVICE_METRICS, ...gated]);
      return rowsOf(db, TagResult, packagedSql("by-tag"), { metrics, most: MOST_TAGS });
    }),
  ).pipe(Effect.scoped);
