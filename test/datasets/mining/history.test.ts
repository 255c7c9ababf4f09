import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { daemonArchive, doc, tempStore } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";
import { recallgate } from "../../support/in-process.js";
import { mine } from "../../support/mining.js";

test("an exact case's gold is every holder of a rare anchor in its project", async () => {
  const cases = await mine([
    doc("path", "é /home/ann/shop/src/cart/total.ts"),
    doc("longer", "xsrc/cart/total.tsx"),
    doc("elsewhere", "src/cart/total.ts", { project: "q" }),
    doc("symbol", "parseConfig and PARSECONFIG"),
    doc("full", "commit 8a0ac12c5aaf646b750b045812b27415fdf80e24"),
    doc("short", "as of 8a0ac12."),
    doc("error", "TypeError: cannot read the missing cart"),
    ...[1, 2, 3, 4].map((at) => doc(`common ${at}`, "loadSettings")),
  ]);
  const golds = Object.fromEntries(
    cases.filter(({ project }) => project === "p").map(({ query, gold }) => [query, gold]),
  );
  expect(golds).toEqual({
    "src/cart/total.ts": [{ documentId: "path", start: 18, end: 35 }],
    "xsrc/cart/total.tsx": [expect.objectContaining({ documentId: "longer" })],
    TypeError: [{ documentId: "error", start: 0, end: 9 }],
    parseConfig: [{ documentId: "symbol" }],
    "8a0ac12c5aaf646b750b045812b27415fdf80e24": [
      { documentId: "full", start: 7, end: 47 },
      { documentId: "short", start: 6, end: 13 },
    ],
    "TypeError: cannot read the missing cart": [{ documentId: "error", start: 0, end: 39 }],
  });
});

const NAMES = "roundHalfEven in src/cart/total.ts";
const QUERY = "the totals are off by a cent again";
const episode = ({ query = QUERY, gap = 200, reply = NAMES, sourceAt = 1, copies = 0 } = {}) =>
  [
    ["source", NAMES, sourceAt, "tool"],
    ...Array.from({ length: copies }, (_, at) => [`copy ${at}`, NAMES, 1, "tool"]),
    ["gap", "word ".repeat(gap), 2, "tool"],
    ["ask", query, 3, "user"],
    ["reply", reply, 4, "assistant"],
    ["bystander", "someOtherName", 5, "tool"],
  ].map(([id, text, createdAt, role]) => doc(id, text, { session: "s", createdAt, role }));

test("a later-use case asks a user's message of the history before it", async () => {
  expect(await mine(episode(), { only: "later-use" })).toMatchObject([
    { query: QUERY, before: 3, gold: [{ documentId: "source" }], tags: ["later-use", "same-session"] },
  ]);
});

test.each([
  ["the source is still in the window", { gap: 20 }],
  ["the message names the identifiers", { query: `${QUERY} in ${NAMES}` }],
  ["the assistant uses only one of them", { reply: "roundHalfEven" }],
  ["the source is not older than the message", { sourceAt: 3 }],
  ["the identifiers are common", { copies: 3 }],
  ["the message says nothing", { query: "go on" }],
])("there is no later-use case if %s", async (_, change) => {
  await expect(mine(episode(change), { only: "later-use" })).rejects.toThrow("give no case");
});

test("the command writes the same private file each time, and none if it fails", async () => {
  const [store, folder] = [tempStore(), tempFolder()];
  const output = join(folder, "mine.jsonl");
  await (await daemonArchive(store)).put([
    ...episode(),
    doc("old", "retiredSymbol"),
    doc("new", "gone", { supersedes: "old" }),
  ]);
  const run = (...flags: string[]) =>
    recallgate(["mine", "history", "--store", store, "--output", output, "--json", ...flags]);
  expect(await run("--project", "unknown")).toMatchObject({ code: 2, stderr: expect.stringContaining("no documents") });
  expect(readdirSync(folder)).toEqual([]);
  const first = (await run("--all", "--window", "100")).json();
  expect(first).toMatchObject({ documents: 6, tags: { exact: 3, "later-use": 1 } });
  expect((await run("--all", "--window", "100")).json()).toEqual(first);
  expect(readFileSync(output, "utf8")).not.toContain("retiredSymbol");
  expect(statSync(output).mode & 0o777).toBe(0o600);
});
