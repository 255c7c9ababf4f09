/** Pairs the cases of two runs, and tests the differences of each metric. */
import type { DuckDBConnection } from "@duckdb/node-api";
import { Array as Arrays, Effect, Order, Schema, Struct } from "effect";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { atCutoff, METRIC_NAMES } from "../schemas/evaluation/metric-names.js";
import { CaseChange, type GateChange, MetricChange, RunComparison } from "../schemas/evaluation/report.js";
import { pairedTest, SIGNIFICANCE } from "../scoring/paired.js";
import { MOST_TAGS, TAG_METRICS } from "./by-tag.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "./duckdb.js";
import { sameKey } from "./history.js";
import { labelOf, narrowed, pairCases, type Side } from "./pairing.js";

export type { Side };

interface RunCompareOptions {
  readonly seed?: number;
  /** How many worse cases to list, and how many better ones. */
  readonly limit: number;
  readonly metric?: string | undefined;
  readonly suites?: ReadonlyArray<string>;
  /** Whether held-out cases are listed too, which exposes them. */
  readonly heldOut?: boolean;
}

interface Compared {
  readonly comparison: RunComparison;
  /** Those of its notes that say that nothing of a suite of both runs can be compared. */
  readonly conflicts: ReadonlyArray<string>;
}

export const DEFAULT_SEED = 1;

const Paired = Schema.Struct({
  ...MetricChange.omit("difference", "interval", "p", "verdict").fields,
  tag: Schema.NullOr(Schema.String),
  total: Schema.String,
  direction: Schema.Int,
  differences: Schema.Array(Schema.Struct({ value: Schema.Number, cases: Schema.Int })),
});

/** The test is of a mean difference, which says nothing of a maximum or a percentile. */
const tested = ({ total, direction, differences, tag: _, ...row }: typeof Paired.Type, seed: number): MetricChange => {
  const test = total === "mean" || total === "sum" ? pairedTest(differences, seed) : undefined;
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

const errorsOf = (side: Side, suites: ReadonlyArray<string>): RunComparison["errors"] =>
  narrowed(side, undefined, suites)
    .results.filter(({ errors, unknownIds }) => errors > 0 || unknownIds !== undefined)
    .map((result) => ({ runId: side.run.runId, ...Struct.omit(result, "metrics") }));

/** Any stored run can be scored at any cutoff, so one that only the other run reported is compared too. */
const otherCutoffs = (sides: ReadonlyArray<Side>, metric: string | undefined): ReadonlyArray<string> => {
  const reported = sides.flatMap(({ run }) => run.results.flatMap(({ metrics }) => Object.keys(metrics)));
  const names = Arrays.dedupe([...reported, ...(metric === undefined ? [] : [metric])]);
  return names.filter((name) => atCutoff(name) !== undefined && !METRIC_NAMES.includes(name));
};

/** After `pairCases`, makes the table `pairs`, which sql/compare/pairs.sql describes. */
export const scorePairs = async (db: DuckDBConnection, sides: ReadonlyArray<Side>, metric?: string): Promise<void> => {
  await db.run(packagedSql("compare/differences"));
  await db.run(packagedSql("compare/pairs"), {
    metric: metric ?? null,
    extra: JSON.stringify(otherCutoffs(sides, metric)),
  });
};

export const compareRuns = (
  before: Side,
  after: Side,
  { seed = DEFAULT_SEED, limit, metric, suites = [], heldOut = false }: RunCompareOptions,
): Effect.Effect<Compared, AnalysisError> =>
  Effect.flatMap(connect(), (db) =>
    attempt(`compare ${labelOf(before)} with ${labelOf(after)}`, async () => {
      const { results, notes, conflicts } = await pairCases(db, before, after, suites);
      await scorePairs(db, [before, after], metric);
      const [cases = { paired: 0, worse: 0, better: 0 }] = await rowsOf(
        db,
        RunComparison.fields.cases,
        packagedSql("compare/counts"),
      );
      const changed = (sign: number): Promise<ReadonlyArray<CaseChange>> =>
        rowsOf(db, CaseChange, packagedSql("compare/cases"), {
          sign,
          held_out: heldOut,
          most: Math.min(limit, cases.paired),
        });
      const byTag = {
        tag_metrics: JSON.stringify(metric === undefined ? TAG_METRICS : [metric]),
        most_tags: MOST_TAGS,
      };
      type Row = typeof Paired.Type;
      const rows = Arrays.sortBy<ReadonlyArray<Row>>(
        Order.mapInput(Order.number, (row: Row) => results.findIndex((key) => sameKey(key, row))),
        Order.mapInput(Order.number, (row: Row) => METRIC_NAMES.indexOf(row.metric)),
        Order.mapInput(Order.string, (row: Row) => `${row.metric} ${row.tag}`),
      )(await rowsOf(db, Paired, packagedSql("compare/metrics"), byTag));

      const comparison: RunComparison = {
        before: labelOf(before),
        after: labelOf(after),
        seed,
        cases,
        metrics: rows.flatMap((row) => (row.tag === null ? [tested(row, seed)] : [])),
        worse: await changed(-1),
        better: await changed(1),
        gates: after.backend === undefined ? gateChanges(before.run.gates, after.run.gates) : [],
        notes,
        pairing: results,
        tags: rows.flatMap((row) => (row.tag === null ? [] : [{ ...tested(row, seed), tag: row.tag }])),
        errors: [...errorsOf(before, suites), ...errorsOf(after, suites)],
        provenance: { before: before.run.provenance, after: after.run.provenance },
      };
      return { comparison, conflicts };
    }),
  ).pipe(Effect.scoped);
