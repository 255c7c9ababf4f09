/** A rig is one set of cases with the faults that are planted on it. It runs the cases once as they are, and once for each fault. */
import { Cause, Effect, Either, type Scope, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Measurement } from "../../schemas/evaluation/artifact.js";
import type { GatePolicy } from "../../schemas/evaluation/plan.js";
import type { FaultResult } from "../../schemas/evaluation/report.js";
import { messageOf } from "../../schemas/message.js";
import { decideGates } from "../../scoring/gates/decide.js";
import type { Gate } from "../../scoring/gates/gate.js";
import { makeFolder, remove } from "../../text/files.js";
import type { StageContext } from "../stage.js";
import type { Fault, FaultRow } from "./fault.js";
import { type Reading, verdictOf } from "./verdict.js";

export interface Findings {
  readonly measurements: ReadonlyArray<Measurement>;
  readonly differing?: ReadonlyArray<{ readonly suite: string; readonly fact: string }>;
}

/** Runs the real stage on these suites, with `wrap` round the backend. */
export type Trial<Real> = (
  wrap: (real: Real) => Real,
  suites: ReadonlyArray<string>,
  context: StageContext,
) => Effect.Effect<Findings, Error, Scope.Scope>;

interface About {
  readonly name: string;
  /** Its gates read a clock, memory or the disk, so it runs alone and its control need not pass. */
  readonly measured?: true;
  /** The conditions of a gate's row that ask for more cases or a larger store than the rig has. */
  readonly waives?: ReadonlyArray<"scale" | "minCases">;
}

export interface RigDefinition<Real> extends About {
  readonly faults: ReadonlyArray<Fault<Real>>;
  /** Sets up what its trials share. */
  readonly open: (context: StageContext) => Effect.Effect<Trial<Real>, Error, Scope.Scope>;
}

export interface Rig extends About {
  readonly faults: ReadonlyArray<FaultRow>;
  /** A result for each fault of these gates. `context.run` is the rig's to write in. */
  readonly run: (
    gates: ReadonlyArray<Gate>,
    policy: GatePolicy,
    context: StageContext,
    onTried: () => void,
  ) => Effect.Effect<ReadonlyArray<FaultResult>>;
}

const read = (
  gate: Gate,
  policy: GatePolicy,
  { measurements, differing = [] }: Findings,
): Either.Either<Reading, Error> =>
  Either.map(
    Either.fromNullable(decideGates([gate], measurements, policy)[0], () => new Error("the gate gave no row")),
    (row) => ({
      row,
      errors:
        measurements.find(
          ({ suite, metric, backend }) => suite === gate.suite && metric === gate.metric && backend === row.backend,
        )?.errors ?? 0,
      differing: differing.filter(({ suite }) => suite === gate.suite).map(({ fact }) => fact),
    }),
  );

const broken = ({ gate, does }: FaultRow, cause: Cause.Cause<Error>): FaultResult => ({
  ...{ gate, fault: does, outcome: "broken", control: null, planted: null },
  reason: messageOf(Cause.squash(cause)),
});

/** A work folder of its own, which goes with the scope. */
const apart = (context: StageContext, name: string): Effect.Effect<StageContext, Error, Scope.Scope> => {
  const out = workPath(context.run, name);
  const run = { id: context.run.id, out, keepText: true };
  return Effect.acquireRelease(
    Effect.as(Effect.zipRight(remove(out), makeFolder(workPath(run))), { ...context, run, progress: () => undefined }),
    () => Effect.ignore(remove(out)),
  );
};

export const defineRig = <Real>({ open, ...rig }: RigDefinition<Real>): Rig => ({
  ...rig,
  run: (gates, policy, outer, onTried) => {
    const chosen = rig.faults.flatMap((fault) =>
      gates
        .filter(({ id }) => id === fault.gate)
        .map((gate) => ({ fault, gate: Struct.omit(gate, ...(rig.waives ?? [])) })),
    );
    const within = (part: string): Effect.Effect<StageContext, Error, Scope.Scope> =>
      apart(outer, `${outer.key}-${rig.name}-${part}`);
    return Effect.gen(function* () {
      if (chosen.length === 0) return [];
      const trial = yield* Effect.flatMap(within("shared"), open);
      const attempt = (wrap: (real: Real) => Real, suites: ReadonlyArray<string>): Effect.Effect<Findings, Error> =>
        Effect.scoped(Effect.flatMap(within("trial"), (context) => trial(wrap, suites, context)));
      const plain = yield* attempt((real) => real, [...new Set(chosen.map(({ gate }) => gate.suite))]);

      return yield* Effect.forEach(chosen, ({ fault, gate }) =>
        Effect.gen(function* () {
          const aim = { threshold: policy.thresholds.gates[gate.id] ?? 0, control: plain.measurements };
          const faulty = yield* attempt((real) => ({ ...real, ...fault.plant(real, aim) }), [gate.suite]);
          const [control, planted] = [yield* read(gate, policy, plain), yield* read(gate, policy, faulty)];
          const verdict = verdictOf(fault, control, planted, rig.measured ?? false);
          return { gate: gate.id, fault: fault.does, ...verdict, control: control.row, planted: planted.row };
        }).pipe(
          Effect.catchAllCause((cause) => Effect.succeed(broken(fault, cause))),
          Effect.tap(onTried),
        ),
      );
    }).pipe(
      Effect.scoped,
      Effect.catchAllCause((cause) => Effect.succeed(chosen.map(({ fault }) => broken(fault, cause)))),
    );
  },
});
