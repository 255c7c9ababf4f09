/** Has DuckDB compute every metric again from the stored case records. Only figures on which both agree go on. */

import { Effect, Schema, Stream } from "effect";
import { tablePath } from "../analysis/layout.js";
import { countCases, recomputeMetrics } from "../analysis/recompute.js";
import { writeTable } from "../analysis/tables.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import { Measurements, RecordedResult } from "../schemas/evaluation/artifact.js";
import type { MetricRow } from "../schemas/evaluation/records.js";
import { ROUNDING } from "../scoring/gates/decide.js";
import { defineStage } from "./stage.js";

interface Recomputed {
  readonly rows: ReadonlyArray<MetricRow>;
  readonly counts: ReadonlyMap<string, number>;
}

const recompute = (records: string): Effect.Effect<Recomputed, Error> =>
  Effect.all({ rows: recomputeMetrics([records]), counts: countCases(records) });

export const confirm = (
  evaluation: RecordedResult,
  read: typeof recompute = recompute,
): Effect.Effect<ReadonlyArray<Measurement>, Error> =>
  Effect.gen(function* () {
    const { suite, backend, scale, errors, metrics, records } = evaluation;
    const stored = yield* read(records);
    const rows = stored.rows.filter((row) => row.suite === suite);
    const mustAgree = (
      what: string,
      scored: number | undefined,
      recomputed: number | undefined,
    ): Effect.Effect<void, Error> =>
      scored !== undefined &&
      recomputed !== undefined &&
      Math.abs(scored - recomputed) <= ROUNDING * Math.max(1, Math.abs(scored))
        ? Effect.void
        : Effect.fail(
            new Error(
              `${what} of ${suite} on ${backend} was ${scored ?? "absent"}, but ${records} gives ${recomputed ?? "none"}`,
            ),
          );

    yield* mustAgree("the number of cases", evaluation.cases, stored.counts.get(suite) ?? 0);
    for (const name of new Set([...Object.keys(metrics), ...rows.map(({ metric }) => metric)])) {
      yield* mustAgree(name, metrics[name], rows.find(({ metric }) => metric === name)?.value);
    }
    return rows.map(({ metric, value, cases }) => ({
      suite,
      backend,
      scale,
      metric,
      value: metrics[metric] ?? value,
      cases,
      errors,
    }));
  });

export const aggregate = defineStage({
  name: "aggregate",
  input: Schema.Array(RecordedResult),
  result: Measurements,
  subject: () => ({}),
  run: (evaluations, { run, key, progress }) =>
    Effect.gen(function* () {
      const measurements: Array<Measurement> = [];
      // The suites of one stage share a file.
      const read = yield* Effect.cachedFunction(recompute);
      for (const [done, evaluation] of evaluations.entries()) {
        progress(done, evaluations.length);
        measurements.push(...(yield* confirm(evaluation, read)));
      }
      yield* writeTable("metrics", Stream.fromIterable(measurements), tablePath(run, "metrics", key));
      return measurements;
    }),
});
