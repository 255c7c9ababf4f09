/**
 * A gate is a row of data that names a metric of a suite; its threshold lives in fixtures/thresholds.json. This holds
 * measurements to the thresholds. What is missing or
 * doubtful is `not-measured`, never a pass.
 */

import type { Measurement, Scale } from "../schemas/evaluation/artifact.js";
import type { Comparison, GateResult, RunStatus } from "../schemas/evaluation/gate.js";
import type { GatePolicy } from "../schemas/evaluation/plan.js";

interface Conditions {
  /** The one built-in backend that it applies to. Absent: each backend under test. */
  readonly backend?: string;
  /** The one scale that it applies to. Absent: each scale that was measured. */
  readonly scale?: Scale;
  /** The threshold is added to the baseline's value in the same run, at the same scale. */
  readonly overBaseline?: boolean;
  /** With fewer cases it is not measured. */
  readonly minCases?: number;
  /** A ratio from fewer interleaved rounds is not measured. */
  readonly minRounds?: number;
  /** One wrong answer fails it, since a figure of work that was not done means nothing. */
  readonly flawless?: boolean;
  /** An absolute time, which is required only on the benchmark host and for a release. */
  readonly hostBound?: boolean;
  /** What a machine must have for its stage to give any case. */
  readonly needs?: string;
}

export interface Gate<Id extends string = string> extends Conditions {
  /** Stable, since the history of runs is joined on it. */
  readonly id: Id;
  readonly holds: string;
  readonly suite: string;
  readonly metric: string;
  readonly comparison: Comparison;
}

/** A metric that a suite has, as far as types tell. */
interface Declared {
  readonly suite: string;
  readonly metric: string;
}

/** The metrics of a record that lists the rules of each suite. */
export type MetricsOf<Suites extends Readonly<Record<string, ReadonlyArray<{ readonly metric: string }>>>> = {
  [Suite in keyof Suites & string]: { readonly suite: Suite; readonly metric: Suites[Suite][number]["metric"] };
}[keyof Suites & string];

/** A metric whose name is known only as `string` is left out, since it would let every name through. */
type MetricOf<All extends Declared, Suite> = All extends Declared
  ? Suite extends All["suite"]
    ? string extends All["metric"]
      ? never
      : All["metric"]
    : never
  : never;

type MakeGate<All extends Declared> = <Id extends string, Suite extends All["suite"]>(
  id: Id,
  holds: string,
  reads: readonly [suite: Suite, metric: MetricOf<All, Suite>],
  conditions?: Conditions,
) => Gate<Id>;

/** The ids, such as `archive.power-loss`, whose namesake suite, `archive-power-loss`, has a pass rate. */
type PassRateId<All extends Declared> = All extends { readonly suite: `${infer Family}-${infer Name}` }
  ? "pass-rate" extends All["metric"]
    ? `${Family}.${Name}`
    : never
  : never;

interface GateMakers<All extends Declared> {
  readonly atLeast: MakeGate<All>;
  readonly atMost: MakeGate<All>;
  /** A floor on the pass rate of the suite that is named as the gate is, with a dash for the dot. */
  readonly passing: <Id extends PassRateId<All>>(id: Id, holds: string, conditions?: Conditions) => Gate<Id>;
}

/** With these, a gate on a metric that is not among `All` does not compile. Each gate has the `shared` conditions. */
export const gatesOn = <All extends Declared>(shared: Conditions = {}): GateMakers<All> => {
  const making =
    (comparison: Comparison) =>
    <Id extends string>(
      id: Id,
      holds: string,
      [suite, metric]: readonly [string, string],
      conditions?: Conditions,
    ): Gate<Id> => ({ id, holds, suite, metric, comparison, ...shared, ...conditions });
  return {
    atLeast: making(">="),
    atMost: making("<="),
    passing: (id, holds, conditions) => making(">=")(id, holds, [id.replace(".", "-"), "pass-rate"], conditions),
  };
};

/** The part of an id before its first dot. */
export const familyOf = (id: string): string => id.replace(/\..*/s, "");

export const ROUNDING = 1e-9;

/** Whether two computations of one value agree: both have it, to within rounding, or neither has. */
export const agree = (one: number | null | undefined, other: number | null | undefined): boolean =>
  typeof one === "number" && typeof other === "number"
    ? Math.abs(one - other) <= ROUNDING * Math.max(1, Math.abs(one))
    : one === other;

/** How far the value is on the good side of the threshold. */
const marginOf = ({ value, threshold, comparison }: GateResult): number =>
  value === null || threshold === null ? 0 : (value - threshold) * (comparison === ">=" ? 1 : -1);

const SEVERITY = { fail: 0, "not-measured": 1, pass: 2 };

const worstFirst = (a: GateResult, b: GateResult): number =>
  SEVERITY[a.status] - SEVERITY[b.status] || marginOf(a) - marginOf(b);

const unmeasured = (gate: Gate, policy: GatePolicy, backend: string): GateResult => ({
  id: gate.id,
  status: "not-measured",
  required: !policy.optionalFamilies.includes(familyOf(gate.id)) && (!gate.hostBound || policy.requireHostBound),
  scale: gate.scale ?? null,
  backend,
  value: null,
  comparison: gate.comparison,
  threshold: gate.overBaseline ? null : (policy.thresholds.gates[gate.id] ?? null),
  cases: 0,
  reason: `no stage of this run measures it on this backend${gate.needs ? `; it needs ${gate.needs}` : ""}`,
});

/** A baseline that broke scores zero, which anything would beat. */
const doubtAbout = (measured: Measurement, baseline: Measurement | undefined): string | undefined => {
  if (baseline === undefined || baseline.cases === 0) return "the baseline was not measured";
  if (baseline.backend === measured.backend) return "the baseline cannot be compared with itself";
  return baseline.errors > 0 ? `the baseline failed on ${baseline.errors} cases` : undefined;
};

const judge = (
  gate: Gate,
  policy: GatePolicy,
  measured: Measurement,
  baseline: Measurement | undefined,
): GateResult => {
  const { backend, scale, cases, value } = measured;
  const row = { ...unmeasured(gate, policy, backend), scale, cases };
  const { minCases = 1, minRounds = 0 } = gate;
  const { errors, rounds = 0 } = measured;
  if (gate.flawless && errors > 0)
    return { ...row, value, status: "fail", reason: `the check of ${errors} of its samples failed` };
  if (cases < minCases) return { ...row, reason: `it has ${cases} cases and needs ${minCases}` };
  if (rounds < minRounds) return { ...row, reason: `it has ${rounds} rounds and needs ${minRounds}` };
  const limit = policy.thresholds.gates[gate.id];
  if (limit === undefined) return { ...row, value, reason: "it has no threshold" };
  const doubt = gate.overBaseline ? doubtAbout(measured, baseline) : undefined;
  if (doubt !== undefined) return { ...row, value, reason: doubt };
  const threshold = gate.overBaseline && baseline ? baseline.value + limit : limit;
  const decided = { ...row, value, threshold, reason: null };
  return { ...decided, status: marginOf(decided) >= -ROUNDING ? "pass" : "fail" };
};

/** A gate of one built-in system is asked of each outside backend too, which stands in for that system. */
export const backendsOf = ({ backend }: Gate, { subjects, outside }: GatePolicy): ReadonlyArray<string> =>
  backend === undefined ? subjects : [...(outside?.alone ? [] : [backend]), ...(outside?.names ?? [])];

/** One row per gate, backend under test and scale. A gate's worst row comes first. */
export const decideGates = (
  gates: ReadonlyArray<Gate>,
  measurements: ReadonlyArray<Measurement>,
  policy: GatePolicy,
): ReadonlyArray<GateResult> =>
  gates.flatMap((gate) => {
    const named = measurements.filter(
      ({ suite, metric, scale }) => suite === gate.suite && metric === gate.metric && (gate.scale ?? scale) === scale,
    );
    const baselineAt = ({ scale }: Measurement): Measurement | undefined =>
      named.find((other) => other.backend === policy.baseline && other.scale === scale);
    const rowsOf = (backend: string): ReadonlyArray<GateResult> => {
      const own = named.filter((measured) => measured.backend === backend);
      if (own.length === 0) return [unmeasured(gate, policy, backend)];
      return own.map((measured) => judge(gate, policy, measured, baselineAt(measured)));
    };
    return backendsOf(gate, policy).flatMap(rowsOf).sort(worstFirst);
  });

/** A run that required nothing has proved nothing, so it is partial. */
export const runStatus = (results: ReadonlyArray<GateResult>): RunStatus => {
  const statuses = results.filter(({ required }) => required).map(({ status }) => status);
  if (statuses.includes("fail")) return "fail";
  return statuses.length === 0 || statuses.includes("not-measured") ? "partial" : "pass";
};
