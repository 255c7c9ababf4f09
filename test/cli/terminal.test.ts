import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { safeFor } from "../../text/printable.js";
import { daemonArchive, doc, tempStore } from "../support/archive.js";
import { cliPath } from "../support/cli.js";
import { tempFolder } from "../support/files.js";

const CONTROLS = `${String.fromCharCode(...Array(0xa0).keys())}\u2028\u202e`;
const ACTIVE = /(?![\n\t])[\p{Cc}\u2028\u202e]/u;

it("spells every control for a terminal, keeping the value of JSON, and leaves a pipe's text alone", () => {
  const value = { [CONTROLS]: [`\\${CONTROLS}`, "é😀"] };
  const shown = safeFor({ isTTY: true }, JSON.stringify(value, null, 2));
  expect(shown).not.toMatch(ACTIVE);
  expect(JSON.parse(shown)).toEqual(value);
  expect(safeFor({ isTTY: true }, CONTROLS)).not.toMatch(ACTIVE);
  expect(safeFor({}, CONTROLS)).toBe(CONTROLS);
});

const onTerminal = (args: string[]) => {
  const line = [process.execPath, cliPath, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  return spawnSync("script", ["-qec", line, "/dev/null"], { encoding: "utf8" }).stdout.replaceAll("\r\n", "\n");
};

const noTerminal = process.platform !== "linux" || spawnSync("script", ["--version"]).status !== 0;

it.skipIf(noTerminal)("writes JSON to a real terminal without controls", async () => {
  const store = tempStore();
  const text = "kumquat \u009b2J \u007f \u202e";
  await (await daemonArchive(store)).put([doc("a", text)]);
  const query = "SELECT chr(155) AS c, ('[1,' || chr(13) || '2]')::JSON AS j";
  const shown = [
    onTerminal(["export", "--all", "--store", store]),
    onTerminal(["search", "--all", "kumquat", "--json", "--store", store]),
    onTerminal(["sql", query, "--format", "json", "--out", tempFolder()]),
  ];
  expect(shown.join("")).not.toMatch(ACTIVE);
  expect(shown.map((json) => JSON.parse(json))).toMatchObject([
    { text },
    { hits: [{ snippet: expect.stringContaining("\u009b2J") }] },
    [{ c: "\u009b", j: [1, 2] }],
  ]);
});
