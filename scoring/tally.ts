/**
 * From case records to results. This is the one loop that scores cases: stages run it while they write their records,
 * and it runs again over stored records when shards are joined and when release evidence is validated. It keeps
 * running totals, and of each case only its latency.
 */
import { Effect, Stream } from "effect";
import type { Failure, Measurement, SuiteResult } from "../schemas/evaluation/artifact.js";
import type { TableRow } from "../schemas/evaluation/records.js";
import { MetricTotals } from "./metrics.js";

type CaseRow = TableRow<"cases">;

/** The records of one suite, on one backend, at one scale. */
interface SuiteTally {
  readonly result: SuiteResult;
  /** Each metric, with the number of cases that it is taken over. */
  readonly measurements: ReadonlyArray<Measurement>;
}

/** So many ways to fail are told apart, and so many of them are reported. */
const KINDS = { counted: 1000, reported: 10 };
const EXAMPLES = 3;

/** What went wrong in the cases, apart from their scores. */
class Trouble {
  readonly #failures = new Map<string, Failure>();
  readonly #unknownIds = new Set<string>();
  #unknownCases = 0;
  #retries = 0;
  #kept = 0;

  add(record: CaseRow): void {
    const { caseId, errorMessage: message = null, retries = 0 } = record;
    this.#retries += retries;
    this.#kept += record.keptFrom === undefined ? 0 : 1;
    const [unknown] = "observed" in record ? record.observed.flatMap((hit) => hit.unknownId ?? []) : [];
    if (unknown !== undefined) this.#unknownCases += 1;
    if (unknown !== undefined && this.#unknownIds.size < EXAMPLES) this.#unknownIds.add(unknown);
    if (record.error === null) return;
    // A run that keeps text has the message after the kind. Long numbers in it are mostly times and request ids.
    const [error = ""] = record.error.split(": ", 1);
    const key =
      this.#failures.size < KINDS.counted ? `${error} ${message?.replace(/(?=\w{4})\w*\d[\w-]*/g, "0")}` : error;
    const earlier = this.#failures.get(key) ?? { error, message, caseId, cases: 0 };
    this.#failures.set(key, { ...earlier, cases: earlier.cases + 1 });
  }

  summary(): Pick<SuiteResult, "failures" | "unknownIds" | "retries" | "kept"> {
    const failures = [...this.#failures.values()].sort((a, b) => b.cases - a.cases).slice(0, KINDS.reported);
    return {
      ...(failures.length > 0 && { failures }),
      ...(this.#unknownCases > 0 && { unknownIds: { cases: this.#unknownCases, examples: [...this.#unknownIds] } }),
      ...(this.#retries > 0 && { retries: this.#retries }),
      ...(this.#kept > 0 && { kept: this.#kept }),
    };
  }
}

interface Running extends Pick<SuiteResult, "suite" | "backend" | "scale"> {
  readonly totals: MetricTotals;
  readonly trouble: Trouble;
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
      const tally = tallies.get(key) ?? {
        suite,
        backend,
        scale,
        totals: new MetricTotals(),
        trouble: new Trouble(),
        cases: 0,
        errors: 0,
      };
      tallies.set(key, tally);
      tally.cases += 1;
      tally.errors += record.error === null ? 0 : 1;
      tally.totals.addRecord(record);
      tally.trouble.add(record);
      return record;
    };
    yield* consume(Stream.map(records, score));
    return Array.from(tallies.values(), ({ totals, trouble, ...counted }) => ({
      result: { ...counted, metrics: totals.values(), ...trouble.summary() },
      measurements: totals.rows().map((row) => ({ ...counted, ...row })),
    }));
  });
