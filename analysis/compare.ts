/** Pairs the cases of two runs, and tests the differences of each metric. */
import { Array as Arrays, Effect, Either, Order, Schema } from "effect";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { Total } from "../schemas/evaluation/records.js";
import {
  CaseChange,
  type GateChange,
  MetricChange,
  type PastRun,
  RunComparison,
} from "../schemas/evaluation/report.js";
import { METRIC_NAMES } from "../scoring/metrics.js";
import { pairedTest, SIGNIFICANCE } from "../scoring/paired.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "./duckdb.js";
import { type Measured, nameOf, type ResultKey, resultOf, sameKey, suiteChange } from "./history.js";
import { hasTable, runView } from "./tables.js";

export interface Side {
  readonly out: string;
  readonly run: Measured & Pick<PastRun, "runId" | "gates">;
  /** Only this backend's cases, which are paired with those of the other side's. */
  readonly backend?: string | undefined;
}

interface RunCompareOptions {
  readonly seed?: number;
  /** How many worse cases to list, and how many better ones. */
  readonly limit: number;
  readonly metric?: string | undefined;
  readonly suites?: ReadonlyArray<string>;
}

interface Compared {
  readonly comparison: RunComparison;
  /** Those of its notes that say that a suite of both runs is not the same in them. */
  readonly conflicts: ReadonlyArray<string>;
}

export const DEFAULT_SEED = 1;

const Unpaired = MetricChange.pick("suite", "backend", "scale", "cases");

const Paired = Schema.Struct({
  ...MetricChange.omit("difference", "interval", "p", "verdict").fields,
  total: Total,
  direction: Schema.Int,
  differences: Schema.Array(Schema.Struct({ value: Schema.Number, cases: Schema.Int })),
});

const tested = ({ total, direction, differences, ...row }: typeof Paired.Type, seed: number): MetricChange => {
  const test = total === "max" ? undefined : pairedTest(differences, seed);
  const factor = total === "sum" ? row.cases : 1;
  const moved = differences.some(({ value }) => value !== 0);
  const difference = moved ? row.after - row.before : 0;
  const isReal = test !== undefined && test.p < SIGNIFICANCE && direction !== 0;
  const unproven = moved ? "changed" : "same";
  return {
    ...row,
    difference,
    interval: test?.interval ? [test.interval[0] * factor, test.interval[1] * factor] : null,
    p: test?.p ?? null,
    verdict: isReal ? (difference * direction < 0 ? "worse" : "better") : unproven,
  };
};

const gateChanges = (before: ReadonlyArray<GateResult>, after: ReadonlyArray<GateResult>): Array<GateChange> =>
  after.flatMap((now) => {
    const { id, backend, scale } = now;
    const was = before.find((gate) => gate.id === id && gate.backend === backend && gate.scale === scale);
    const decision = ({ status, value, threshold }: GateResult): GateChange["after"] => ({ status, value, threshold });
    return was && was.status !== now.status
      ? [{ id, backend, scale, before: decision(was), after: decision(now) }]
      : [];
  });

/** With a backend of its own, a side's results take the name `shown`, under which both sides meet. */
const narrowed = ({ run, backend }: Side, shown: string | undefined, suites: ReadonlyArray<string>): Side["run"] => ({
  ...run,
  results: run.results
    .filter((result) => result.cases > 0 && (backend ?? result.backend) === result.backend)
    .filter(({ suite }) => suites.length === 0 || suites.includes(suite))
    .map((result) => ({ ...result, backend: shown ?? result.backend })),
});

const labelOf = ({ run, backend }: Side): string => (backend === undefined ? run.runId : `${run.runId}:${backend}`);

export const compareRuns = (
  before: Side,
  after: Side,
  { seed = DEFAULT_SEED, limit, metric, suites = [] }: RunCompareOptions,
): Effect.Effect<Compared, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt(`compare ${labelOf(before)} with ${labelOf(after)}`, async () => {
      const [was, now] = [narrowed(before, after.backend, suites), narrowed(after, after.backend, suites)];
      const pruned: Array<string> = [];
      await db.run(packagedSql("case-metrics"));
      for (const [name, side] of Object.entries({ before, after })) {
        const place = { out: side.out, id: side.run.runId };
        if (side.run.results.length > 0 && !(await hasTable(place.out, place.id, "cases")))
          pruned.push(`run ${place.id} has no case records any more`);
        await db.run(await runView(place, "cases", `${name}_stored`));
        await db.run(`SET VARIABLE ${name}_backend = $1::VARCHAR`, [side.backend ?? null]);
        await db.run(`CREATE VIEW ${name}_cases AS
          SELECT * REPLACE (coalesce(getvariable('after_backend'), backend) AS backend)
          FROM ${name}_stored WHERE backend = coalesce(getvariable('${name}_backend'), backend)`);
      }

      const unpaired = await rowsOf(db, Unpaired, packagedSql("compare/unpaired"));
      const conflictOf = (key: ResultKey): string | undefined =>
        suiteChange(was, now, key) ??
        (unpaired.some((other) => sameKey(other, key)) ? `the suite ${key.suite} has other cases` : undefined);
      const shared = pruned.length > 0 ? [] : now.results.filter((key) => resultOf(was, key) !== undefined);
      const [conflicts, keys] = Arrays.partitionMap(shared, (key) => {
        const conflict = conflictOf(key);
        return conflict === undefined ? Either.right(key) : Either.left(conflict);
      });
      const alone = (side: Side, own: Measured, other: Measured): ReadonlyArray<string> => {
        const lone = own.results.filter((key) => resultOf(other, key) === undefined);
        const names = lone.map((key) => nameOf({ ...key, backend: side.backend ?? key.backend }));
        return names.length > 0 ? [`only ${labelOf(side)} has ${names.join(", ")}`] : [];
      };

      await db.run("CREATE TABLE wanted (suite VARCHAR, backend VARCHAR, scale VARCHAR)");
      for (const key of keys) await db.run("INSERT INTO wanted VALUES (?, ?, ?)", [key.suite, key.backend, key.scale]);
      await db.run(packagedSql("compare/pairs"), { metric: metric ?? null });
      const [cases = { paired: 0, worse: 0, better: 0 }] = await rowsOf(
        db,
        RunComparison.fields.cases,
        packagedSql("compare/counts"),
      );
      const changed = (sign: number): Promise<ReadonlyArray<CaseChange>> =>
        rowsOf(db, CaseChange, packagedSql("compare/cases"), { sign, most: Math.min(limit, cases.paired) });
      const metrics = Arrays.sortBy<ReadonlyArray<MetricChange>>(
        Order.mapInput(Order.number, (row: MetricChange) => keys.findIndex((key) => sameKey(key, row))),
        Order.mapInput(Order.number, (row: MetricChange) => METRIC_NAMES.indexOf(row.metric)),
        Order.mapInput(Order.string, (row: MetricChange) => row.metric),
      )((await rowsOf(db, Paired, packagedSql("compare/metrics"))).map((row) => tested(row, seed)));

      const comparison = {
        before: labelOf(before),
        after: labelOf(after),
        seed,
        cases,
        metrics,
        worse: await changed(-1),
        better: await changed(1),
        gates: after.backend === undefined ? gateChanges(was.gates, now.gates) : [],
        notes: Arrays.dedupe([...pruned, ...conflicts, ...alone(before, was, now), ...alone(after, now, was)]),
      };
      return { comparison, conflicts: Arrays.dedupe(conflicts) };
    }),
  ).pipe(Effect.scoped);
