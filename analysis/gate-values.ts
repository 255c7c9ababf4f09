/**
 * What gates read of a run's case records, case by case. A run keeps the values of its reference runs beside its own
 * records, so its gates can be explained and decided again after those runs are gone.
 */
import { existsSync } from "node:fs";
import { open, rename } from "node:fs/promises";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { Schema } from "effect";
import type { Scale } from "../schemas/evaluation/artifact.js";
import type { GateValue, PairedValue } from "../scoring/own-gates.js";
import { exactGlob, packagedSql, rowsOf, sqlText } from "./duckdb.js";
import { type Pairing, pairCases, type Side } from "./pairing.js";
import { runView } from "./tables.js";

/** What one row of a gate reads. `gate` is unique among the readings of a connection. */
export interface Reading {
  readonly gate: string;
  readonly suite: string;
  readonly backend: string;
  readonly scale: Scale | null;
  readonly metric: string;
  readonly tag?: string | undefined;
}

/** A run, by the output folder that it lies in. */
export interface RunPlace {
  readonly out: string;
  readonly id: string;
}

/** Scores the run's cases for these readings, into the table `now_values`. */
export const loadGateValues = async (
  db: DuckDBConnection,
  run: RunPlace,
  readings: ReadonlyArray<Reading>,
): Promise<void> => {
  await db.run(await runView(run, "cases"));
  await db.run("SET VARIABLE gated_metrics = $1::JSON::VARCHAR[]", [
    JSON.stringify(readings.map(({ metric }) => metric)),
  ]);
  for (const name of ["case-metrics", "compare/differences", "gates/values"]) await db.run(packagedSql(name));
  for (const { gate, suite, backend, scale, metric, tag = null } of readings)
    await db.run("INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?)", [gate, suite, backend, scale, metric, tag]);
  await db.run("CREATE TABLE now_values AS FROM gate_values('cases')");
};

const Total = Schema.Struct({
  gate: Schema.String,
  selected: Schema.Int,
  erred: Schema.Int,
  cases: Schema.Int,
  value: Schema.NullOr(Schema.Number),
  otherTags: Schema.Array(Schema.String),
});

/** One for each reading. */
export const gateTotals = (db: DuckDBConnection): Promise<ReadonlyArray<GateValue & Pick<Reading, "gate">>> =>
  rowsOf(db, Total, packagedSql("gates/totals"));

/** Pairs a reference run's cases with this run's, and keeps their values for these readings. */
export const addReference = async (
  db: DuckDBConnection,
  reference: Side,
  now: Side,
  readings: ReadonlyArray<Reading>,
): Promise<Pairing> => {
  const suites = readings.map(({ suite }) => suite);
  const pairing = await pairCases(db, reference, now, suites);
  const gates = JSON.stringify(readings.map(({ gate }) => gate));
  await db.run(packagedSql("gates/add-reference"), { run: reference.run.runId, gates });
  return pairing;
};

const Paired = Schema.Struct({
  gate: Schema.String,
  runId: Schema.String,
  cases: Schema.Int,
  before: Schema.Number,
  after: Schema.Number,
  differences: Schema.Array(Schema.Struct({ value: Schema.Number, cases: Schema.Int })),
});

export type PairedTotal = Omit<PairedValue, "pinned" | "caveats"> & Pick<Reading, "gate">;

/** One for each reading and reference run that have an answered case in common. */
export const pairedTotals = (db: DuckDBConnection): Promise<ReadonlyArray<PairedTotal>> =>
  rowsOf(db, Paired, packagedSql("gates/paired"));

const referencePath = ({ out, id }: RunPlace): string => join(out, "runs", id, "reference-values.parquet");

export const saveReferenceValues = async (db: DuckDBConnection, run: RunPlace): Promise<void> => {
  const draft = `${referencePath(run)}.draft`;
  await db.run(`COPY reference_values TO ${sqlText(draft)} (FORMAT parquet, COMPRESSION zstd)`);
  const file = await open(draft, "r+");
  await file.sync().finally(() => file.close());
  await rename(draft, referencePath(run));
};

/** A run that had no reference has none to load. */
export const loadReferenceValues = async (db: DuckDBConnection, run: RunPlace): Promise<void> => {
  if (!existsSync(referencePath(run))) return;
  const insert = "INSERT INTO reference_values BY NAME FROM read_parquet($path, hive_partitioning = false)";
  await db.run(insert, { path: exactGlob(referencePath(run)) });
};
