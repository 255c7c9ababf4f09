/** Which hint suites a run has: the frozen ones, and the ledger's sets. */
import { Schema } from "effect";
import { runPath } from "../../analysis/layout.js";
import { FROZEN_HINTS, type HintRecipe, type HintSuite, hintSuite } from "../../corpus-gen/hints/suite.js";
import { CaseSet, type Exposure } from "../../schemas/evaluation/case-set.js";
import type { Run } from "../../schemas/evaluation/plan.js";

export interface HintPart {
  readonly name: string;
  readonly suite: HintSuite;
  /** Absent for a frozen suite. */
  readonly exposure?: Exposure;
}

export const partOf = (recipe: HintRecipe): HintPart => ({ name: recipe.name, suite: hintSuite(recipe) });

/** What the stage reads of `plan.json`. */
export const PlannedHints = Schema.Struct({
  pipeline: Schema.String,
  sets: Schema.optionalWith(Schema.Array(CaseSet), { default: () => [] }),
});

/** The quick run has time for one. */
export const frozenHintsOf = (pipeline: string): ReadonlyArray<HintRecipe> =>
  pipeline === "nightly" || pipeline === "release" ? Object.values(FROZEN_HINTS) : [FROZEN_HINTS.regression];

/** A run has its own copy of a set, since a worker may not see the ledger. */
export const recipePath = (run: Run, { name }: CaseSet): string => runPath(run, "work", "suites", `hints.${name}.json`);
