import { readdirSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { describe, expect, it } from "vitest";
import { repair, verify } from "../../../api/promises.js";
import { headKey, PREFIX, recordKey, under } from "../../../archive/store/keys.js";
import * as Rocks from "../../../archive/store/rocks.js";
import { doc, exported, idsOf, localArchive } from "../../support/archive.js";
import {
  contentsOf,
  copyOf,
  fileNames,
  flip,
  inDatabase,
  noise,
  notes,
  placeOf,
  sizeOf,
  storesAfter,
} from "../../support/damage.js";
import { tempFolder } from "../../support/files.js";

const made = await storesAfter(
  [...notes(1000), ...notes(3, 6000, "long")],
  ...["a", "b", "c"].map((prefix) => notes(1, 120, prefix)),
);

/** Repairs a damaged copy, checks all that must hold of any repair, and gives the ids that it lost. */
const lostAfter = async (how, damage) => {
  const [store, to] = [copyOf(made[how]), tempFolder()];
  damage(store);
  const before = contentsOf(store);
  const { documents, lost } = await repair(store, to);
  expect(contentsOf(store)).toEqual(before);
  expect(await verify(to)).toEqual({ sound: true, findings: [], documents });

  const archive = await localArchive(to);
  const isLost = (_, at) => lost.some(({ sequence }) => sequence === at + 1);
  const [gone, kept] = [made.documents.filter(isLost), made.documents.filter((one, at) => !isLost(one, at))];
  expect(await exported(archive)).toEqual(kept);
  expect(await archive.status()).toMatchObject({ documents, superseded: 0, forgotten: 0 });
  const statuses = (await archive.put(made.documents)).map(({ status }) => status);
  expect(statuses).toEqual(made.documents.map((one, at) => (isLost(one, at) ? "stored" : "duplicate")));
  for (const { sequence } of lost.slice(0, 2))
    expect(await archive.recall({ locator: made.receipts[sequence - 1].locator })).toMatchObject({ text: null });
  await archive.close();
  return gone.map(({ id }) => id);
};

const withRecords = (store, use) =>
  Effect.flatMap(Rocks.Rocks, ({ records }) => use(records)).pipe(
    Effect.provide(Rocks.layer(store)),
    Effect.runPromise,
  );

describe("repair", () => {
  it.each([
    ["stopped", "nothing", () => {}],
    ["killed", "nothing", () => {}],
    ["stopped", "CURRENT", (store) => rmSync(inDatabase(store, "CURRENT"))],
    ["stopped", "the manifest", (store) => rmSync(inDatabase(store, fileNames(store, /^MANIFEST/)[0]))],
    ["killed", "the journal's salt", (store) => flip(store, { name: "JOURNAL", at: 1 })],
    ["killed", "a write that the log has too", (store) => flip(store, placeOf(store, "wordb0 ", /JOURNAL/))],
    ["killed", "a write that the journal has too", (store) => flip(store, placeOf(store, "wordb0 ", /\.log$/))],
    [
      "stopped",
      "a table's index and footer",
      (store) => {
        const { name } = placeOf(store, "wordd300 ");
        truncateSync(inDatabase(store, name), sizeOf(store, name) - 1500);
      },
    ],
  ])("saves all of a store that was %s and has lost %s", async (how, _, damage) => {
    expect(await lostAfter(how, damage)).toEqual([]);
  });

  it.each([
    ["stopped", 8 * 1024],
    ["killed", 32 * 1024],
  ])("loses no more than the damaged block of a store that was %s", async (how, block) => {
    const lost = await lostAfter(how, (store) => flip(store, placeOf(store, "wordd300 ")));
    expect(lost).toContain("d300");
    expect(lost.length).toBeLessThan(block / 170 + 2);
  });

  it("saves what a table holds before it is cut", async () => {
    const lost = await lostAfter("stopped", (store) => {
      const { name, at } = placeOf(store, "wordd900 ");
      truncateSync(inDatabase(store, name), at);
    });
    expect(lost).toContain("d900");
    expect(lost).not.toContain("d850");
  });

  it("names a document whose text is damaged, and the one before it, and keeps the others' locators", async () => {
    const [store, to] = [copyOf(made.stopped), tempFolder()];
    flip(store, placeOf(store, noise("long1", 20)));
    expect((await repair(store, to)).lost).toMatchObject([
      { sequence: 1002, documentId: "long1", project: "p", after: { documentId: "long0" } },
    ]);
    const archive = await localArchive(to);
    expect(await archive.recall({ locator: made.receipts[1002].locator, whole: true })).toMatchObject({
      text: made.documents[1002].text,
    });
    expect(idsOf(await archive.search({ query: "wordd7", limit: 1, waitMs: 60_000 }))).toEqual(["d7"]);
  });

  it("works out heads and states again, so that nothing stale comes back to life", async () => {
    const history = [
      doc("port", "80"),
      doc("port", "443"),
      doc("draft", "old"),
      doc("final", "new", { supersedes: ["draft", "late"] }),
      doc("late", "older", { createdAt: 5 }),
      doc("lease", "over", { expiresAt: 2000 }),
    ];
    const [{ stopped: store, receipts }, to] = [await storesAfter(history), tempFolder()];
    for (const prefix of [PREFIX.head, PREFIX.state, PREFIX.retry])
      await withRecords(store, ({ scan, write }) =>
        Stream.runForEach(scan(under(prefix)), ({ key }) => write([[key, null]])),
      );
    expect((await verify(store)).findings).toHaveLength(history.length);

    expect(await repair(store, to)).toMatchObject({ documents: history.length, lost: [] });
    const archive = await localArchive(to);
    const recalled = await Promise.all(receipts.map(({ locator }) => archive.recall({ locator })));
    expect(recalled.map(({ status }) => status)).toEqual([
      "superseded",
      "resolved",
      "superseded",
      "resolved",
      "superseded",
      "expired",
    ]);
    expect(await archive.put(history)).toEqual(receipts.map((receipt) => ({ ...receipt, status: "duplicate" })));
  });

  it("keeps what was forgotten out, and does not count it as lost", async () => {
    const [store, to] = [copyOf(made.stopped), tempFolder()];
    const first = await localArchive(store);
    await first.forget({ documents: ["d5"] });
    await first.close();
    rmSync(inDatabase(store, "CURRENT"));
    expect(await repair(store, to)).toMatchObject({ documents: made.documents.length - 1, lost: [] });
    expect(await (await localArchive(to)).put([made.documents[5]])).toEqual([{ status: "forgotten" }]);
  });

  it("is called for by verify where a record is gone from sound files", async () => {
    const store = copyOf(made.stopped);
    await withRecords(store, ({ write }) =>
      write([
        [recordKey(3), null],
        [headKey("p", "d9"), null],
      ]),
    );
    expect((await verify(store)).findings.map(({ cause }) => cause)).toEqual([
      "has a broken document, number 3: its record is missing",
      "has a broken document, d9: its id does not lead to it",
    ]);
  });

  it("refuses a folder that is taken or in the store, and a store that is none", async () => {
    const [store, empty] = [copyOf(made.stopped), tempFolder()];
    await expect(repair(store, made.killed)).rejects.toThrow("is not empty");
    await expect(repair(store, join(store, "saved"))).rejects.toThrow("is in the store itself");
    await expect(repair(empty, join(empty, "saved"))).rejects.toThrow("holds no store");
    expect(readdirSync(empty)).toEqual([]);
  });
});
