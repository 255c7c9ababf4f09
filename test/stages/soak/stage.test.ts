import { Effect } from "effect";
import { expect, it } from "vitest";
import { soakChecks } from "../../../stages/soak/stage.js";
import { SITUATIONS } from "../../../stages/soak/strike.js";
import { decide } from "../../support/checks.js";

const soak = async (kills, fault = (_client) => ({})) => {
  const checks = soakChecks(kills, (client) => ({ ...client, ...fault(client) }));
  const { evaluations, rows } = await decide(checks, ["perf.kill-recovery"]);
  return { ...evaluations[0], status: rows[0].status };
};

it("recovers from a kill in each situation", async () => {
  const { metrics, ...outcome } = await soak(4);
  expect(outcome).toMatchObject({ status: "pass", cases: 4, errors: 0 });
  for (const situation of SITUATIONS) expect(metrics[`kills-while-${situation}`]).toBeGreaterThan(0);
});

it("counts writes that were dropped, forgetting that was not done and an index that differs", async () => {
  let digests = 0;
  const { metrics, ...outcome } = await soak(4, ({ put }) => ({
    put: (documents) => put(documents.slice(0, 2)),
    forget: () => Effect.succeed({ forgotten: 1, bytes: 1 }),
    indexDigest: () => Effect.sync(() => `${digests++}`),
  }));
  expect(outcome).toMatchObject({ status: "fail", errors: 0 });
  for (const name of ["lost-writes", "revived-documents", "index-mismatches"]) expect(metrics[name]).toBeGreaterThan(0);
});
