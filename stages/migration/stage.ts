/** The migration rehearsal. Its cases are steps of two stories, which run side by side since neither times anything. */
import { Effect, Fiber, type Scope } from "effect";
import { workPath } from "../../analysis/layout.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import { PASS_RATE } from "../../scoring/rules.js";
import { makeFolder, remove } from "../../text/files.js";
import type { Check, Checks } from "../check.js";
import { CUTOVER, rehearseCutover } from "./cutover.js";
import { MISHAPS, rehearseMishaps } from "./mishaps.js";
import type { Case, Wrap } from "./operator.js";

const checksOf = (
  cases: Readonly<Record<string, Case>>,
  story: Effect.Effect<Readonly<Record<string, Facts>>, Error>,
): Effect.Effect<ReadonlyArray<Check>, never, Scope.Scope> =>
  Effect.map(Effect.forkScoped(story), (running) =>
    Object.entries(cases).map(([id, step]) => ({
      id,
      ...step,
      observe: Effect.map(Fiber.join(running), (observed) => observed[id] ?? {}),
      timeout: "5 minutes",
    })),
  );

type Story = (folder: string) => Effect.Effect<ReadonlyArray<Check>, never, Scope.Scope>;

export const cutover =
  (wrap: Wrap = (operator) => operator): Story =>
  (folder) =>
    checksOf(CUTOVER, rehearseCutover(folder, wrap));

const mishaps: Story = (folder) => checksOf(MISHAPS, rehearseMishaps(folder));

export const migrationChecks = (stories: ReadonlyArray<Story> = [cutover(), mishaps]): Checks => ({
  name: "migrate",
  backend: "archive",
  suites: Object.fromEntries(Object.values({ ...CUTOVER, ...MISHAPS }).map(({ suite }) => [suite, [PASS_RATE]])),
  cases: ({ run, key }) =>
    Effect.gen(function* () {
      const folder = workPath(run, key);
      yield* Effect.zipRight(remove(folder), makeFolder(folder));
      return (yield* Effect.forEach(stories, (story) => story(folder))).flat();
    }),
});
