// What a release offered must stay. Additions pass. `node scripts/contract.js CHECKOUT FILE` writes a release's list.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, it } from "vitest";
import { tempFolder } from "./support/files.js";

type Contract = Record<string, string[]>;

const KEPT = "fixtures/contract";
const read = (path: string): Contract => JSON.parse(readFileSync(path, "utf8"));
const entriesOf = (contract: Contract): string[] =>
  Object.entries(contract).flatMap(([heading, entries]) => [
    heading,
    ...entries.map((entry) => `${heading}: ${entry}`),
  ]);

const observed = join(tempFolder(), "contract.json");
beforeAll(() => promisify(execFile)(process.execPath, ["scripts/contract.js", ".", observed]).then(() => {}));

it.each(readdirSync(KEPT))("still offers everything in %s", (release) => {
  const offered = new Set(entriesOf(read(observed)));
  expect(entriesOf(read(join(KEPT, release))).filter((entry) => !offered.has(entry))).toEqual([]);
});
