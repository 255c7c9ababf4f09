/** Holds the case records to their fixtures: the same cases, all of them, in the same order. */
import { Effect, Stream } from "effect";
import { FROZEN_SUITES, type FrozenSuiteName, frozenEntry } from "../corpus-gen/suites/frozen.js";
import { frozenDataset, tinyDataset } from "../datasets/frozen.js";
import { HINT_SUITES, partName, type Roster } from "../schemas/evaluation/case-set.js";
import type { Run } from "../schemas/evaluation/plan.js";
import { sum } from "../scoring/statistics.js";
import { hintRosters, rosterOf } from "../stages/held-out/rosters.js";
import { frozenHintsOf } from "../stages/hints/parts.js";
import { nameOf, type Rescored } from "./rescore.js";
import { type Flag, PLAN, type StoredRun } from "./stored-run.js";

/** A suite's records are those of one or more fixtures, each of which opens its case ids with its name. */
interface Fixture extends Roster {
  readonly suite: string;
  readonly name: string;
}

const frozenFixture = (name: FrozenSuiteName, { tiny }: Run): Effect.Effect<Fixture, Error> =>
  Effect.flatMap(tiny ? tinyDataset(name) : frozenDataset(name), ({ lines }) =>
    Stream.runCollect(Stream.filter(lines, (line) => line.type === "case")),
  ).pipe(Effect.map((cases) => ({ suite: name, name, ...rosterOf(Array.from(cases, ({ id }) => id)) })));

const fixturesOf = ({ plan }: StoredRun, recorded: ReadonlySet<string>): Effect.Effect<ReadonlyArray<Fixture>, Error> =>
  Effect.map(
    Effect.forEach(
      FROZEN_SUITES.filter((name) => recorded.has(name)),
      (name) => frozenFixture(name, plan.run),
    ),
    (frozen) => [
      ...frozen,
      ...(HINT_SUITES.some((name) => recorded.has(name)) ? frozenHintsOf(plan.pipeline, plan.run) : []).flatMap(
        (part) =>
          Object.entries(hintRosters(part.suite)).map(([suite, roster]) => ({
            suite,
            name: part.name,
            ...roster,
          })),
      ),
      ...plan.sets.flatMap(({ name, exposure, rosters }) =>
        Object.entries(rosters).map(([suite, roster]) => ({ suite: partName(suite, exposure), name, ...roster })),
      ),
    ],
  );

const holdToFixtures = (result: Rescored, fixtures: ReadonlyArray<Fixture>, flag: Flag): void => {
  const { ids, file } = result;
  if (new Set(ids).size < ids.length) flag("dropped-case", file, `${nameOf(result)} has two records of one case`);
  if (fixtures.length === 0 && /:held-out$/.test(result.suite))
    flag("exposure", file, `${nameOf(result)} belongs to no held-out set`);
  for (const { name, cases, order } of fixtures) {
    const own = rosterOf(ids.filter((id) => id.startsWith(`${name}-`)));
    if (own.cases !== cases)
      flag("dropped-case", file, `${nameOf(result)} has ${own.cases} of the ${cases} cases of ${name}`);
    else if (own.order !== order)
      flag("fixture-order", file, `${nameOf(result)} does not have the cases of ${name} in their order`);
  }
  const foreign = fixtures.length > 0 ? ids.length - sum(fixtures.map(({ cases }) => cases)) : 0;
  if (foreign > 0) flag("changed-fixture", file, `${nameOf(result)} has ${foreign} more cases than its fixtures`);
};

export const checkFixtures = (
  run: StoredRun,
  results: ReadonlyArray<Rescored>,
  flag: Flag,
): Effect.Effect<void, Error> =>
  Effect.gen(function* () {
    for (const name of run.plan.gates.length > 0 ? FROZEN_SUITES : []) {
      const { fingerprint } = yield* frozenEntry(name);
      if (run.plan.fingerprints[name] !== fingerprint)
        flag("changed-fixture", PLAN, `${name} was not the packaged suite, whose fingerprint is ${fingerprint}`);
    }
    const fixtures = yield* fixturesOf(run, new Set(results.map(({ suite }) => suite)));
    for (const result of results)
      holdToFixtures(
        result,
        fixtures.filter(({ suite }) => suite === result.suite),
        flag,
      );
  });
