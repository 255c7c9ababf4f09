import { expect, it } from "vitest";
import { parseQuery } from "../../../archive/search/query.js";
import { doc, idsOf, localArchive } from "../../support/archive.js";

const log = (lines: number) => Array.from({ length: lines }, (_, at) => `step${at} of worker ${at} ready`).join("\n");

it("weighs the words that a long query repeats, and those of its title", () => {
  const { terms } = parseQuery(`Leak\nthe pool and the pools and a socket\n${log(10)}`);
  expect(Object.fromEntries(terms)).toMatchObject({ leak: 2.5, pool: 1.5, socket: 1 });
});

it("finds what the middle of a huge query speaks of, whatever rare words other projects share with it", async () => {
  const archive = await localArchive();
  await archive.put([
    ...["keychain locked", "keychain", "locked", "worker ready", "worker is ready"].map((text) => doc(text, text)),
    doc("elsewhere", log(300), { project: "other" }),
  ]);
  const query = `${log(5000)}\nthe keychain was locked\n${log(5000)}`;
  expect(idsOf(await archive.search({ query, project: "p" }))).toContain("keychain locked");
  expect(parseQuery(query).terms.size).toBeLessThanOrEqual(2000);
});
