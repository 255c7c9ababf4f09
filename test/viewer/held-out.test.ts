import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { beforeAll, beforeEach, expect, it, vi } from "vitest";
import { compareCommand } from "../../cli/commands/analysis.js";
import { explainCommand } from "../../cli/commands/explain.js";
import { readLedger } from "../../stages/harness/ledger.js";
import { addShare } from "../../stages/harness/new-set.js";
import { openSite } from "../../viewer/site.js";
import { caseRecord } from "../support/case-records.js";
import { tempFolder } from "../support/files.js";
import { run } from "../support/repositories.js";
import { storeRun } from "../support/stored-runs.js";

const out = tempFolder();
const HELD = "notes:held-out";

const freshLedger = () => {
  vi.stubEnv("RECALLGATE_LEDGER", tempFolder());
  return run(addShare("notes", ["a", "b"], 0.5));
};
const isInspected = async () => (await run(readLedger))[0].inspected;

beforeAll(async () => {
  const set = { ...(await freshLedger()), exposure: "held-out", rosters: { notes: { cases: 1, order: "" } } };
  for (const [day, hits] of [["d"], []].entries()) {
    const records = [
      ["notes", "open-one"],
      [HELD, "secret-one"],
    ].map(([suite, caseId]) => caseRecord(["d"], hits, { suite, caseId }));
    await storeRun(out, `r${day}`, day + 1, records);
    writeFileSync(join(out, "runs", `r${day}`, "plan.json"), JSON.stringify({ sets: [set] }));
  }
});
beforeEach(async () => void (await freshLedger()));

/** All that a command writes to either stream. */
const printed = async (command, ...args: string[]) => {
  let all = "";
  const write = (text, done) => {
    all += text;
    return done() ?? true;
  };
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockImplementation(write));
  await run(command.run("recallgate", [...args, "--out", out])).finally(() => spies.map((spy) => spy.mockRestore()));
  return all;
};

it.each([
  ["compare", compareCommand, ["r0", "r1"], ["r0", "r1", "--held-out"]],
  ["explain", explainCommand, ["open-one"], ["secret-one"]],
])(
  "has %s record an inspection when it shows a held-out case, and only then",
  async (_, command, harmless, showing) => {
    expect([await printed(command, ...harmless), await isInspected()]).toEqual([
      expect.not.stringContaining("secret-one"),
      false,
    ]);
    expect([await printed(command, ...showing), await isInspected()]).toEqual([
      expect.stringMatching(/share-1 as inspected.*secret-one/s),
      true,
    ]);
  },
);

it("says so where the ledger lacks the set", async () => {
  vi.stubEnv("RECALLGATE_LEDGER", tempFolder());
  expect(await printed(explainCommand, "secret-one")).toContain("whose set is not in the ledger");
});

it("has view count held-out cases, and show them only once they are inspected", () =>
  Effect.gen(function* () {
    const site = yield* openSite(out, { datasets: [] }, () => Effect.void);
    const ask = (method: string, page: string, more = {}) =>
      site({ method, page, query: new URLSearchParams({ before: "r0", after: "r1", ...more }) });
    const { body } = yield* ask("GET", "cases");
    expect([body.includes("open-one"), body.includes("secret-one")]).toEqual([true, false]);
    expect(body).toContain(`1 case of ${HELD} is hidden`);
    expect((yield* ask("GET", "case", { row: "2" })).status).toBe(303);
    expect(yield* Effect.promise(isInspected)).toBe(false);
    yield* ask("POST", "inspect", { suite: HELD });
    expect(yield* Effect.promise(isInspected)).toBe(true);
    expect((yield* ask("GET", "case", { row: "2" })).body).toContain("secret-one");
  }).pipe(Effect.scoped, run));
