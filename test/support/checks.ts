import { Effect } from "effect";
import { decideGates } from "../../scoring/gates.js";
import { CHECKS, gatesWithIds } from "../../stages/evaluations.js";
import { confirm, runChecks } from "../../stages/harness/cases.js";
import { readThresholds } from "../../stages/harness/thresholds.js";
import { tempFolder } from "./files.js";

/** Runs these cases in place of those of the gates' stage, and gives the results and each gate's row. */
export const decide = (cases, ids: string[]) =>
  Effect.gen(function* () {
    const gates = gatesWithIds(ids).map((gate) => ({ ...gate, minCases: 1 }));
    const stage = CHECKS.find(({ suites }) => gates[0].suite in suites);
    const context = { run: { id: "r", out: tempFolder(), keepText: true }, key: "k", progress: () => {} };
    const wanted = gates.map(({ suite }) => suite);
    const results = yield* runChecks({ ...stage, cases }, wanted, context);
    const measurements = (yield* Effect.forEach(results, (result) => confirm(result))).flat();
    const policy = { thresholds: yield* readThresholds(), subjects: [stage.backend], optionalFamilies: [] };
    return { results, rows: decideGates(gates, measurements, policy) };
  }).pipe(Effect.scoped, Effect.runPromise);

/** A line for each gate that did not pass, so that a failing test names it. */
export const notPassing = (rows) =>
  rows
    .filter(({ status }) => status !== "pass")
    .map(
      ({ id, status, value, comparison, threshold, reason }) =>
        `${id} is ${status}: ${reason ?? `${value}, not ${comparison} ${threshold}`}`,
    );
