/**
 * Decides a stored run's gates again from its case records and raw timings, and believes no score or status in it. The
 * records must also match their fixtures: the same cases, all of them, in the same order.
 */
import { basename, join } from "node:path";
import { Effect, Stream } from "effect";
import { decideOwnGatesAgain } from "../analysis/own-gates.js";
import { FROZEN_SUITES, type FrozenSuiteName, frozenEntry } from "../corpus-gen/suites/frozen.js";
import { frozenDataset, tinyDataset } from "../datasets/dataset.js";
import type { Measurement } from "../schemas/evaluation/artifact.js";
import { HINT_SUITES, partName, type Roster } from "../schemas/evaluation/case-set.js";
import type { GateResult } from "../schemas/evaluation/gate.js";
import type { Run } from "../schemas/evaluation/plan.js";
import type { InputError } from "../schemas/input-error.js";
import { agree, decideGates } from "../scoring/gates.js";
import { unknownIdRows, withErrorGates } from "../scoring/own-gates.js";
import { sum } from "../scoring/statistics.js";
import { gatesWithIds } from "../stages/evaluations.js";
import { hintRosters, rosterOf } from "../stages/harness/ledger.js";
import { frozenHintsOf } from "../stages/hints/cases.js";
import { remeasure } from "./remeasure.js";
import { nameOf, type Rescored, rescore } from "./rescore.js";
import { type Flag, PLAN, REPORT, type StoredRun } from "./stored-run.js";

/** A suite's records are those of one or more fixtures, and each fixture's name is the prefix of its case ids. */
interface Fixture extends Roster {
  readonly suite: string;
  readonly name: string;
  /** A share is the only fixture of its suite. Its cases keep their data set's ids, and may run in any order. */
  readonly isShare?: boolean;
}

const frozenFixture = (name: FrozenSuiteName, { tiny }: Run): Effect.Effect<Fixture, InputError> =>
  Effect.flatMap(tiny ? tinyDataset(name) : frozenDataset(name), ({ lines }) =>
    Stream.runCollect(Stream.filter(lines, (line) => line.type === "case")),
  ).pipe(Effect.map((cases) => ({ suite: name, name, ...rosterOf(Array.from(cases, ({ id }) => id)) })));

const fixturesOf = ({ plan }: StoredRun, recorded: ReadonlySet<string>): Effect.Effect<Array<Fixture>, InputError> => {
  const frozen = FROZEN_SUITES.filter((name) => recorded.has(name)).map((name) => frozenFixture(name, plan.run));
  const hintParts = HINT_SUITES.some((name) => recorded.has(name)) ? frozenHintsOf(plan.pipeline, plan.run) : [];
  const hints = hintParts.flatMap(({ name, suite: cases }) =>
    Object.entries(hintRosters(cases)).map(([suite, roster]) => ({ suite, name, ...roster })),
  );
  const sets = plan.sets.flatMap(({ name, source, exposure, rosters }) =>
    Object.entries(rosters).map(([suite, roster]) => ({
      suite: partName(suite, exposure),
      name,
      isShare: source === "share",
      ...roster,
    })),
  );
  return Effect.map(Effect.all(frozen), (suites) => [...suites, ...hints, ...sets]);
};

const checkAgainstFixtures = (result: Rescored, fixtures: ReadonlyArray<Fixture>, flag: Flag): void => {
  const { ids, file } = result;
  if (new Set(ids).size < ids.length) flag("dropped-case", file, `${nameOf(result)} has two records of one case`);
  if (fixtures.length === 0 && /:held-out$/.test(result.suite))
    flag("exposure", file, `${nameOf(result)} belongs to no held-out set`);
  for (const { name, isShare, cases, order } of fixtures) {
    const own = rosterOf(isShare ? ids.toSorted() : ids.filter((id) => id.startsWith(`${name}-`)));
    if (own.cases !== cases)
      flag("dropped-case", file, `${nameOf(result)} has ${own.cases} of the ${cases} cases of ${name}`);
    else if (own.order !== order)
      flag("fixture-order", file, `${nameOf(result)} does not have the cases of ${name} in their order`);
  }
  const foreign = fixtures.length > 0 ? ids.length - sum(fixtures.map(({ cases }) => cases)) : 0;
  if (foreign > 0) flag("changed-fixture", file, `${nameOf(result)} has ${foreign} more cases than its fixtures`);
};

const checkFixtures = (run: StoredRun, results: ReadonlyArray<Rescored>, flag: Flag): Effect.Effect<void, InputError> =>
  Effect.gen(function* () {
    for (const name of run.plan.gates.length > 0 ? FROZEN_SUITES : []) {
      const { fingerprint } = yield* frozenEntry(name);
      if (run.plan.fingerprints[name] !== fingerprint)
        flag("changed-fixture", PLAN, `${name} was not the packaged suite, whose fingerprint is ${fingerprint}`);
    }
    const fixtures = yield* fixturesOf(run, new Set(results.map(({ suite }) => suite)));
    for (const result of results)
      checkAgainstFixtures(
        result,
        fixtures.filter(({ suite }) => suite === result.suite),
        flag,
      );
  });

interface Audit {
  readonly measurements: ReadonlyArray<Measurement>;
  /** Those of the run's own plan. */
  readonly gates: ReadonlyArray<GateResult>;
  /** Those among them that the configuration defines. */
  readonly own: ReadonlyArray<GateResult>;
}

const byName = (rows: ReadonlyArray<GateResult>): ReadonlyMap<string, GateResult> =>
  new Map(rows.map((row) => [nameOf({ suite: row.id, backend: row.backend ?? "no backend", scale: row.scale }), row]));

const describeRow = (row: GateResult | undefined): string =>
  row ? `${row.status} (${row.value} ${row.comparison} ${row.threshold})` : "absent";

const ownGates = (
  { folder, plan, report }: StoredRun,
  results: ReadonlyArray<Rescored>,
  flag: Flag,
): Effect.Effect<ReadonlyArray<GateResult>> => {
  const gates = withErrorGates(plan.ownGates);
  const place = { out: join(folder, "..", ".."), id: basename(folder) };
  return decideOwnGatesAgain(gates, place, report.gates, plan.reference !== undefined).pipe(
    Effect.tapError(({ message }) => Effect.sync(() => flag("malformed-result", "cases", message))),
    Effect.orElseSucceed(() => []),
    Effect.map((rows) => [...rows, ...unknownIdRows(gates, results)]),
  );
};

export const audit = (run: StoredRun, flag: Flag): Effect.Effect<Audit, InputError> =>
  Effect.gen(function* () {
    const results = yield* rescore(run, flag);
    yield* checkFixtures(run, results, flag);
    const measurements = [...results.flatMap((result) => result.measurements), ...(yield* remeasure(run, flag))];
    const own = yield* ownGates(run, results, flag);
    const gates = [...decideGates(gatesWithIds(run.plan.gates), measurements, run.plan.policy), ...own];
    const [claimed, decided] = [byName(run.report.gates), byName(gates)];
    for (const name of new Set([...claimed.keys(), ...decided.keys()])) {
      const [claim, row] = [claimed.get(name), decided.get(name)];
      if (claim?.status !== row?.status || !agree(claim?.value, row?.value) || !agree(claim?.threshold, row?.threshold))
        flag("score-mismatch", REPORT, `${name} is ${describeRow(claim)}, and the records give ${describeRow(row)}`);
    }
    return { measurements, gates, own };
  });
