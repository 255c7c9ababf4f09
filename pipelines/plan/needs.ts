/** The work that a plan's gates call for, so that `--only` skips the rest. */
import { ARCHIVE, COMPILER, REPOSITORY_BACKENDS, TUNED } from "../../backends/registry.js";
import type { SuiteFile } from "../../schemas/evaluation/artifact.js";
import { isTiny } from "../../schemas/evaluation/artifact.js";
import type { Plan, RepositorySuite } from "../../schemas/evaluation/plan.js";
import { backendsOf, familyOf, hasItsData } from "../../scoring/gates.js";
import { BENCHMARKS, CHECKS, gatesWithIds } from "../../stages/evaluations.js";
import type { Benchmark } from "../../stages/harness/benchmark.js";
import type { CheckStage } from "../../stages/harness/cases.js";
import type { OutsideRequest } from "../../stages/harness/outside.js";
import { REHEARSED_SUITE } from "../../stages/migration/gates.js";
import { SEARCH_SUITES, SQLITE } from "../../stages/perf/gates.js";
import { able } from "./backends.js";
import { PROFILES } from "./choices.js";

type Gating = Pick<Plan, "gates" | "policy">;

/** The suites of a stage that the plan's gates read. A family that is not required is not worth a stage's time. */
const readSuites = (
  { gates, policy }: Gating,
  backend: string,
  suites: ReadonlyArray<string>,
): ReadonlyArray<string> => {
  const read = gatesWithIds(gates)
    .filter((gate) => !policy.optionalFamilies.includes(familyOf(gate.id)) && hasItsData(gate, policy))
    .filter((gate) => backendsOf(gate, policy).includes(backend));
  return suites.filter((name) => read.some(({ suite }) => suite === name));
};

/** A tiny run takes only the sample of a stage that has two sizes. */
export const wantedSuites = (plan: Plan, { suites, backend, size }: CheckStage): ReadonlyArray<string> =>
  size === undefined || size === (isTiny(plan.scales) ? "sample" : PROFILES[plan.pipeline].checkSize)
    ? readSuites(plan, backend, Object.keys(suites))
    : [];

/** For each outside backend that can serve them, the suites of checks that the plan's gates read. */
const wantedOutsideChecks = (plan: Plan): ReadonlyArray<OutsideRequest> =>
  CHECKS.flatMap(({ outside, suites: all }) => {
    if (outside === undefined) return [];
    const { operation } = outside;
    return able(plan.outside, operation)
      .map((backend) => ({ backend, operation, suites: readSuites(plan, backend, Object.keys(all)) }))
      .filter(({ suites }) => suites.length > 0);
  });

export const wantedBenchmarks = (plan: Gating): ReadonlyArray<Benchmark> => {
  const gated = BENCHMARKS.filter(({ suites }) => readSuites(plan, ARCHIVE, suites).length > 0);
  return gated.length > 0 ? BENCHMARKS.filter((one) => gated.includes(one) || one.suites.length === 0) : [];
};

export const timesSearches = (plan: Gating): boolean =>
  readSuites(plan, ARCHIVE, [...SEARCH_SUITES, "hint-preflight"]).length > 0;

/** All that the graph does for a plan, each list in the order in which it is done. */
export interface NeededWork {
  readonly scales: Plan["scales"];
  /** The backends to load, at which of the scales, and the suites to evaluate on each. */
  readonly stores: ReadonlyArray<{
    readonly backend: string;
    readonly scales: Plan["scales"];
    readonly evaluated: ReadonlyArray<SuiteFile>;
  }>;
  readonly benchmarks: ReadonlyArray<Benchmark>;
  readonly checks: ReadonlyArray<{ readonly checks: CheckStage; readonly suites: ReadonlyArray<string> }>;
  readonly outsideChecks: ReadonlyArray<OutsideRequest>;
  readonly rehearsals: Plan["scales"];
  readonly datasets: ReadonlyArray<{ readonly suite: SuiteFile; readonly backend: string }>;
  readonly tasks: ReadonlyArray<{ readonly suite: RepositorySuite; readonly backend: string }>;
  readonly selftest: boolean;
}

export const neededWork = (plan: Plan): NeededWork => {
  const { backends, policy, outside } = plan;
  const gates = gatesWithIds(plan.gates);
  const suites = plan.frozenSuites.filter(({ name }) => gates.some(({ suite }) => suite === name));
  // The baseline runs unasked when a gate compares with it.
  const baseline = backends.length > 0 && gates.some(({ overBaseline }) => overBaseline) ? [policy.baseline] : [];
  const benchmarks = wantedBenchmarks(plan);
  // The benchmarks load the tuned SQLite for its size, and it may as well answer the suites.
  const evaluated = suites.length > 0 ? [...backends, ...baseline, ...(benchmarks.length > 0 ? [TUNED] : [])] : [];
  const rivalsOn = ({ name }: SuiteFile): ReadonlyArray<string> =>
    gates.flatMap((gate) => (gate.suite === name && hasItsData(gate, policy) ? (gate.rival ?? []) : []));
  // A set of the cache may be there for its hints and relations alone.
  const isSearched = ({ name }: SuiteFile): boolean =>
    !gates.some((gate) => gate.dataset === name && hasItsData(gate, policy)) ||
    gates.some(({ suite }) => suite === name) ||
    plan.ownGates.some(({ dataset }) => dataset === name);
  const builtIn = REPOSITORY_BACKENDS.filter((name) => name !== COMPILER || !policy.outside?.alone);
  const taskBackends = [...able(outside, "compile"), ...builtIn];
  const rehearses = plan.pipeline === "release" && readSuites(plan, ARCHIVE, [REHEARSED_SUITE]).length > 0;
  const loaded = new Set([...evaluated, ...(benchmarks.length > 0 ? [ARCHIVE, SQLITE, TUNED] : [])]);
  // At a million windows that load takes minutes and decides no gate, so only a release, whose results show it, waits.
  const scalesOf = (backend: string): Plan["scales"] =>
    backend === TUNED && !backends.includes(TUNED) && plan.pipeline !== "release"
      ? plan.scales.filter((scale) => scale !== "1m")
      : plan.scales;
  return {
    scales: loaded.size > 0 ? plan.scales : [],
    stores: Array.from(loaded, (backend) => ({
      backend,
      scales: scalesOf(backend),
      evaluated: evaluated.includes(backend) ? suites : [],
    })),
    benchmarks,
    checks: CHECKS.map((checks) => ({ checks, suites: wantedSuites(plan, checks) })).filter(
      ({ suites }) => suites.length > 0,
    ),
    outsideChecks: wantedOutsideChecks(plan),
    rehearsals: rehearses ? plan.scales : [],
    datasets: plan.datasets
      .filter(isSearched)
      .flatMap((suite) => Array.from(new Set([...backends, ...rivalsOn(suite)]), (backend) => ({ suite, backend }))),
    tasks: plan.repositorySuites.flatMap((suite) => taskBackends.map((backend) => ({ suite, backend }))),
    // Its faults are planted in the built-in systems, so it is left out where no built-in gate tests one of them.
    selftest: PROFILES[plan.pipeline].selftest && plan.gates.length > 0 && !policy.outside?.alone,
  };
};
