/**
 * From case records to results. This is the one loop that scores cases: stages run it while they write their records,
 * and it runs again over stored records when shards are joined and when release evidence is validated. It keeps only
 * running totals, so its memory does not grow with the cases.
 */
import { Effect, Stream } from "effect";
import type { Measurement, SuiteResult } from "../schemas/evaluation/artifact.js";
import type { TableRow } from "../schemas/evaluation/records.js";
import { caseMetrics, MetricTotals } from "./metrics.js";
import { checkMetrics } from "./rules.js";

type CaseRow = TableRow<"cases">;

/** The records of one suite, on one backend, at one scale. */
interface SuiteTally {
  readonly result: SuiteResult;
  /** Each metric, with the number of cases that it is taken over. */
  readonly measurements: ReadonlyArray<Measurement>;
}

interface Running extends Pick<SuiteResult, "suite" | "backend" | "scale"> {
  readonly totals: MetricTotals;
  cases: number;
  errors: number;
}

/** Scores the records as `consume` reads them. The tallies are in the order of their first records. */
export const tallyCases = <E, R, E2, R2>(
  records: Stream.Stream<CaseRow, E, R>,
  consume: (records: Stream.Stream<CaseRow, E, R>) => Effect.Effect<unknown, E2, R2>,
): Effect.Effect<ReadonlyArray<SuiteTally>, E2, R2> =>
  Effect.gen(function* () {
    const tallies = new Map<string, Running>();
    const score = (record: CaseRow): CaseRow => {
      const { suite, backend, scale = null } = record;
      const key = JSON.stringify([suite, backend, scale]);
      const tally = tallies.get(key) ?? { suite, backend, scale, totals: new MetricTotals(), cases: 0, errors: 0 };
      tallies.set(key, tally);
      tally.cases += 1;
      tally.errors += record.error === null ? 0 : 1;
      if ("rules" in record) tally.totals.add(checkMetrics(record), record.rules);
      else tally.totals.add(caseMetrics(record));
      return record;
    };
    yield* consume(Stream.map(records, score));
    return Array.from(tallies.values(), ({ totals, ...counted }) => ({
      result: { ...counted, metrics: totals.values() },
      measurements: totals.rows().map((row) => ({ ...counted, ...row })),
    }));
  });
