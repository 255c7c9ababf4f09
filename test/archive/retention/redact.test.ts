import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { doc, exported } from "../../support/archive.js";
import { claude, githubToken, importing } from "../../support/transcripts.js";

test("masks stored secrets in place, on disk too, and an import does not bring them back", async () => {
  const { write, run, archive, store } = await importing();
  const long = `${"é ".repeat(2000)}${githubToken} after`;
  write("s1.jsonl", claude("user", "mysql -pZebrafish shop", { gitBranch: githubToken }), claude("assistant", long));
  write("plain.jsonl", doc("a", `old ${githubToken}`), doc("a", "new"));
  await run({ redact: false });
  const [{ locator }] = (await archive.search({ query: "mysql" })).hits;

  expect(await archive.redact({ project: "another" })).toEqual({ redacted: 0, documents: 0 });
  expect(await archive.redact({ dryRun: true })).toEqual({ redacted: 4, documents: 3 });
  expect(await archive.redact()).toEqual({ redacted: 4, documents: 3 });
  expect(await archive.redact()).toEqual({ redacted: 0, documents: 0 });

  const paths = readdirSync(store, { recursive: true, encoding: "utf8" }).map((name) => join(store, name));
  // Reading the lock would drop it.
  const files = paths.filter((path) => statSync(path).isFile() && !path.endsWith("LOCK"));
  expect(files.map((path) => readFileSync(path, "latin1")).join()).not.toMatch(/Zebrafish|Zq8Lw3Rt/);
  expect((await archive.search({ query: githubToken })).hits).toEqual([]);
  expect((await archive.recall({ locator })).text).toBe("mysql -p********* shop");

  rmSync(join(store, "transcripts"), { recursive: true });
  expect(await run({ redact: false })).toMatchObject({ documents: 0, duplicates: 4 });
  const mask = "[redacted]".padEnd(githubToken.length, "*");
  const all = await exported(archive);
  expect(all.map(({ text }) => text)).toEqual([
    `old ${mask}`,
    "new",
    "mysql -p********* shop",
    long.replace(githubToken, mask),
  ]);
  expect((await archive.put(all)).map(({ status }) => status)).toEqual(all.map(() => "duplicate"));
});
