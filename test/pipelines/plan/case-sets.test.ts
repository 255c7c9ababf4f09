import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { beforeEach, expect, it, vi } from "vitest";
import { FROZEN_HINTS } from "../../../corpus-gen/hints/suite.js";
import { RESERVES } from "../../../corpus-gen/reserves.js";
import { claimSets, withSets } from "../../../pipelines/plan/case-sets.js";
import {
  checkedPath,
  exposureOf,
  idOf,
  ledgerFolder,
  readLedger,
  record,
  setPath,
} from "../../../stages/harness/ledger.js";
import { addReseeded, addReserve, addSupplied } from "../../../stages/harness/new-set.js";
import { readThresholds } from "../../../stages/harness/thresholds.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { run } from "../../support/repositories.js";
import { suiteFile } from "../../support/suites.js";

// Sets are made and planned here, and never asked of a backend.
beforeEach(() => void vi.stubEnv("RECALLGATE_LEDGER", tempFolder()));

const LEXICAL = "lexical-history";
const GATE = "retrieval.lexical-mrr";
const SPENT = RESERVES.filter(({ isSpent }) => isSpent);
const FRESH = RESERVES.filter(({ isSpent }) => !isSpent);

const draft = async (pipeline: string, revision?: string) => {
  const policy = { thresholds: await run(readThresholds()), baseline: "sqlite" };
  return run(
    withSets({ pipeline, fingerprints: {}, backends: ["archive"], gates: [GATE], datasets: [], policy }, revision),
  );
};
const claim = (plan) => claimSets(plan, { id: "r", out: tempFolder(), keepText: false });

const begin = async (pipeline: string, revision?: string) => {
  const plan = await draft(pipeline, revision);
  await run(claim(plan));
  return plan.sets.map(({ name, exposure }) => `${name} ${exposure}`);
};
const supply = (size: number) => run(addSupplied(LEXICAL, suiteFile({ size })));

it("runs a held-out set only for one frozen candidate, as often as that likes", async () => {
  await supply(30);
  await supply(60);
  expect([await begin("nightly"), await begin("release")]).toEqual([[], []]);
  expect(await begin("release", "a")).toEqual(["supplied-1 held-out"]);
  expect(await begin("release", "a")).toEqual(["supplied-1 held-out"]);
  expect(await begin("nightly")).toEqual([]);
  expect(await begin("release", "b")).toEqual(["supplied-1 regression", "supplied-2 held-out"]);
  expect(await begin("nightly")).toEqual(["supplied-1 regression"]);
  expect(await begin("quick")).toEqual([]);
});

it("turns an inspected set into regression cases, and leaves the held-out gate without any", async () => {
  await supply(30);
  await begin("release", "a");
  await run(record([{ event: "inspected", suite: LEXICAL, name: "supplied-1" }]));
  const plan = await draft("release", "a");
  expect(plan.gates).toEqual([GATE, `${GATE}:held-out`, `${GATE}:regression`]);
  expect(plan.datasets.map(({ name }) => name)).toEqual([`${LEXICAL}:regression`]);
  expect(plan.backends).toContain("sqlite");
  expect(plan.policy.thresholds.gates[`${GATE}:regression`]).toBe(plan.policy.thresholds.gates[GATE]);
});

it("lets only one of two candidates that start together have a set", async () => {
  await supply(30);
  const [first, second] = [await draft("release", "a"), await draft("release", "b")];
  await run(claim(first));
  expect((await run(Effect.flip(claim(second)))).message).toContain("was exposed while this run began");
});

it("never classes another seed as held-out", async () => {
  await run(addReseeded(LEXICAL, 7));
  expect(await begin("release", "a")).toEqual(["seed-7 reseeded"]);
  expect((await run(Effect.flip(addReseeded(LEXICAL, 1)))).message).toContain("the seed of the frozen suite");
});

it("admits only cases and wordings that have not been asked, of the suite's kind", async () => {
  const refusal = async (suite, path) => (await run(Effect.flip(addSupplied(suite, path)))).message;
  await supply(30);
  expect(await refusal(LEXICAL, suiteFile({ size: 59 }))).toContain("29 of its 59 cases are new");
  expect((await supply(61)).cases).toBe(31);
  expect(await refusal(LEXICAL, "fixtures/suites/lexical-history.jsonl")).toContain("0 of its 336 cases are new");
  expect(await refusal("structural-history", suiteFile({ size: 30 }))).toContain('lacks "latest"');
  expect(await refusal("hints", tempFile("hints.json", JSON.stringify(FROZEN_HINTS.regression.wordings)))).toContain(
    "write new ones",
  );
  expect(await run(readLedger)).toHaveLength(2);
});

it("refuses a set whose file has changed", async () => {
  appendFileSync(setPath(await supply(30)), "\n");
  await expect(draft("release", "a")).rejects.toThrow("has changed since it entered the ledger");
});

it("offers no set again after the log has been emptied", async () => {
  await supply(30);
  writeFileSync(join(ledgerFolder(), "ledger.jsonl"), "");
  await expect(supply(30)).rejects.toThrow("its exposure is unknown");
});

it("keeps a structural set's paraphrases apart from what its gate reads", async () => {
  await run(Effect.ignore(addReserve("structural-history")));
  const policy = { thresholds: await run(readThresholds()) };
  const gates = ["retrieval.structural-accuracy"];
  const { datasets } = await run(withSets({ pipeline: "release", gates, datasets: [], policy }, "a"));
  const counts = datasets.map(({ name, lines }) =>
    Effect.map(Stream.runCount(Stream.filter(lines, ({ type }) => type === "case")), (cases) => [name, cases]),
  );
  expect(Object.fromEntries(await run(Effect.all(counts)))).toMatchObject({
    "structural-history:regression": 350 * SPENT.length,
    "structural-paraphrase:regression": 40 * SPENT.length,
    ...(FRESH.length > 0 && { "structural-history:held-out": 350, "structural-paraphrase:held-out": 40 }),
  });
});

it("hands out a spent reserve only as regression cases, and asks for none where a fresh set waits", async () => {
  const heldOut = (...args: string[]) => recallgate(["held-out", ...args, "--json"]);
  const next = () => heldOut("new", "--suite", LEXICAL);
  // The fresh reserves are handed out in order, so use them up in this test's own ledger.
  for (const { name } of FRESH) {
    await run(addReserve(LEXICAL));
    const waiting = (await run(readLedger)).filter((entry) => exposureOf(entry) === "held-out");
    expect(waiting.map(idOf)).toEqual([`${LEXICAL}/${name}`]);
    await run(record([{ event: "inspected", suite: LEXICAL, name }]));
  }
  expect(await next()).toMatchObject({ code: 1, stderr: expect.stringContaining(`--suite ${LEXICAL} --from FILE`) });
  await supply(30);
  const { added, reserves, sets } = (await next()).json();
  expect([added, reserves[LEXICAL]]).toEqual([[], 0]);
  expect(sets.map(({ exposure }) => exposure)).toEqual([...RESERVES.map(() => "regression"), "held-out"]);
  expect((await heldOut("inspect", `${LEXICAL}/supplied-1`)).json().inspected).toHaveLength(1);
});

it.each([
  ["format-1", ["lexical-history/supplied-1 regression", "lexical-history/supplied-2 held-out"]],
  ["format-2", ["tiny/share-1 regression", "tiny/share-2 held-out"]],
])("opens a ledger of %s, with its sets' files", async (format, expected) => {
  vi.stubEnv("RECALLGATE_LEDGER", join("fixtures", "ledgers", format));
  const entries = await run(readLedger);
  expect(entries.map((entry) => `${idOf(entry)} ${exposureOf(entry)}`)).toEqual(expected);
  await run(Effect.forEach(entries, checkedPath));
});
