/**
 * Planted faults show that each gate can fail. A fault wraps the real system, and a fault group is one set of cases
 * with the faults that are planted on it. The group runs its cases once as they are, as the control, and once for each
 * fault. A red gate is not enough: it must be red because of the fault, and for what the fault does.
 */

import { isDeepStrictEqual } from "node:util";
import { Cause, Effect, Either, type Scope, Struct } from "effect";
import { workPath } from "../../analysis/layout.js";
import { Locator, type Receipt } from "../../schemas/archive/results.js";
import type { DocumentInput } from "../../schemas/document.js";
import type { Measurement } from "../../schemas/evaluation/artifact.js";
import type { GateResult } from "../../schemas/evaluation/gate.js";
import type { GatePolicy } from "../../schemas/evaluation/plan.js";
import type { FaultResult } from "../../schemas/evaluation/report.js";
import { messageOf } from "../../schemas/message.js";
import { decideGates, type Gate, measurementsOf } from "../../scoring/gates.js";
import { type FileError, makeFolder, remove } from "../../text/files.js";
import { type Check, type Checks, confirm, type MakeChecks, runChecks } from "./cases.js";
import { type StageContext, type StageFailure, SuiteError } from "./stage.js";

interface FaultDescription<GateId extends string = string> {
  /** The gate that it must turn red. */
  readonly gate: GateId;
  /** What the faulty backend does. */
  readonly does: string;
  /** Where the gate's metric joins several facts: the one that must differ from what a case expected. */
  readonly fact?: string;
  /** It must fail the checks of a benchmark's answers. Any other fault must leave those intact. */
  readonly spoilsAnswers?: true;
  /** The floor of its stand-in, where the packaged one is out of reach on any other data. */
  readonly floor?: number;
}

/** What a fault may size itself by, so that it crosses the threshold on any machine. */
export interface Calibration {
  readonly threshold: number;
  readonly control: ReadonlyArray<Measurement>;
}

/** Gives the operations that take the place of the real ones. */
export type Plant<Real> = (real: Real, calibration: Calibration) => Partial<Real>;

export interface Fault<Real, GateId extends string> extends FaultDescription<GateId> {
  readonly plant: Plant<Real>;
}

/** Acknowledges documents without storing them. */
export const falseReceipts = (documents: ReadonlyArray<DocumentInput>): Effect.Effect<ReadonlyArray<Receipt>> =>
  Effect.succeed(documents.map(() => ({ status: "stored", version: 1, locator: Locator.make("none") })));

/** True at every nth call. */
export const everyNth = (nth: number): (() => boolean) => {
  let calls = 0;
  return () => ++calls % nth === 0;
};

/** One trial, as one gate sees it. */
interface GateReading {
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
const isSound = (fault: FaultDescription, control: GateReading, planted: GateReading, measured: boolean): boolean =>
  control.errors === 0 &&
  (control.row.status === "pass" ||
    (measured && control.row.status === "fail" && (fault.spoilsAnswers ?? isWorse(planted.row, control.row))));

export const verdictOf = (
  fault: FaultDescription,
  control: GateReading,
  planted: GateReading,
  measured: boolean,
): Verdict => {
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

interface TrialResult {
  readonly measurements: ReadonlyArray<Measurement>;
  readonly differing?: ReadonlyArray<{ readonly suite: string; readonly fact: string }>;
}

/** Runs the real stage on these suites, with `wrap` round the backend. */
type Trial<Real> = (
  wrap: (real: Real) => Real,
  suites: ReadonlyArray<string>,
  context: StageContext,
) => Effect.Effect<TrialResult, StageFailure, Scope.Scope>;

interface About {
  readonly name: string;
  /** It takes long, so it starts first and the others run beside it. */
  readonly slow?: true;
  /** Its gates read a clock, memory or the disk, so it runs alone and its control need not pass. */
  readonly measured?: true;
  /** The conditions of a gate's row that ask for more cases or a larger store than the group has. */
  readonly waives?: ReadonlyArray<"scale" | "minCases">;
  /** False on a machine that lacks what its gates need. */
  readonly canRun?: Effect.Effect<boolean>;
}

export interface FaultGroupDefinition<Real, GateId extends string> extends About {
  readonly faults: ReadonlyArray<Fault<Real, GateId>>;
  /** Sets up what its trials share. */
  readonly open: (context: StageContext) => Effect.Effect<Trial<Real>, StageFailure, Scope.Scope>;
}

export interface FaultGroup<GateId extends string = string> extends About {
  readonly faults: ReadonlyArray<FaultDescription<GateId>>;
  /** A result for each fault of these gates. `context.run` is the group's to write in. */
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
  { measurements, differing = [] }: TrialResult,
): Either.Either<GateReading, SuiteError> =>
  Either.map(
    Either.fromNullable(
      decideGates([gate], measurements, policy)[0],
      () => new SuiteError({ message: "the gate gave no row" }),
    ),
    (row) => ({
      row,
      errors: measurementsOf(gate, measurements).find(({ backend }) => backend === row.backend)?.errors ?? 0,
      differing: differing.filter(({ suite }) => suite === gate.suite).map(({ fact }) => fact),
    }),
  );

const broken = ({ gate, does }: FaultDescription, cause: Cause.Cause<StageFailure>): FaultResult => ({
  gate,
  fault: does,
  outcome: "broken",
  control: null,
  planted: null,
  reason: messageOf(Cause.squash(cause)),
});

const skipped = ({ does }: FaultDescription, { id, needs }: Gate): FaultResult => ({
  gate: id,
  fault: does,
  outcome: "skipped",
  reason: `the gate needs ${needs}`,
  control: null,
  planted: null,
});

const policyFor = ({ gate, floor }: FaultDescription, policy: GatePolicy): GatePolicy =>
  floor === undefined
    ? policy
    : { ...policy, thresholds: { ...policy.thresholds, gates: { ...policy.thresholds.gates, [gate]: floor } } };

/** A work folder of its own, which goes with the scope. */
const apart = (context: StageContext, name: string): Effect.Effect<StageContext, FileError, Scope.Scope> => {
  const out = workPath(context.run, name);
  const run = { id: context.run.id, out, keepText: true };
  return Effect.acquireRelease(
    Effect.as(Effect.zipRight(remove(out), makeFolder(workPath(run))), { ...context, run, progress: () => undefined }),
    () => Effect.ignore(remove(out)),
  );
};

export const faultGroup = <Real, GateId extends string>({
  open,
  ...group
}: FaultGroupDefinition<Real, GateId>): FaultGroup<GateId> => ({
  ...group,
  run: (gates, packaged, outer, onTried) => {
    const chosen = group.faults.flatMap((fault) =>
      gates
        .filter(({ id }) => id === fault.gate)
        .map((gate) => ({ fault, gate: Struct.omit(gate, ...(group.waives ?? [])) })),
    );
    const within = (part: string): Effect.Effect<StageContext, StageFailure, Scope.Scope> =>
      apart(outer, `${outer.key}-${group.name}-${part}`);
    return Effect.gen(function* () {
      if (chosen.length === 0) return [];
      if (group.canRun && !(yield* group.canRun)) return chosen.map(({ fault, gate }) => skipped(fault, gate));
      const trial = yield* Effect.flatMap(within("shared"), open);
      const attempt = (
        wrap: (real: Real) => Real,
        suites: ReadonlyArray<string>,
      ): Effect.Effect<TrialResult, StageFailure> =>
        Effect.scoped(Effect.flatMap(within("trial"), (context) => trial(wrap, suites, context)));
      const plain = yield* attempt((real) => real, [...new Set(chosen.map(({ gate }) => gate.suite))]);

      return yield* Effect.forEach(chosen, ({ fault, gate }) =>
        Effect.gen(function* () {
          const policy = policyFor(fault, packaged);
          const calibration = { threshold: policy.thresholds.gates[gate.id] ?? 0, control: plain.measurements };
          const faulty = yield* attempt((real) => ({ ...real, ...fault.plant(real, calibration) }), [gate.suite]);
          const [control, planted] = [yield* read(gate, policy, plain), yield* read(gate, policy, faulty)];
          const verdict = verdictOf(fault, control, planted, group.measured ?? false);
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

/** A trial on checks. Its measurements are those that DuckDB confirms from the case records. */
export const checkTrial =
  <Real>(checksWith: (wrap: (real: Real) => Real) => Checks): Trial<Real> =>
  (wrap, suites, context) =>
    Effect.gen(function* () {
      const checks = checksWith(wrap);
      const differing: Array<{ suite: string; fact: string }> = [];
      const watched = ({ suite, expected, observe, ...check }: Check): Check => ({
        ...check,
        suite,
        expected,
        observe: Effect.tap(observe, (observed) => {
          for (const [fact, value] of Object.entries(expected))
            if (!isDeepStrictEqual(value, observed[fact])) differing.push({ suite, fact });
        }),
      });
      const cases: MakeChecks = (...given) => Effect.map(checks.cases(...given), (all) => all.map(watched));
      const results = yield* runChecks({ ...checks, cases }, suites, context);
      const measurements = yield* Effect.forEach(results, (result) => confirm(result));
      return { measurements: measurements.flat(), differing };
    });
