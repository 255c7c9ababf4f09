/** Decides a stored run's gates again from its case records and raw timings. No score or status in it is believed. */
import { Effect, Either } from "effect";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Measurement } from "../schemas/evaluation/measurement.js";
import { gatesWithIds } from "../scoring/gates/catalogue.js";
import { decideGates } from "../scoring/gates/decide.js";
import { decideOwnGate } from "../scoring/gates/own.js";
import { checkFixtures } from "./fixtures.js";
import { remeasure } from "./remeasure.js";
import { agree, nameOf, rescore } from "./rescore.js";
import { type Flag, REPORT, type StoredRun } from "./stored-run.js";

export interface Audit {
  readonly measurements: ReadonlyArray<Measurement>;
  /** Those of the run's own plan. */
  readonly gates: ReadonlyArray<GateResult>;
  /** Those among them that the configuration defines. */
  readonly own: ReadonlyArray<GateResult>;
}

const byName = (rows: ReadonlyArray<GateResult>): ReadonlyMap<string, GateResult> =>
  new Map(rows.map((row) => [nameOf({ suite: row.id, backend: row.backend ?? "no backend", scale: row.scale }), row]));

const said = (row: GateResult | undefined): string =>
  row ? `${row.status} (${row.value} ${row.comparison} ${row.threshold})` : "absent";

/** The earlier run that a `maxDrop` looks back to is no part of the evidence, so its value is the one thing believed. */
const ownGates = ({ plan, report }: StoredRun, measurements: ReadonlyArray<Measurement>): ReadonlyArray<GateResult> =>
  plan.ownGates.flatMap((gate) => {
    const threshold = report.gates.find(({ id }) => id === gate.id)?.threshold ?? null;
    const reference =
      threshold === null
        ? Either.left("the run had none")
        : Either.right({ runId: "before", value: threshold + gate.bound });
    return decideOwnGate(gate, measurements, plan.policy, reference);
  });

export const audit = (run: StoredRun, flag: Flag): Effect.Effect<Audit, Error> =>
  Effect.gen(function* () {
    const results = yield* rescore(run, flag);
    yield* checkFixtures(run, results, flag);
    const measurements = [...results.flatMap((result) => result.measurements), ...(yield* remeasure(run, flag))];
    const own = ownGates(run, measurements);
    const gates = [...decideGates(gatesWithIds(run.plan.gates), measurements, run.plan.policy), ...own];
    const [claimed, decided] = [byName(run.report.gates), byName(gates)];
    for (const name of new Set([...claimed.keys(), ...decided.keys()])) {
      const [claim, row] = [claimed.get(name), decided.get(name)];
      if (claim?.status !== row?.status || !agree(claim?.value, row?.value) || !agree(claim?.threshold, row?.threshold))
        flag("score-mismatch", REPORT, `${name} is ${said(claim)}, and the records give ${said(row)}`);
    }
    return { measurements, gates, own };
  });
