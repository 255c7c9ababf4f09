import { Effect } from "effect";
import { GATES } from "../../scoring/gates/catalogue.js";
import { decideGates } from "../../scoring/gates/decide.js";
import { confirm } from "../../stages/aggregate.js";
import { checkStage } from "../../stages/check.js";
import { readThresholds } from "../../stages/thresholds.js";
import { tempFolder } from "./files.js";

/** Runs the suites of a stage that these gates read, and gives the evaluations and each gate's row. */
export const decide = (checks, ids: string[]) =>
  Effect.gen(function* () {
    const gates = GATES.filter(({ id }) => ids.includes(id)).map((gate) => ({ ...gate, minCases: 1 }));
    const context = { run: { id: "r", out: tempFolder(), keepText: true }, key: "k", progress: () => {} };
    const evaluations = yield* checkStage(checks).run(
      gates.map(({ suite }) => suite),
      context,
    );
    const measurements = (yield* Effect.forEach(evaluations, (evaluation) => confirm(evaluation))).flat();
    const policy = { thresholds: yield* readThresholds(), subjects: [checks.backend], optionalFamilies: [] };
    return { evaluations, rows: decideGates(gates, measurements, policy) };
  }).pipe(Effect.scoped, Effect.runPromise);
