import { beforeAll, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

const TEXTS = {
  prompt: "the password prompt hangs over ssh",
  reset: "I want to reset the password by mail",
  typo: "my pasword manager is slow",
  migration: "the migration is necessary for kubernetes",
  serve: "we serve the red state table",
  serde: "the serde derive is slow",
  russian: "откатили транзакцию вчера",
};

let archive: Awaited<ReturnType<typeof localArchive>>;
const search = (query, rest = {}) => archive.search({ query, project: "p", ...rest });
beforeAll(async () => {
  archive = await localArchive();
  const elsewhere = doc("elsewhere", "promt for the walrus", { project: "other" });
  await archive.put([...Object.entries(TEXTS).map(([id, text]) => doc(id, text)), elsewhere]);
});

it.each([
  ["pasword promt", "prompt", ["password", "prompt"]],
  ["Migartions?", "migration", ["migrations"]],
  ["neccesary", "migration", ["necessary"]],
  ["kuberentes", "migration", ["kubernetes"]],
  ["password hnags", "prompt", ["hangs"]],
  ["reset mial", "reset", ["mail"]],
  ["транзкацию", "russian", ["транзакцию"]],
])("corrects %s", async (query, id, words) => {
  const result = await search(query);
  expect([idsOf(result)[0], result.corrections?.map(({ searched }) => searched)]).toEqual([id, words]);
});

it("searches for both where the history has the typo too and no other word decides", async () => {
  const result = await search("pasword");
  expect(result.corrections).toEqual([{ typed: "pasword", searched: "password", isKept: true }]);
  expect(idsOf(result)).toEqual(["typo", "prompt", "reset"]);
});

it.each([
  "stale",
  "serde",
  "redis",
  '"promt"',
  "promt_id",
  "src/promt.ts",
  "userPromt",
  "PROMT",
  "walrsu",
  "wasnt there",
  "defaced1",
])("leaves %s as it is", async (query) => {
  expect(await search(query)).not.toHaveProperty("corrections");
});
