import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { blockKey, CATALOG_KEY } from "../../../archive/index/catalog.js";
import * as Rocks from "../../../archive/store/rocks.js";
import { doc, idsOf, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const withIndex = (store, use) =>
  Effect.flatMap(Rocks.Rocks, ({ index }) => use(index)).pipe(Effect.provide(Rocks.layer(store)), Effect.runPromise);

const closedStore = async () => {
  const store = tempFolder();
  const archive = await localArchive(store);
  await archive.put([doc("a", "the scheduler stalled")]);
  await archive.settle();
  await archive.close();
  return store;
};

describe("the indexer", () => {
  it("lets a search see every earlier write, or say how far it is behind", async () => {
    const archive = await localArchive();
    await archive.put([doc("a", "first"), doc("b", "second ".repeat(300_000))]);
    expect(await archive.search({ query: "second", waitMs: 0 })).toEqual({ hits: [], behind: 2 });
    expect(await archive.search({ query: "second", waitMs: 60_000 })).toMatchObject({
      hits: [{ documentId: "b" }],
      behind: 0,
    });
  });

  it("merges the newest segments once writes pause, though their tier is not full", async () => {
    const archive = await localArchive();
    for (let at = 0; at < 5; at++) {
      await archive.put([doc(`${at}`, "the scheduler stalled")]);
      await archive.search({ query: "stalled" });
    }
    await expect.poll(async () => (await archive.status()).segments, { timeout: 60_000 }).toBe(1);
    expect(idsOf(await archive.search({ query: "stalled" }))).toHaveLength(5);
  });

  it.each([
    ["of another format", JSON.stringify({ format: 0, through: 1, segments: [1] })],
    ["that names a missing segment", JSON.stringify({ format: 1, through: 1, segments: [9] })],
    ["that cannot be read", "{"],
  ])("builds an index %s again", async (_, catalog) => {
    const store = await closedStore();
    await withIndex(store, (index) => index.write([[CATALOG_KEY, Buffer.from(catalog)]]));
    expect(idsOf(await (await localArchive(store)).search({ query: "stalled" }))).toEqual(["a"]);
  });

  it("removes the blocks of a segment that was never published", async () => {
    const store = await closedStore();
    await withIndex(store, (index) => index.write([[blockKey(2, 0), Buffer.from("left over")]]));
    await (await localArchive(store)).close();
    const [published, orphan] = await withIndex(store, (index) => index.get([blockKey(1, 0), blockKey(2, 0)]));
    expect([published === null, orphan === null]).toEqual([false, true]);
  });

  it.each(["search", "indexDigest"])("builds an index again in which %s misses a block", async (method) => {
    const store = await closedStore();
    await withIndex(store, (index) => index.write([[blockKey(1, 0), null]]));
    const archive = await localArchive(store);
    const whole = await localArchive(await closedStore());
    if (method === "indexDigest") expect(await archive.indexDigest()).toBe(await whole.indexDigest());
    expect(idsOf(await archive.search({ query: "stalled" }))).toEqual(["a"]);
  });

  it("rebuilds an index whose file has rotted", async () => {
    const store = tempFolder();
    const first = await localArchive(store);
    // Short texts lie in their records, so the only blob file is the index's.
    await first.put(
      Array.from({ length: 60 }, (_, at) =>
        doc(`d${at}`, Array.from({ length: 50 }, (_, word) => `w${at}x${word}`).join(" ")),
      ),
    );
    await first.compact();
    await first.close();
    const [blob] = readdirSync(join(store, "rocksdb")).filter((name) => name.endsWith(".blob"));
    const path = join(store, "rocksdb", blob);
    writeFileSync(path, readFileSync(path).fill(7, 200, 20_000));

    const archive = await localArchive(store);
    expect(idsOf(await archive.search({ query: "w7x7", limit: 1 }))).toEqual(["d7"]);
  });

  it("builds an index again in which a merge meets damage", async () => {
    const store = await closedStore();
    await withIndex(store, (index) => index.write([[blockKey(1, 0), null]]));
    const archive = await localArchive(store);
    // An empty search reads no block, and makes a segment of each write.
    for (let at = 0; at < 40; at++) {
      await archive.put([doc(`d${at}`, "more")]);
      await archive.search({ query: "" });
    }
    await archive.settle();
    await archive.close();
    expect((await withIndex(store, (index) => index.get([CATALOG_KEY])))[0].toString()).not.toMatch(
      /"segments":\[1[,\]]/,
    );
    expect(idsOf(await (await localArchive(store)).search({ query: "stalled" }))).toEqual(["a"]);
  });

  it("labels pathological documents durably, goes on past them, and keeps them recallable", async () => {
    const store = tempFolder();
    const noise = "\u0001\u0002\u0003x".repeat(5000);
    let seed = 1;
    // Random words of two letters: nearly each one, and each pair of them, is a posting.
    const letters = Buffer.alloc(8_100_000, " ");
    for (let at = 0; at < letters.length; at++) {
      seed = (seed * 48271) % 2147483647;
      if (at % 3 < 2) letters[at] = 0x61 + (seed % 26);
    }
    const dense = letters.toString();
    const first = await localArchive(store);
    await first.put([doc("noise", noise), doc("dense", `opening ${dense} closing`), doc("after", "ordinary")]);
    await first.settle();
    await first.close();

    const archive = await localArchive(store);
    const status = await archive.status();
    expect(status).toMatchObject({ backlog: 0, partial: 1, skipped: 1 });
    expect(status.shortfalls.map(({ documentId, outcome }) => [documentId, outcome])).toEqual([
      ["noise", "skipped"],
      ["dense", "partial"],
    ]);
    expect((await archive.recall({ locator: status.shortfalls[0].locator })).text).toBe(noise);
    expect(idsOf(await archive.search({ query: "opening ordinary closing" })).sort()).toEqual(["after", "dense"]);
    expect(idsOf(await archive.search({ query: "closing" }))).toEqual([]);
  });
});
