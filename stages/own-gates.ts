/** Decides the configuration's own gates, with the earlier runs that `maxDrop` looks back to. */
import { Either } from "effect";
import { comparableResult, lastPassingRun, type Measured } from "../analysis/history.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import type { GateResult, OwnGate } from "../schemas/evaluation/gate.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import type { PastRun } from "../schemas/evaluation/report.js";
import { decideOwnGate, type Reference } from "../scoring/gates/own.js";

const referenceOf = (gate: OwnGate, earlier: ReadonlyArray<PastRun>, measured: Measured): Reference => {
  const key = { suite: gate.dataset, backend: gate.backend, scale: null };
  // A run that left this gate out may have passed in spite of a drop, and must not make that drop the new normal.
  const held = earlier.filter(({ status, gates }) => status === "pass" && gates.some(({ id }) => id === gate.id));
  const past = lastPassingRun(held.length > 0 ? held : earlier, [key]);
  if (past === undefined) return Either.left("no earlier run has passed");
  return Either.flatMap(comparableResult(past, measured, key), ({ metrics: { [gate.metric]: value } }) =>
    value === undefined
      ? Either.left(`run ${past.runId} has no ${gate.metric}`)
      : Either.right({ runId: past.runId, value }),
  );
};

/** `earlier` is newest first. */
export const decideOwnGates = (
  { ownGates, policy }: Pick<Plan, "ownGates" | "policy">,
  measurements: ReadonlyArray<Measurement>,
  earlier: ReadonlyArray<PastRun>,
  measured: Measured,
): ReadonlyArray<GateResult> =>
  ownGates.flatMap((gate) => decideOwnGate(gate, measurements, policy, referenceOf(gate, earlier, measured)));
