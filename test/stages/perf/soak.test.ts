import { expect, it } from "vitest";
import { ACTIVITIES } from "../../../stages/perf/gates.js";
import { soakChecks } from "../../../stages/perf/soak.js";
import { decide, notPassing } from "../../support/checks.js";

it("recovers from a kill in each situation", async () => {
  const { results, rows } = await decide(soakChecks(4), ["perf.kill-recovery"]);
  expect(notPassing(rows)).toEqual([]);
  expect(rows).toMatchObject([{ cases: 4 }]);
  expect(results).toMatchObject([{ errors: 0 }]);
  for (const situation of ACTIVITIES) expect(results[0].metrics[`kills-while-${situation}`]).toBeGreaterThan(0);
});
