import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { cliPath, recallgate } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { recallgate as inProcess } from "../support/in-process.js";

const manyRows = () => ["sql", "FROM range(200000)", "--out", tempFolder(), "--format", "json"];

it("lists its commands, each of which has a help with an example", async () => {
  const names = [...(await recallgate(["--help"])).stdout.matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["run", "eval", "corpus"]));
  for (const name of names) {
    const { code, stdout } = await inProcess([name, "--help"]);
    expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Example:\\n.*recallgate ${name}`))]);
  }
});

it.each([
  [[], "a command is missing"],
  [["toString"], 'unknown command "toString"'],
  [["run", "slow"], "quick, nightly, release"],
  [["run", "quick", "--scale", "5k"], "10k, 100k, 1m"],
  [["corpus", "--scale", "10k"], "--output FILE is missing"],
])("exits 2 with a short message for %j", async (args, message) => {
  const { code, stdout, stderr } = await recallgate(args, { cwd: tempFolder() });
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
  expect(stderr.trimEnd().split("\n").length).toBeLessThan(3);
});

it("writes all of a large result to a pipe", async () => {
  expect((await recallgate(manyRows())).json()).toHaveLength(200_000);
});

it("ends quietly when the reader goes away", async () => {
  const child = spawn(process.execPath, [cliPath, ...manyRows()]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
});
