/** Which cases a suite asks, and in what order, in a form that holds none of their text. */
import { Array as Arrays, Record } from "effect";
import type { HintSuite } from "../../corpus-gen/hints/suite.js";
import type { Roster } from "../../schemas/evaluation/case-set.js";
import { hashText } from "../../text/files.js";

export const rosterOf = (ids: ReadonlyArray<string>): Roster => ({
  cases: ids.length,
  order: hashText(JSON.stringify(ids)),
});

/** Hint cases are asked branch by branch. */
export const hintRosters = ({ cases }: HintSuite): Readonly<Record<string, Roster>> => {
  const asked = Object.values(Arrays.groupBy(cases, ({ session }) => session)).flat();
  const suites: Record<string, ReadonlyArray<{ readonly id: string }>> = {
    ...Arrays.groupBy(asked, ({ suite }) => suite),
    "hints-after-append": asked,
  };
  return Record.map(suites, (some) => rosterOf(some.map(({ id }) => id)));
};
