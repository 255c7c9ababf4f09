/** The work that a plan's gates call for, so that `--only` skips the rest. */

import { ARCHIVE, COMPILER, REPOSITORY_BACKENDS } from "../../backends/registry.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { Plan } from "../../schemas/evaluation/plan.js";
import { backendsOf, familyOf } from "../../scoring/gates.js";
import { BENCHMARKS, CHECKS, gatesWithIds } from "../../stages/evaluations.js";
import type { Benchmark } from "../../stages/harness/benchmark.js";
import type { Checks } from "../../stages/harness/cases.js";
import type { OutsideRequest } from "../../stages/harness/outside.js";
import { REHEARSED_SUITE } from "../../stages/migration/gates.js";
import { able } from "./backends.js";

type Gating = Pick<Plan, "gates" | "policy">;

export const gatedSuites = ({ gates, frozenSuites }: Plan): ReadonlyArray<SuiteFile> =>
  frozenSuites.filter(({ name }) => gatesWithIds(gates).some(({ suite }) => suite === name));

/** The baseline runs unasked when a gate compares with it. */
export const gatedBackends = ({ gates, backends, policy }: Plan): ReadonlyArray<string> =>
  backends.length > 0 && gatesWithIds(gates).some(({ overBaseline }) => overBaseline)
    ? [...new Set([...backends, policy.baseline])]
    : backends;

/** The suites of a stage that the plan's gates read. A family that is not required is not worth a stage's time. */
const readSuites = (
  { gates, policy }: Gating,
  backend: string,
  suites: ReadonlyArray<string>,
): ReadonlyArray<string> => {
  const read = gatesWithIds(gates)
    .filter((gate) => !policy.optionalFamilies.includes(familyOf(gate.id)))
    .filter((gate) => backendsOf(gate, policy).includes(backend));
  return suites.filter((name) => read.some(({ suite }) => suite === name));
};

export const wantedSuites = (plan: Plan, { suites, backend }: Checks): ReadonlyArray<string> =>
  readSuites(plan, backend, Object.keys(suites));

/** For each outside backend that can serve them, the suites of checks that the plan's gates read. */
export const wantedOutsideChecks = (plan: Plan): ReadonlyArray<OutsideRequest> =>
  CHECKS.flatMap(({ outside, suites: all }) => {
    if (outside === undefined) return [];
    const { operation } = outside;
    return able(plan.outside, operation)
      .map((backend) => ({ backend, operation, suites: readSuites(plan, backend, Object.keys(all)) }))
      .filter(({ suites }) => suites.length > 0);
  });

export const taskBackends = ({ outside, policy }: Plan): ReadonlyArray<string> => [
  ...able(outside, "compile"),
  ...REPOSITORY_BACKENDS.filter((name) => name !== COMPILER || !policy.outside?.alone),
];

export const wantedBenchmarks = (plan: Gating): ReadonlyArray<Benchmark> => {
  const gated = BENCHMARKS.filter(({ suites }) => readSuites(plan, ARCHIVE, suites).length > 0);
  return gated.length > 0 ? BENCHMARKS.filter((one) => gated.includes(one) || one.suites.length === 0) : [];
};

/** Only a release rehearses the migration at each scale. */
export const rehearsedScales = (plan: Plan): Plan["scales"] =>
  plan.pipeline === "release" && readSuites(plan, ARCHIVE, [REHEARSED_SUITE]).length > 0 ? plan.scales : [];
