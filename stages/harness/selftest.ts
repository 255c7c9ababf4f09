/** Plants every fault of the chosen gates. It judges the gates and not the run's backends, so it has its own policy. */
import { Effect, Schema } from "effect";
import { BASELINE } from "../../backends/registry.js";
import { type FaultResult, SELFTEST_FORMAT, Selftest } from "../../schemas/evaluation/report.js";
import type { Gate } from "../../scoring/gates.js";
import { GATES } from "../evaluations.js";
import { ARCHIVE } from "../perf/sampling.js";
import type { Rig } from "./faults.js";
import { defineStage, type StageContext } from "./stage.js";
import { readThresholds } from "./thresholds.js";

/** Rigs mostly wait for daemons and commands, and one only sleeps. */
const RIGS_AT_ONCE = 3;

const withoutFault = ({ id }: Gate): FaultResult => ({
  ...{ gate: id, fault: null, outcome: "no-fault", control: null, planted: null },
  reason: "no fault is planted for it; add one under stages/selftest/faults",
});

export const runSelftest = (
  gates: ReadonlyArray<Gate>,
  rigs: ReadonlyArray<Rig>,
  context: StageContext,
): Effect.Effect<Selftest, Error> =>
  Effect.gen(function* () {
    const thresholds = yield* readThresholds();
    const policy = {
      thresholds,
      subjects: [ARCHIVE],
      baseline: BASELINE,
      optionalFamilies: [],
      requireHostBound: true,
    };
    const total = rigs.flatMap(({ faults }) => faults).filter(({ gate }) => gates.some(({ id }) => id === gate)).length;
    let done = 0;
    const run = (rig: Rig): Effect.Effect<ReadonlyArray<FaultResult>> =>
      rig.run(gates, policy, context, () => context.progress(++done, total));
    const results = [
      ...(yield* Effect.forEach(
        rigs.filter(({ measured }) => !measured),
        run,
        { concurrency: RIGS_AT_ONCE },
      )),
      ...(yield* Effect.forEach(
        rigs.filter(({ measured }) => measured),
        run,
      )),
    ].flat();
    const faults = gates.flatMap((gate) => {
      const own = results.filter((result) => result.gate === gate.id);
      return own.length > 0 ? own : [withoutFault(gate)];
    });
    const status = faults.every(({ outcome }) => outcome === "caught") ? "pass" : "fail";
    return { format: SELFTEST_FORMAT, status, thresholdVersion: thresholds.version, faults };
  });

/** Its input is the ids of gates. A gate on held-out cases is its twin on other cases, and has no fault of its own. */
export const selftest = defineStage({
  name: "selftest",
  input: Schema.Array(Schema.String),
  result: Selftest,
  subject: () => ({}),
  run: (ids, context) =>
    Effect.flatMap(
      Effect.promise(() => import("../selftest/rigs.js")),
      ({ RIGS }) =>
        runSelftest(
          GATES.filter(({ id }) => ids.includes(id)),
          RIGS,
          context,
        ),
    ),
});
