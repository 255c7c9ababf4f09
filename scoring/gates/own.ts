/** Users' own gates: a bound on one metric of one data set and backend, fixed or relative to an earlier run. */
import { Either } from "effect";
import type { Measurement } from "../../schemas/evaluation/artifact.js";
import type { ConfiguredGate } from "../../schemas/evaluation/config.js";
import { type GateResult, OwnGate } from "../../schemas/evaluation/gate.js";
import type { GatePolicy } from "../../schemas/evaluation/plan.js";
import { decideGates } from "./decide.js";
import type { Gate } from "./gate.js";

export const OWN_FAMILY = "own.";

/** A gate for each bound that the entry sets. */
export const ownGatesOf = (entry: ConfiguredGate): ReadonlyArray<OwnGate> =>
  OwnGate.fields.kind.literals.flatMap((kind) => {
    const { dataset, backend, metric, required = true, [kind]: bound } = entry;
    const id = `${OWN_FAMILY}${dataset}.${backend}.${metric}.${kind}`;
    return bound === undefined ? [] : [{ id, dataset, backend, metric, kind, bound, required }];
  });

/** The value of an earlier run, or why there is none. */
export type Reference = Either.Either<{ readonly runId: string; readonly value: number }, string>;

export const decideOwnGate = (
  { id, dataset: suite, backend, metric, kind, bound, required }: OwnGate,
  measurements: ReadonlyArray<Measurement>,
  policy: GatePolicy,
  reference: Reference,
): ReadonlyArray<GateResult> => {
  // A case that failed costs nothing, which must not help to stay under a maximum.
  const sense = kind === "max" ? ({ comparison: "<=", flawless: true } as const) : ({ comparison: ">=" } as const);
  const gate: Gate = { id, holds: "", suite, metric, ...sense };
  const before = Either.getOrUndefined(reference)?.value ?? Number.NEGATIVE_INFINITY;
  const limit = kind === "maxDrop" ? before - bound : bound;
  const own = { ...policy, subjects: [backend], thresholds: { ...policy.thresholds, gates: { [id]: limit } } };
  const note = Either.match(reference, {
    onLeft: (why) => `there is nothing to compare with: ${why}`,
    onRight: ({ runId, value }) => `it was ${value.toFixed(4)} in run ${runId}`,
  });
  return decideGates([gate], measurements, own).map((row) => ({
    ...row,
    required,
    threshold: Number.isFinite(limit) ? limit : null,
    reason: row.reason ?? (kind === "maxDrop" ? note : null),
  }));
};
