import { readdirSync } from "node:fs";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { reportPath, runPath } from "../../../analysis/layout.js";
import { Plan } from "../../../schemas/evaluation/plan.js";
import { Report } from "../../../schemas/evaluation/report.js";
import { report } from "../../../stages/harness/report.js";
import { readJson } from "../../../text/files.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";

it("plants the faults of the chosen gates, and leaves nothing behind", async () => {
  const TMPDIR = tempFolder();
  const gates = ["adversarial.untrusted-memory", "adversarial.dirty-cursor"];
  const result = await recallgate(["selftest", ...gates.flatMap((id) => ["--only", id]), "--json"], {
    env: { TMPDIR },
  });
  expect(result.json()).toMatchObject({
    status: "pass",
    faults: gates.map((gate) => ({
      gate,
      outcome: "caught",
      control: { status: "pass" },
      planted: { status: "fail" },
    })),
  });
  expect([result.code, readdirSync(TMPDIR)]).toEqual([0, []]);
});

it("refuses a prefix that no gate has", async () => {
  expect(await recallgate(["selftest", "--only", "hint.x"])).toMatchObject({ code: 2, stdout: "" });
});

it("is part of nightly, whose report fails for a missed fault although every gate passes", async () => {
  const [gate, run] = ["adversarial.expired-memory", { id: "r", out: tempFolder() }];
  const result = await recallgate(["run", "nightly", "--only", gate, "--out", run.out, "--run-id", run.id, "--json"]);
  const { selftest, results, environment, ...rest } = result.json();
  expect([result.code, rest.status]).toEqual([0, "pass"]);
  expect(selftest).toMatchObject({ status: "pass", faults: [{ gate, outcome: "caught" }] });

  const missed = { ...selftest, status: "fail", faults: [{ ...selftest.faults[0], outcome: "missed" }] };
  const measurements = results.map((one) => ({ ...one, metric: "pass-rate", value: one.metrics["pass-rate"] }));
  const written = await Effect.gen(function* () {
    const plan = yield* readJson(runPath(run, "plan.json"), Plan);
    const input = { plan, corpora: [], results, measurements, figures: [], selftest: missed };
    yield* report.run(input, { run: plan.run, key: "report", environment });
    return yield* readJson(reportPath(run), Report);
  }).pipe(Effect.scoped, Effect.runPromise);
  expect(written).toMatchObject({ status: "fail", gates: [{ status: "pass" }], selftest: missed });
});
