import { readdirSync } from "node:fs";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { workPath } from "../../../analysis/layout.js";
import { PASS_RATE } from "../../../scoring/rules.js";
import { GATES, gatesWithIds, loadFaults } from "../../../stages/evaluations.js";
import { checkTrial, faultGroup } from "../../../stages/harness/faults.js";
import { runSelftest } from "../../../stages/harness/selftest.js";
import { tempFolder } from "../../support/files.js";

const GROUPS = await loadFaults();

it("has a fault for every gate, and for nothing else", () => {
  expect(new Set(GROUPS.flatMap(({ faults }) => faults.map(({ gate }) => gate)))).toEqual(
    new Set(GATES.map(({ id }) => id)),
  );
});

describe("the selftest", () => {
  const gate = "archive.idempotent-retry";
  const suite = "archive-idempotent-retry";
  const SOUND = { records: () => 1, hits: () => 1 };
  const groupOf = (plant, { real = SOUND, ...rest } = {}) =>
    faultGroup({
      name: "counting",
      faults: [{ gate, does: "miscounts", fact: "records", plant: () => plant }],
      open: () =>
        Effect.succeed(
          checkTrial((wrap) => {
            const { records, hits, ids = ["only"] } = wrap(real);
            const observe = Effect.sync(() => ({ records: records(), hits: hits() }));
            const cases = () =>
              Effect.succeed(ids.map((id) => ({ suite, id, expected: { records: 1, hits: 1 }, observe })));
            return { backend: "archive", suites: { [suite]: [PASS_RATE] }, cases };
          }),
        ),
      ...rest,
    });
  const selftest = (groups, ids = [gate], run = { id: "r", out: tempFolder() }) =>
    Effect.runPromise(runSelftest(gatesWithIds(ids), groups, { run, key: "selftest", progress: () => {} }));
  const doubling = { records: () => 2 };
  const crash = () => {
    throw new Error("down");
  };

  it("passes when the fault turns the gate red, and leaves no record in the run", async () => {
    const run = { id: "r", out: tempFolder() };
    expect(await selftest([groupOf(doubling)], [gate], run)).toMatchObject({
      status: "pass",
      faults: [
        { gate, outcome: "caught", control: { status: "pass", value: 1 }, planted: { status: "fail", value: 0 } },
      ],
    });
    expect([readdirSync(run.out), readdirSync(workPath(run))]).toEqual([["runs"], []]);
  });

  it("fails for a gate that has no fault", async () => {
    const { status, faults } = await selftest([groupOf(doubling)], [gate, "hints.max-one"]);
    expect([status, ...faults.map(({ outcome }) => outcome)]).toEqual(["fail", "caught", "no-fault"]);
  });

  it.each([
    ["the gate still passes", groupOf({}), "missed", "pass"],
    ["the gate is only not measured", groupOf({ ids: [] }), "missed", "not-measured"],
    ["the cases merely crash", groupOf({ records: crash }), "wrong-reason", "failed outright"],
    ["another fact turns the gate red", groupOf({ hits: () => 0 }), "wrong-reason", '"records"'],
    [
      "the gate is red without the fault",
      groupOf(doubling, { real: { ...SOUND, hits: () => 0 } }),
      "bad-control",
      "fail",
    ],
    ["the group cannot be set up", groupOf(doubling, { open: () => Effect.sync(crash) }), "broken", "down"],
  ])("fails when %s", async (_, group, outcome, reason) => {
    expect(await selftest([group])).toMatchObject({
      status: "fail",
      faults: [{ outcome, reason: expect.stringContaining(reason) }],
    });
  });
});
