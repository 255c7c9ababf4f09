import { cpSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { translationOf } from "../../../archive/index/formats.js";
import { pairId, termId } from "../../../archive/index/term-ids.js";
import { doc, idsOf, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

const request = { query: "src/checkout/total.ts", project: "old-shop", waitMs: 0 };

it("answers from an index of an earlier format until it is upgraded, across a restart and new writes", async () => {
  const store = tempFolder();
  cpSync("fixtures/stores/format-2", store, { recursive: true });
  const first = await localArchive(store);
  const during = await first.search(request);
  expect(during).toMatchObject({ hits: [{ documentId: "build log" }], rebuilding: expect.any(Number) });
  await first.close();

  const archive = await localArchive(store);
  await archive.put([doc("new", "written meanwhile")]);
  for (let result = during; result.rebuilding; ) {
    result = await archive.search(request);
    expect(idsOf(result)).toEqual(["build log"]);
  }
  expect(idsOf(await archive.search({ query: "meanwhile" }))).toEqual(["new"]);
  const { documents } = JSON.parse(readFileSync(`${store}/contents.json`, "utf8"));
  const query = documents.find(({ id }) => id === "question").text;
  expect(idsOf(await archive.search({ query, roles: ["user"] }))[0]).toBe("question");
});

it("looks in a segment of format 1 for the terms that its folding gave", () => {
  const idIn = translationOf("die Straße");
  const [die, now, then] = ["die", "strass", "straße"].map((term) => termId("text", term));
  expect([die, now, pairId(die, now)].map((id) => idIn({ format: 1 }, id))).toEqual([die, then, pairId(die, then)]);
  expect(idIn({}, now)).toBe(now);
});
