import { cpSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { STORE_FORMAT } from "../../../archive/store/identity.js";
import { exported, idsOf, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const kept = readdirSync("fixtures/stores");

it("keeps a store of every format up to the current one", () => {
  expect(kept.sort()).toEqual(Array.from({ length: STORE_FORMAT }, (_, at) => `format-${at + 1}`).sort());
});

describe.each(kept)("the kept store of %s", (name) => {
  it("opens whole: documents, locators, tombstones, settings and search", async () => {
    const store = tempFolder();
    cpSync(`fixtures/stores/${name}`, store, { recursive: true });
    const { documents, forgotten, locators } = JSON.parse(readFileSync(`${store}/contents.json`, "utf8"));
    const archive = await localArchive(store);

    expect(await exported(archive)).toEqual(documents);
    for (const { locator, status, text } of locators)
      expect(await archive.recall({ locator })).toMatchObject({ status, text });
    expect((await archive.put([...documents, forgotten])).map(({ status }) => status)).toEqual([
      ...documents.map(() => "duplicate"),
      "forgotten",
    ]);
    expect(await archive.retention()).toEqual([{ days: 36_500, kind: "tool-result" }]);
    expect(idsOf(await archive.search({ query: "src/checkout/total.ts", project: "old-shop" }))).toEqual(["build log"]);
    expect(idsOf(await archive.latest({ relation: "latest-question", session: "fork" }))).toEqual(["question"]);
    expect((await archive.sessions()).sessions.map(({ session }) => session)).toContain("fork");
    const [{ locator }] = (await archive.search({ query: "src/checkout/total.ts" })).hits;
    expect((await archive.show({ target: locator })).turns.map(({ documentId }) => documentId)).toContain("build log");

    const digest = await archive.indexDigest();
    await archive.reindex();
    expect(await archive.indexDigest(), "an index that is built differently needs a new INDEX_FORMAT").toBe(digest);
  });
});
