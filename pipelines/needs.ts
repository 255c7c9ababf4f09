/** The work that a plan's gates call for, so that `--only` skips the rest. */
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import { familyOf, gatesWithIds } from "../scoring/gates/catalogue.js";
import type { Checks } from "../stages/check.js";

export const gatedSuites = ({ gates, frozenSuites }: Plan): ReadonlyArray<SuiteFile> =>
  frozenSuites.filter(({ name }) => gatesWithIds(gates).some(({ suite }) => suite === name));

/** The baseline runs unasked when a gate compares with it. */
export const gatedBackends = ({ gates, backends, policy }: Plan): ReadonlyArray<string> =>
  gatesWithIds(gates).some(({ overBaseline }) => overBaseline)
    ? [...new Set([...backends, policy.baseline])]
    : backends;

/** The suites of a stage that the plan's gates read. A family that is not required is not worth a stage's time. */
export const wantedSuites = ({ gates, policy }: Plan, { suites, backend }: Checks): ReadonlyArray<string> => {
  const read = gatesWithIds(gates)
    .filter((gate) => !policy.optionalFamilies.includes(familyOf(gate.id)))
    .filter((gate) => (gate.backend === undefined ? policy.subjects : [gate.backend]).includes(backend));
  return Object.keys(suites).filter((name) => read.some(({ suite }) => suite === name));
};
