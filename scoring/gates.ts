/**
 * A gate is a row of data that names a metric of a suite; its threshold lives in fixtures/thresholds.json. This holds
 * measurements to the thresholds. What is missing or
 * doubtful is `not-measured`, never a pass.
 */

import { Array as Arrays, Either, Option } from "effect";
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
  /** The catalogue's data set that it reads. It is required only in a run that asks that set. */
  readonly dataset?: string;
  /** Beside reaching its threshold, it must do as well as this backend in the same run. */
  readonly rival?: string;
  /** Makes its metric out of the suite's others, and says of which parts. */
  readonly derive?: (others: ReadonlyArray<Measurement>) => { readonly value: number; readonly parts: string };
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

/** False for a gate on a data set that the run does not ask. */
export const hasItsData = ({ dataset }: Gate, { copies }: GatePolicy): boolean =>
  dataset === undefined || (copies?.[dataset]?.asked ?? "none") !== "none";

const whyUnmeasured = (gate: Gate, policy: GatePolicy): string => {
  const { dataset = "", needs } = gate;
  if (hasItsData(gate, policy))
    return `no stage of this run measures it on this backend${needs ? `; it needs ${needs}` : ""}`;
  return policy.copies?.[dataset]
    ? `this run does not ask the cache's ${dataset}; give --dataset ${dataset} or --only real.`
    : `its data set is not at hand; get it with: recallgate datasets get ${dataset}`;
};

const unmeasured = (gate: Gate, policy: GatePolicy, backend: string): GateResult => ({
  id: gate.id,
  status: "not-measured",
  required:
    !policy.optionalFamilies.includes(familyOf(gate.id)) &&
    (!gate.hostBound || policy.requireHostBound) &&
    hasItsData(gate, policy),
  scale: gate.scale ?? null,
  backend,
  value: null,
  comparison: gate.comparison,
  threshold: gate.overBaseline ? null : (policy.thresholds.gates[gate.id] ?? null),
  cases: 0,
  reason: whyUnmeasured(gate, policy),
});

/** A baseline that broke scores zero, which anything would beat. */
const doubtAbout = (measured: Measurement, baseline: Measurement | undefined): string | undefined => {
  if (baseline === undefined || baseline.cases === 0) return "the baseline was not measured";
  if (baseline.backend === measured.backend) return "the baseline cannot be compared with itself";
  return baseline.errors > 0 ? `the baseline failed on ${baseline.errors} cases` : undefined;
};

/** A gate's floor on the copy that the run asks, or why it has none there. */
const floorOf = ({ id, dataset = "" }: Gate, { thresholds, copies }: GatePolicy): Either.Either<number, string> => {
  const [floor, owner, copy] = [thresholds.gates[id], thresholds.copies?.[id], copies?.[dataset]];
  if (floor === undefined) return Either.left("it has no floor");
  if (owner === undefined) return Either.right(floor);
  if (owner !== copy?.fingerprint) return Either.left(`its floor belongs to another copy of ${dataset}`);
  return copy.asked === "whole" ? Either.right(floor) : Either.left(`its floor belongs to the whole of ${dataset}`);
};

/** The higher of the floor and the rival's value decides. A rival in doubt cannot make it pass, but the floor can fail it. */
const judgeOnDataset = (
  gate: Gate,
  policy: GatePolicy,
  row: GateResult,
  rival: Measurement | undefined,
): GateResult => {
  const floor = floorOf(gate, policy);
  const isCompared = gate.rival !== undefined && gate.rival !== row.backend;
  const sound = isCompared && rival && rival.cases > 0 && rival.errors === 0 ? [rival.value] : [];
  const limits = [...Option.toArray(Either.getRight(floor)), ...sound];
  const reason = [
    Either.match(floor, { onLeft: (why) => why, onRight: (value) => `its floor is ${value}` }),
    ...(isCompared
      ? [`${gate.rival} ${sound[0] === undefined ? "did not answer every case" : `has ${sound[0].toFixed(4)}`}`]
      : []),
    ...(limits.length === 0 && !isCompared ? ["set one for it under thresholds in the configuration"] : []),
  ].join("; ");
  const decided = { ...row, threshold: limits.length > 0 ? Math.max(...limits) : null, reason };
  if (marginOf(decided) < -ROUNDING) return { ...decided, status: "fail" };
  return limits.length === 0 || (isCompared && sound.length === 0) ? decided : { ...decided, status: "pass" };
};

/** What a gate reads: one measurement for each backend and scale. */
export const measurementsOf = (
  gate: Gate,
  all: ReadonlyArray<Measurement>,
): ReadonlyArray<Measurement & { readonly parts?: string }> => {
  const { derive, metric } = gate;
  const ofSuite = all.filter(({ suite, scale }) => suite === gate.suite && (gate.scale ?? scale) === scale);
  if (derive === undefined) return ofSuite.filter((one) => one.metric === metric);
  return Object.values(Arrays.groupBy(ofSuite, ({ backend, scale }) => `${backend} ${scale}`)).map((others) => ({
    ...others[0],
    metric,
    cases: Math.max(...others.map(({ cases }) => cases)),
    ...derive(others),
  }));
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
  if (gate.dataset !== undefined) return judgeOnDataset(gate, policy, { ...row, value }, baseline);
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
    // A user's own data set may have the name of one in the catalogue.
    const named = hasItsData(gate, policy) ? measurementsOf(gate, measurements) : [];
    const baselineAt = ({ scale }: Measurement): Measurement | undefined =>
      named.find((other) => other.backend === (gate.rival ?? policy.baseline) && other.scale === scale);
    const rowsOf = (backend: string): ReadonlyArray<GateResult> => {
      const own = named.filter((measured) => measured.backend === backend);
      if (own.length === 0) return [unmeasured(gate, policy, backend)];
      return own.map(({ parts, ...measured }) => {
        const row = judge(gate, policy, measured, baselineAt(measured));
        return parts === undefined ? row : { ...row, reason: `${parts}; ${row.reason}` };
      });
    };
    return backendsOf(gate, policy).flatMap(rowsOf).sort(worstFirst);
  });

/** A run that required nothing has proved nothing, so it is partial. */
export const runStatus = (results: ReadonlyArray<GateResult>): RunStatus => {
  const statuses = results.filter(({ required }) => required).map(({ status }) => status);
  if (statuses.includes("fail")) return "fail";
  return statuses.length === 0 || statuses.includes("not-measured") ? "partial" : "pass";
};
