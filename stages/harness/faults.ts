/**
 * Planted faults show that each gate can fail. A fault wraps the real system, and a fault group is one set of cases
 * with the faults that are planted on it. The group runs its cases once as they are, as the control, and once for each
 * fault. A red gate is not enough: it must be red because of the fault, and for what the fault does.
 */

import { isDeepStrictEqual } from "node:util";
import { Cause, Effect, Either, type Scope, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Measurement } from "../../schemas/evaluation/artifact.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { GatePolicy } from "../../schemas/evaluation/plan.js";
import type { FaultResult } from "../../schemas/evaluation/report.js";
import { messageOf } from "../../schemas/message.js";
import { decideGates, type Gate } from "../../scoring/gates.js";
import { makeFolder, remove } from "../../text/files.js";
import { type Check, type Checks, checkStage } from "./cases.js";
import { confirm } from "./report.js";
import type { StageContext } from "./stage.js";

export interface FaultRow {
  readonly gate: string;
  /** What the faulty backend does. */
  readonly does: string;
  /** Where the gate's metric joins several facts: the one that must differ from what a case expected. */
  readonly fact?: string;
  /** It must fail the checks of a benchmark's answers. Any other fault must leave those intact. */
  readonly spoilsAnswers?: true;
}

/** What a fault may size itself by, so that it crosses the threshold on any machine. */
export interface Aim {
  readonly threshold: number;
  readonly control: ReadonlyArray<Measurement>;
}

/** Gives the operations that take the place of the real ones. */
export type Plant<Real> = (real: Real, aim: Aim) => Partial<Real>;

export interface Fault<Real> extends FaultRow {
  readonly plant: Plant<Real>;
}

/** True at every nth call. */
export const everyNth = (nth: number): (() => boolean) => {
  let calls = 0;
  return () => ++calls % nth === 0;
};

/** One trial, as one gate sees it. */
export interface Reading {
  readonly row: GateResult;
  /** Cases that crashed or timed out, or samples with a wrong answer. */
  readonly errors: number;
  /** The facts that some case of the gate's suite did not observe as expected. */
  readonly differing: ReadonlyArray<string>;
}

type Verdict = Pick<FaultResult, "outcome" | "reason">;

const described = ({ status, value, comparison, threshold, reason }: GateResult): string =>
  `${status}: ${reason ?? `${value} against ${comparison} ${threshold}`}`;

const isWorse = ({ value, comparison }: GateResult, { value: other }: GateResult): boolean =>
  value !== null && other !== null && (comparison === ">=" ? value < other : value > other);

/** A busy machine can fail a measured control, so it is enough there that the fault does worse still. */
const isSound = (fault: FaultRow, control: Reading, planted: Reading, measured: boolean): boolean =>
  control.errors === 0 &&
  (control.row.status === "pass" ||
    (measured && control.row.status === "fail" && (fault.spoilsAnswers ?? isWorse(planted.row, control.row))));

export const verdictOf = (fault: FaultRow, control: Reading, planted: Reading, measured: boolean): Verdict => {
  const wrong = (reason: string): Verdict => ({ outcome: "wrong-reason", reason });
  if (planted.row.status !== "fail") {
    return { outcome: "missed", reason: `with the fault, the gate gave ${described(planted.row)}` };
  }
  if (!isSound(fault, control, planted, measured)) {
    const failed = control.errors > 0 ? `, and ${control.errors} of its cases failed` : "";
    return { outcome: "bad-control", reason: `without the fault, the gate gave ${described(control.row)}${failed}` };
  }
  if (fault.spoilsAnswers && planted.errors === 0) return wrong("no answer was found wrong");
  if (!fault.spoilsAnswers && planted.errors > 0) return wrong(`${planted.errors} of its cases failed outright`);
  if (fault.fact !== undefined && !planted.differing.includes(fault.fact)) {
    return wrong(`the fact "${fault.fact}" was as expected in every case`);
  }
  return { outcome: "caught", reason: null };
};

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

export const checkTrial =
  <Real>(checksWith: (wrap: (real: Real) => Real) => Checks): Trial<Real> =>
  (wrap, suites, context) =>
    Effect.gen(function* () {
      const checks = checksWith(wrap);
      const differing: Array<{ suite: string; fact: string }> = [];
      const watched = ({ suite, expected, observe, ...check }: Check): Check => ({
        ...{ ...check, suite, expected },
        observe: Effect.tap(observe, (observed) => {
          for (const [fact, value] of Object.entries(expected))
            if (!isDeepStrictEqual(value, observed[fact])) differing.push({ suite, fact });
        }),
      });
      const cases: Checks["cases"] = (...given) => Effect.map(checks.cases(...given), (all) => all.map(watched));
      const evaluations = yield* checkStage({ ...checks, cases }).run(suites, context);
      const measurements = yield* Effect.forEach(evaluations, (evaluation) => confirm(evaluation));
      return { measurements: measurements.flat(), differing };
    });
