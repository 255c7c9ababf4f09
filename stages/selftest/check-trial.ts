/** A trial of a stage whose cases are checks. Its measurements are those that DuckDB confirms from the case records. */
import { isDeepStrictEqual } from "node:util";
import { Effect } from "effect";
import { confirm } from "../aggregate.js";
import { type Check, type Checks, checkStage } from "../check.js";
import type { Trial } from "./rig.js";

export const checkTrial =
  <Real>(checksWith: (wrap: (real: Real) => Real) => Checks): Trial<Real> =>
  (wrap, suites, context) =>
    Effect.gen(function* () {
      const checks = checksWith(wrap);
      const differing: Array<{ suite: string; fact: string }> = [];
      const watched = ({ suite, expected, observe, ...check }: Check): Check => ({
        ...{ ...check, suite, expected },
        observe: Effect.tap(observe, (observed) => {
          for (const [fact, value] of Object.entries(expected))
            if (!isDeepStrictEqual(value, observed[fact])) differing.push({ suite, fact });
        }),
      });
      const cases: Checks["cases"] = (...given) => Effect.map(checks.cases(...given), (all) => all.map(watched));
      const evaluations = yield* checkStage({ ...checks, cases }).run(suites, context);
      const measurements = yield* Effect.forEach(evaluations, (evaluation) => confirm(evaluation));
      return { measurements: measurements.flat(), differing };
    });
