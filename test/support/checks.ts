import { Effect } from "effect";
import { decideGates } from "../../scoring/gates.js";
import { GATES } from "../../stages/evaluations.js";
import { checkStage, confirm } from "../../stages/harness/cases.js";
import { readThresholds } from "../../stages/harness/thresholds.js";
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
