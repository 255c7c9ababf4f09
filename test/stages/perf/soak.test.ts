import { expect, it } from "vitest";
import { ACTIVITIES } from "../../../stages/perf/gates.js";
import { soakChecks } from "../../../stages/perf/soak.js";
import { decide } from "../../support/checks.js";

it("recovers from a kill in each situation", async () => {
  const { evaluations, rows } = await decide(soakChecks(4), ["perf.kill-recovery"]);
  expect(rows).toMatchObject([{ status: "pass", cases: 4 }]);
  expect(evaluations).toMatchObject([{ errors: 0 }]);
  for (const situation of ACTIVITIES) expect(evaluations[0].metrics[`kills-while-${situation}`]).toBeGreaterThan(0);
});
