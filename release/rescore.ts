/** Scores every stored case record again, and holds the artifacts and the report to what that gives. */

import { join } from "node:path";
import { Effect, Either, Schema, Stream } from "effect";
import { storedCases } from "../analysis/tables.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import { RecordedResult, type SuiteResult } from "../schemas/evaluation/artifact.js";
import type { Rule } from "../schemas/evaluation/records.js";
import { ROUNDING } from "../scoring/gates.js";
import { caseMetrics, type Metrics, MetricTotals } from "../scoring/metrics.js";
import { checkMetrics } from "../scoring/rules.js";
import { decodeOrFlag, type Flag, REPORT, type StoredRun } from "./stored-run.js";

type Subject = Pick<SuiteResult, "suite" | "backend" | "scale">;

/** One suite on one backend at one scale, as its records have it. */
export interface Rescored extends SuiteResult {
  readonly file: string;
  /** In the order of the records. */
  readonly ids: ReadonlyArray<string>;
  readonly measurements: ReadonlyArray<Measurement>;
}

interface Tally extends Subject {
  readonly ids: Array<string>;
  readonly scores: Array<Metrics>;
  readonly rules: Map<string, Rule>;
  errors: number;
}

export const nameOf = ({ suite, backend, scale }: Subject): string =>
  `${suite} on ${backend}${scale ? ` at ${scale}` : ""}`;

export const agree = (one: number | null | undefined, other: number | null | undefined): boolean =>
  typeof one === "number" && typeof other === "number"
    ? Math.abs(one - other) <= ROUNDING * Math.max(1, Math.abs(one))
    : one === other;

const totalled = (file: string, { ids, scores, rules, ...rest }: Tally): Rescored => {
  const totals = scores.reduce((sum, metrics) => sum.add(metrics), new MetricTotals([...rules.values()]));
  const measurements = totals.rows().map((row) => ({ ...rest, ...row }));
  return { ...rest, file, ids, cases: ids.length, metrics: totals.values(), measurements };
};

const scoreFile = (folder: string, file: string): Effect.Effect<ReadonlyArray<Rescored>, Error> =>
  Stream.runFold(storedCases(join(folder, file)), new Map<string, Tally>(), (tallies, record) => {
    const subject = { suite: record.suite, backend: record.backend, scale: record.scale ?? null };
    const tally: Tally = tallies.get(nameOf(subject)) ?? {
      ...subject,
      ids: [],
      scores: [],
      rules: new Map(),
      errors: 0,
    };
    tally.ids.push(record.caseId);
    tally.scores.push("rules" in record ? checkMetrics(record) : caseMetrics(record));
    tally.errors += record.error === null ? 0 : 1;
    for (const rule of "rules" in record ? record.rules : []) tally.rules.set(rule.metric, rule);
    return tallies.set(nameOf(subject), tally);
  }).pipe(
    Effect.map((tallies) => Array.from(tallies.values(), (tally) => totalled(file, tally))),
    Effect.catchAllDefect((defect) =>
      Effect.fail(
        new Error(`holds a record of the wrong shape: ${String(defect).split("\n").at(-1)?.replace(/^\W+/, "")}`),
      ),
    ),
  );

/** `file` makes the claims. */
const holdTo = (claims: ReadonlyArray<SuiteResult>, found: ReadonlyArray<Rescored>, file: string, flag: Flag): void => {
  for (const claim of claims) {
    const name = nameOf(claim);
    const { cases = 0, errors = 0, metrics = {} } = found.find((one) => nameOf(one) === name) ?? {};
    if (cases !== claim.cases)
      flag("dropped-case", file, `claims ${claim.cases} cases of ${name}, and ${cases} have a record`);
    const [claimed, scored]: [Metrics, Metrics] = [
      { ...claim.metrics, errors: claim.errors },
      { ...metrics, errors },
    ];
    const wrong = Object.keys({ ...claimed, ...scored }).find((metric) => !agree(claimed[metric], scored[metric]));
    if (wrong !== undefined)
      flag(
        "score-mismatch",
        file,
        `${wrong} of ${name} is ${claimed[wrong] ?? "absent"}, and the records give ${scored[wrong] ?? "none"}`,
      );
  }
  for (const one of found.filter((one) => !claims.some((claim) => nameOf(claim) === nameOf(one))))
    flag("partial-artifact", file, `has no result for the records of ${nameOf(one)}`);
};

export const rescore = (run: StoredRun, flag: Flag): Effect.Effect<ReadonlyArray<Rescored>> =>
  Effect.gen(function* () {
    const all: Array<Rescored> = [];
    for (const file of run.files.filter((name) => /^cases\/[^/]+\.parquet$/.test(name))) {
      const found = yield* Effect.either(scoreFile(run.folder, file));
      if (Either.isLeft(found)) {
        flag("malformed-result", file, found.left.message);
        continue;
      }
      all.push(...found.right);
      const artifact = run.artifacts.find(({ key }) => file === `cases/${key}.parquet`);
      if (artifact === undefined) flag("partial-artifact", file, "has no readable artifact");
      const claims =
        artifact && decodeOrFlag(Schema.Array(RecordedResult), [artifact.result].flat(), artifact.file, flag);
      if (artifact && claims) holdTo(claims, found.right, artifact.file, flag);
    }
    for (const claim of run.report.results.filter(({ cases }) => cases > 0))
      if (!all.some((one) => nameOf(one) === nameOf(claim)))
        flag("partial-artifact", "cases", `has no records of ${nameOf(claim)}`);
    holdTo(run.report.results, all, REPORT, flag);
    return all;
  });
