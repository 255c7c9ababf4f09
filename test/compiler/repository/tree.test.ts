import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Effect } from "effect";
import { afterEach, describe, expect, it, vi } from "vitest";
import { locate } from "../../../compiler/repository/git.js";
import { makeReader } from "../../../compiler/snapshot.js";
import { analyse, depthOf } from "../../../compiler/symbols/analysis.js";
import { tempFolder } from "../../support/files.js";
import { commit, gitIn, newCompiler, repository, run, SHOP, write } from "../../support/repositories.js";

const task = "The discount is missing from the total";
const cold = (repo: string) => run(newCompiler().compile({ repo, task }));
const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

afterEach(() => vi.restoreAllMocks());

describe("a warm result equals the cold one", () => {
  it("after a same-size edit with its time restored", async () => {
    const [repo, compiler] = [await repository(SHOP), newCompiler()];
    const file = join(repo, "src/cart.ts");
    utimesSync(file, 1000, 1000);
    // So that the file counts as settled, and only its inode can give the edit away.
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    await run(compiler.compile({ repo, task }));
    await write(repo, { "src/cart.ts": SHOP["src/cart.ts"].replace("- discount", "+ discount") });
    utimesSync(file, 1000, 1000);
    const warm = await run(compiler.compile({ repo, task }));
    expect(warm.text).toContain("+ discount");
    expect(warm).toEqual(await cold(repo));
  });

  it("after a branch switch", async () => {
    const [repo, compiler] = [await repository(SHOP), newCompiler()];
    gitIn(repo, "switch", "-c", "other");
    await commit(repo, { "src/cart.ts": null, "src/basket.ts": SHOP["src/cart.ts"] }, "Rename the discount's home");
    expect((await run(compiler.compile({ repo, task }))).files[0].path).toBe("src/basket.ts");
    gitIn(repo, "switch", "-");
    expect(await run(compiler.compile({ repo, task }))).toEqual(await cold(repo));
  });

  it("after each thing that leaves the known files as they are", async () => {
    const [repo, compiler] = [await repository(SHOP), newCompiler()];
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    const record = () => gitIn(repo, "-c", "user.name=a", "-c", "user.email=a@b", "commit", "--allow-empty", "-m", "x");
    const steps = [
      () => write(repo, { "src/new/discount.ts": "export const discount = 1;\n" }),
      () => write(repo, { ".git/info/exclude": "new/\n" }),
      record,
      () => [record(), gitIn(repo, "pack-refs", "--all")],
      () => gitIn(repo, "switch", "--detach", "HEAD~"),
    ];
    let before = await run(compiler.compile({ repo, task }));
    for (const step of steps) {
      await step();
      const warm = await run(compiler.compile({ repo, task }));
      expect(warm).not.toEqual(before);
      expect(warm).toEqual(await cold(repo));
      before = warm;
    }
  });

  it("after a folder becomes a repository of its own, and stops being one", async () => {
    const [outer, compiler] = [await repository(SHOP), newCompiler()];
    const repo = join(outer, "src");
    const root = async () => (await run(compiler.compile({ repo, task }))).repository.root;
    const first = await root();
    gitIn(repo, "init");
    expect(await root()).toBe(join(first, "src"));
    rmSync(join(repo, ".git"), { recursive: true });
    expect(await root()).toBe(first);
  });

  it("from the cache, after a parser upgrade, and with the cache damaged", async () => {
    const [repo, cache] = [await repository(SHOP), tempFolder()];
    const compiled = (version: string) => run(newCompiler(cache, version).compile({ repo, task }));
    const first = await compiled("1");
    const stored = () => filesIn(cache).filter(({ name }) => name !== "swept");
    const count = stored().length;
    expect([await compiled("1"), stored().length]).toEqual([first, count]);
    expect([await compiled("2"), stored().length]).toEqual([first, 2 * count]);
    for (const entry of stored()) writeFileSync(join(entry.parentPath, entry.name), "damaged");
    expect(await compiled("2")).toEqual(first);
  });
});

it("gives the same result through a symlink, a trailing slash and a subfolder", async () => {
  const repo = await repository(SHOP);
  const link = join(tempFolder(), "link");
  symlinkSync(repo, link);
  const expected = await cold(repo);
  for (const name of [link, `${repo}/`, join(link, "src")]) expect(await cold(name)).toEqual(expected);
});

it("leaves out and counts what is binary, minified, huge, secret or linked", async () => {
  const outside = tempFolder();
  writeFileSync(join(outside, "x.py"), "discount = 'outside'\n");
  const repo = await repository({
    ...SHOP,
    ".gitignore": "ignored.ts\n",
    "logo.png": "discount\0",
    "bundle.js": "discount(a,b);".repeat(200),
    "big.txt": "discount\n".repeat(130_000),
    "config/.env.local": "DISCOUNT=1",
    "deploy.yml": `discount: |\n  -----BEGIN RSA ${"PRIVATE"} KEY-----\n  ${"Qk".repeat(32)}`,
    "swapped/x.py": "discount = 1\n",
  });
  symlinkSync(join(outside, "x.py"), join(repo, "link.py"));
  rmSync(join(repo, "swapped"), { recursive: true });
  symlinkSync(outside, join(repo, "swapped"));
  await write(repo, { "ignored.ts": "const discount = 1;", "new.ts": "const discount = 2;" });
  const packet = await cold(repo);
  expect(packet.leftOut.files).toEqual({ binary: 1, minified: 1, huge: 1, secret: 2, symlink: 3 });
  expect(packet.files.map(({ path }) => path)).toEqual(["src/cart.ts", "new.ts"]);
  expect(packet.text).toContain("2 secret");
  expect(packet.fragments.filter(({ dirty }) => dirty).map(({ path }) => path)).toEqual(["new.ts"]);
});

it("runs nothing that the repository configures, and writes nothing into it", async () => {
  const repo = await repository({ ...SHOP, ".gitattributes": "* filter=x diff=x\n" });
  const [trace, script] = [join(tempFolder(), "ran"), join(tempFolder(), "script")];
  writeFileSync(script, `#!/bin/sh\ntouch ${trace}\ncat\n`, { mode: 0o755 });
  for (const name of [
    "core.fsmonitor",
    "filter.x.clean",
    "filter.x.smudge",
    "diff.external",
    "diff.x.textconv",
    "core.pager",
  ])
    gitIn(repo, "config", name, script);
  await write(repo, { "src/mail.py": "def sent(address):\n    return smtp.post(address)\n" });
  const state = () => filesIn(repo).map(({ parentPath, name }) => [name, statSync(join(parentPath, name)).mtimeMs]);
  const before = state();
  await cold(repo);
  await run(newCompiler().symbolChanges({ repo, from: "HEAD" }));
  expect([existsSync(trace), state()]).toEqual([false, before]);
});

it("takes CRLF that git checked out for clean, and a deleted file for dirty", async () => {
  const repo = await repository(SHOP);
  await write(repo, { "src/cart.ts": SHOP["src/cart.ts"].replaceAll("\n", "\r\n") });
  expect((await cold(repo)).repository.dirty).toBe(false);
  await write(repo, { "README.md": null });
  expect((await cold(repo)).repository.dirty).toBe(true);
});

it("explains a folder that is no repository, and works in an empty one", async () => {
  const repo = join(tempFolder(), "new");
  const failure = async () => (await run(Effect.flip(newCompiler().compile({ repo, task })))).message;
  expect(await failure()).toContain("no such folder");
  mkdirSync(repo);
  expect(await failure()).toContain("run git init");
  gitIn(repo, "init");
  expect((await cold(repo)).text).toBe("# new @ no commit (clean)\nThere are no files to read.\n");
  await write(repo, { "broken.ts": "function total( {{{ discount" });
  expect((await cold(repo)).fragments).toMatchObject([{ path: "broken.ts", commit: null, dirty: true }]);
});

it("names the files that are not UTF-8 or crash the parser, and goes on parsing the others", async () => {
  const repo = await repository({
    // The scanner of Ruby's grammar keeps a here document's name in too small a buffer.
    "a.rb": `discount = <<${"A".repeat(300)}\ntext\n`,
    "b.rb": "def total(discount)\nend\n",
    "mac.py": "def net(price):\r    return price\r",
  });
  writeFileSync(join(repo, "fee.py"), Buffer.from('discount = "Gebühr"\n', "latin1"));
  writeFileSync(join(repo, "other.py"), Buffer.from('label = "Gebühr"\n', "latin1"));
  writeFileSync(join(repo, "Wide.cs"), Buffer.from("\ufeffclass Discount {}", "utf16le"));
  const { warnings, text, symbols } = await cold(repo);
  expect(warnings).toEqual([
    "Not UTF-8, so some characters are shown wrongly: fee.py, other.py",
    "The parser failed, so these are read by lines: a.rb, mac.py",
    "Not UTF-8, and left out: Wide.cs",
  ]);
  for (const part of ["wrongly: fee.py\n", "by lines: a.rb\n", "discount = <<AAA"]) expect(text).toContain(part);
  expect(symbols).toContainEqual(expect.objectContaining({ path: "b.rb", name: "total" }));
});

it("shows a notebook's code under the file's own line numbers, however large its plots are", async () => {
  const outputs = [{ data: { "image/png": "QUJD".repeat(280_000) } }];
  const source = ["def total(discount):\n", '    return "5 %"\n'];
  const saved = JSON.stringify({ cells: [{ cell_type: "code", outputs, source }] }, null, 1);
  const { text, fragments } = await cold(await repository({ "a.ipynb": saved, "merging.ipynb": "<<<<<<< discount\n" }));
  const first = 1 + saved.split("\n").findIndex((line) => line.includes("def total"));
  expect(fragments).toContainEqual(expect.objectContaining({ symbol: "total", lines: [first, first + 1] }));
  for (const part of [source.join(""), "<<<<<<< discount"]) expect(text).toContain(part);
});

it("reads a blobless, sparse clone, counts what it lacks, and fetches nothing", async () => {
  const origin = await repository({ ...SHOP, "old/sale.ts": "export const discount = 1;\n" });
  await commit(origin, { "src/money.ts": "export const round = Math.round;\n" }, "Round the discount");
  gitIn(origin, "config", "uploadpack.allowFilter", "true");
  const repo = join(tempFolder(), "clone");
  gitIn(origin, "clone", "--filter=blob:none", "--sparse", pathToFileURL(origin).href, repo);
  gitIn(repo, "sparse-checkout", "set", "src");
  const objects = gitIn(repo, "count-objects", "-v");
  for (const [commit, absent] of [
    [undefined, 1],
    ["HEAD", 1],
    ["HEAD~1", 2],
  ]) {
    const { files, leftOut, repository } = await run(newCompiler().compile({ repo, task, commit }));
    expect([files[0].path, leftOut.files, repository.dirty]).toEqual(["src/cart.ts", { absent }, false]);
  }
  expect(gitIn(repo, "count-objects", "-v")).toBe(objects);
});

it("analyses a large repository on threads as it does in one", async () => {
  const prose = (at: number) => `Note ${at} is about nothing much at all\n`.repeat(24_000);
  const notes = Object.fromEntries([1, 2, 3, 4, 5].map((at) => [`notes/${at}.txt`, prose(at)]));
  const repo = await repository({ ...SHOP, ...notes });
  const { files } = await run(makeReader(await run(locate(repo)), tempFolder(), "1").snapshot());
  expect(files).toHaveLength(9);
  for (const { path, analysis } of files.filter(({ path }) => path in SHOP))
    expect(analysis).toEqual(await analyse(path, Buffer.from(SHOP[path]), depthOf(path)));
});
