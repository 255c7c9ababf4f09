/** Plants every fault of the chosen gates. It judges the gates and not the run's backends, so it has its own policy. */

import { Effect, Schema, Struct } from "effect";
import { ARCHIVE, BASELINE } from "../../backends/registry.js";
import type { DatasetCopy } from "../../schemas/evaluation/plan.js";
import { type FaultResult, SELFTEST_FORMAT, Selftest } from "../../schemas/evaluation/report.js";
import type { InputError } from "../../schemas/input-error.js";
import type { Gate } from "../../scoring/gates.js";
import { GATES, loadFaults } from "../evaluations.js";
import type { FaultGroup } from "./faults.js";
import { defineStage, type StageContext } from "./stage.js";
import { readThresholds } from "./thresholds.js";

/** Groups mostly wait for daemons and commands, and one only sleeps. */
const GROUPS_AT_ONCE = 3;

const STAND_IN: DatasetCopy = { fingerprint: "stand-in", asked: "whole" };

const withoutFault = ({ id }: Gate): FaultResult => ({
  gate: id,
  fault: null,
  outcome: "no-fault",
  control: null,
  planted: null,
  reason: "no fault is planted for it; add one to the faults.ts of its folder under stages",
});

export const runSelftest = (
  gates: ReadonlyArray<Gate>,
  groups: ReadonlyArray<FaultGroup>,
  context: StageContext,
): Effect.Effect<Selftest, InputError> =>
  Effect.gen(function* () {
    const thresholds = yield* readThresholds();
    // A stand-in takes the place of each data set, and is held to its floor.
    const standIns = gates.flatMap(({ dataset }) => dataset ?? []).map((name) => [name, STAND_IN] as const);
    const policy = {
      thresholds: Struct.omit(thresholds, "copies"),
      copies: Object.fromEntries(standIns),
      subjects: [ARCHIVE],
      baseline: BASELINE,
      optionalFamilies: [],
      requireHostBound: true,
    };
    const total = groups
      .flatMap(({ faults }) => faults)
      .filter(({ gate }) => gates.some(({ id }) => id === gate)).length;
    let done = 0;
    const run = (group: FaultGroup): Effect.Effect<ReadonlyArray<FaultResult>> =>
      group.run(gates, policy, context, () => context.progress(++done, total));
    const results = [
      ...(yield* Effect.forEach(
        groups
          .filter(({ measured }) => !measured)
          .sort(({ slow: a = false }, { slow: b = false }) => Number(b) - Number(a)),
        run,
        { concurrency: GROUPS_AT_ONCE },
      )),
      ...(yield* Effect.forEach(
        groups.filter(({ measured }) => measured),
        run,
      )),
    ].flat();
    const faults = gates.flatMap((gate) => {
      const own = results.filter((result) => result.gate === gate.id);
      return own.length > 0 ? own : [withoutFault(gate)];
    });
    const status = faults.every(({ outcome }) => outcome === "caught" || outcome === "skipped") ? "pass" : "fail";
    return { format: SELFTEST_FORMAT, status, thresholdVersion: thresholds.version, faults };
  });

/** Its input is the ids of gates. A gate on held-out cases is its twin on other cases, and has no fault of its own. */
export const selftest = defineStage({
  name: "selftest",
  input: Schema.Array(Schema.String),
  result: Selftest,
  subject: () => ({}),
  run: (ids, context) =>
    Effect.flatMap(Effect.promise(loadFaults), (groups) =>
      runSelftest(
        GATES.filter(({ id }) => ids.includes(id)),
        groups,
        context,
      ),
    ),
});
