/** Holds measurements to thresholds. What is missing or doubtful is `not-measured`, never a pass. */

import type { Measurement } from "../../schemas/evaluation/artifact.js";
import type { GateResult, RunStatus } from "../../schemas/evaluation/gate.js";
import type { GatePolicy } from "../../schemas/evaluation/plan.js";
import { familyOf } from "./catalogue.js";
import type { Gate } from "./gate.js";

export const ROUNDING = 1e-9;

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
  reason: "no stage of this run measures it on this backend",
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
