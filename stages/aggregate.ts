/** Has DuckDB compute every metric again from the stored case records. Only figures on which both agree go on. */
import { Effect, Schema, Stream } from "effect";
import { Evaluation, Measurements } from "../schemas/evaluation/artifact.js";
import type { Measurement } from "../schemas/evaluation/measurement.js";
import { ROUNDING } from "../scoring/gates/decide.js";
import { recomputeMetrics } from "./analysis/recompute.js";
import { writeTable } from "./analysis/write-table.js";
import { suiteInTables, tablePath } from "./layout.js";
import { defineStage } from "./stage.js";

export const confirm = (evaluation: Evaluation): Effect.Effect<ReadonlyArray<Measurement>, Error> =>
  Effect.gen(function* () {
    const { suite, backend, scale, errors, metrics, records } = evaluation;
    const rows = yield* recomputeMetrics([records]);
    const mustAgree = (
      what: string,
      scored: number | undefined,
      recomputed: number | undefined,
    ): Effect.Effect<void, Error> =>
      scored !== undefined && recomputed !== undefined && Math.abs(scored - recomputed) <= ROUNDING
        ? Effect.void
        : Effect.fail(
            new Error(
              `${what} of ${suite} on ${backend} was ${scored ?? "absent"}, but ${records} gives ${recomputed ?? "none"}`,
            ),
          );

    yield* mustAgree("the number of cases", evaluation.cases, Math.max(0, ...rows.map(({ cases }) => cases)));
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
  input: Schema.Array(Evaluation),
  result: Measurements,
  subject: () => ({}),
  run: (evaluations, { run, key, progress }) =>
    Effect.gen(function* () {
      const measurements: Array<Measurement> = [];
      for (const [done, evaluation] of evaluations.entries()) {
        progress(done, evaluations.length);
        measurements.push(...(yield* confirm(evaluation)));
      }
      const rows = measurements.map((row) => ({ ...row, suite: suiteInTables(row.suite, row.scale) }));
      yield* writeTable("metrics", Stream.fromIterable(rows), tablePath(run, "metrics", key));
      return measurements;
    }),
});
