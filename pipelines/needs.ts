/** The work that a plan's gates call for, so that `--only` skips the rest. */
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import type { Plan } from "../schemas/evaluation/plan.js";
import { gatesWithIds } from "../scoring/gates/catalogue.js";

export const gatedSuites = ({ gates, frozenSuites }: Plan): ReadonlyArray<SuiteFile> =>
  frozenSuites.filter(({ name }) => gatesWithIds(gates).some(({ suite }) => suite === name));

/** The baseline runs unasked when a gate compares with it. */
export const gatedBackends = ({ gates, backends, policy }: Plan): ReadonlyArray<string> =>
  gatesWithIds(gates).some(({ overBaseline }) => overBaseline)
    ? [...new Set([...backends, policy.baseline])]
    : backends;
