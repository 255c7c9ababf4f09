/** Decides a stored run's gates again from its case records and raw timings. No score or status in it is believed. */
import { Effect } from "effect";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { Measurement } from "../../schemas/evaluation/measurement.js";
import { gatesWithIds } from "../../scoring/gates/catalogue.js";
import { decideGates } from "../../scoring/gates/decide.js";
import { checkFixtures } from "./fixtures.js";
import { remeasure } from "./remeasure.js";
import { agree, nameOf, rescore } from "./rescore.js";
import { type Flag, REPORT, type StoredRun } from "./stored-run.js";

export interface Audit {
  readonly measurements: ReadonlyArray<Measurement>;
  /** Those of the run's own plan. */
  readonly gates: ReadonlyArray<GateResult>;
}

const byName = (rows: ReadonlyArray<GateResult>): ReadonlyMap<string, GateResult> =>
  new Map(rows.map((row) => [nameOf({ suite: row.id, backend: row.backend ?? "no backend", scale: row.scale }), row]));

const said = (row: GateResult | undefined): string =>
  row ? `${row.status} (${row.value} ${row.comparison} ${row.threshold})` : "absent";

export const audit = (run: StoredRun, flag: Flag): Effect.Effect<Audit, Error> =>
  Effect.gen(function* () {
    const results = yield* rescore(run, flag);
    yield* checkFixtures(run, results, flag);
    const measurements = [...results.flatMap((result) => result.measurements), ...(yield* remeasure(run, flag))];
    const gates = decideGates(gatesWithIds(run.plan.gates), measurements, run.plan.policy);
    const [claimed, decided] = [byName(run.report.gates), byName(gates)];
    for (const name of new Set([...claimed.keys(), ...decided.keys()])) {
      const [claim, row] = [claimed.get(name), decided.get(name)];
      if (claim?.status !== row?.status || !agree(claim?.value, row?.value) || !agree(claim?.threshold, row?.threshold))
        flag("score-mismatch", REPORT, `${name} is ${said(claim)}, and the records give ${said(row)}`);
    }
    return { measurements, gates };
  });
