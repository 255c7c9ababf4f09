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

const firstProjectOf = ({ name, suite }: HintPart): HintPart => {
  const inFirst = ({ project }: { readonly project: string }): boolean => project === suite.cases[0]?.project;
  const { documents, cases, appended } = suite;
  return {
    name,
    suite: { documents: documents.filter(inFirst), cases: cases.filter(inFirst), appended: appended.filter(inFirst) },
  };
};

/** The quick run has time for one suite, and a tiny run for one project of it. */
export const frozenHintsOf = (pipeline: string, { tiny }: Run): ReadonlyArray<HintPart> => {
  if (tiny) return [firstProjectOf(partOf(FROZEN_HINTS.regression))];
  return (
    pipeline === "nightly" || pipeline === "release" ? Object.values(FROZEN_HINTS) : [FROZEN_HINTS.regression]
  ).map(partOf);
};

/** A run has its own copy of a set, since a worker may not see the ledger. */
export const recipePath = (run: Run, { name }: CaseSet): string => runPath(run, "work", "suites", `hints.${name}.json`);
