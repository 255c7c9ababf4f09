/** The cases that made a gate fail. */
import { Effect, Schema } from "effect";
import { mayShowCases } from "../schemas/evaluation/case-set.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import { CaseBehind, type GateCause } from "../schemas/evaluation/report.js";
import type { Gate } from "../scoring/gates.js";
import { type AnalysisError, attempt, connect, packagedSql, rowsOf } from "./duckdb.js";
import { loadGateValues, loadReferenceValues, type Reading } from "./gate-values.js";

interface Listing {
  /** Of the built-in gates. */
  readonly definitions: ReadonlyArray<Gate>;
  readonly limit: number;
}

interface RunOf {
  readonly out: string;
  readonly run: { readonly runId: string };
}

/** A report of version 1 says what an own gate reads only in its id. */
const OWN_ID = /^own\.([^.]+)\.[^.]+\.(.+)\.(?:min|max)$/s;

const readsOf = ({ id, reads }: GateResult, definitions: ReadonlyArray<Gate>): GateResult["reads"] => {
  const [, suite, metric] = OWN_ID.exec(id) ?? [];
  return reads ?? definitions.find((gate) => gate.id === id) ?? (suite && metric ? { suite, metric } : undefined);
};

/** Undefined for a row that no listed case can explain. */
const readingOf = (row: GateResult, definitions: ReadonlyArray<Gate>): Reading | undefined => {
  const { id, backend, scale, threshold } = row;
  const reads = readsOf(row, definitions);
  if (reads === undefined || backend === null || threshold === null || !mayShowCases(reads)) return undefined;
  // A built-in gate has a row for each backend and scale.
  const gate = row.reads ? id : `${id} ${backend} ${scale}`;
  return { gate, suite: reads.suite, backend, scale, metric: reads.metric, tag: reads.tag };
};

const Found = Schema.Struct({ ...CaseBehind.fields, total: Schema.Int });

/** Leaves out the rows that have no such case, as those on benchmarks and on held-out cases. */
export const causesOf = (
  { out, run }: RunOf,
  rows: ReadonlyArray<GateResult>,
  { definitions, limit }: Listing,
): Effect.Effect<ReadonlyArray<GateCause>, AnalysisError> => {
  const explained = rows.flatMap((row) => {
    const reading = readingOf(row, definitions);
    return reading ? [{ row, reading }] : [];
  });
  if (explained.length === 0) return Effect.succeed([]);
  return Effect.flatMap(connect(), (db) =>
    attempt(`find the cases behind the gates of run ${run.runId}`, async () => {
      const place = { out, id: run.runId };
      const readings = explained.map(({ reading }) => reading);
      await loadGateValues(db, place, readings);
      await loadReferenceValues(db, place);
      const causes: Array<GateCause> = [];
      for (const { row, reading } of explained) {
        const found = await rowsOf(db, Found, packagedSql("gates/cases-behind"), {
          gate: reading.gate,
          run: row.reference?.runId ?? null,
          threshold: row.threshold,
          sign: row.comparison === ">=" ? 1 : -1,
          most: limit,
        });
        const { id, backend, scale } = row;
        const cases = found.map(({ total: _, ...one }) => one);
        if (found[0]) causes.push({ id, backend, scale, metric: reading.metric, total: found[0].total, cases });
      }
      return causes;
    }),
  ).pipe(Effect.scoped);
};

/** For one row: how many such cases there are, and the worst of them. */
export const casesBehind = (
  run: RunOf,
  row: GateResult,
  listing: Listing,
): Effect.Effect<Pick<GateCause, "total" | "cases">, AnalysisError> =>
  Effect.map(causesOf(run, [row], listing), ([cause]) => cause ?? { total: 0, cases: [] });
