import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Effect, Fiber } from "effect";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { addDataset, datasetsIn, getDataset } from "../../../datasets/catalogue/acquire.js";
import { cacheFolder, findCached, listCached } from "../../../datasets/catalogue/cache.js";
import { catalogueEntry } from "../../../datasets/catalogue/catalogue.js";
import { touchedLines } from "../../../datasets/catalogue/swe-bench.js";
import { readCodingLabels } from "../../../datasets/coding-history.js";
import { hashText } from "../../../text/files.js";
import { jsonLines, readDataset } from "../../support/datasets.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { BEIR_FILES, folderOf, parquetOf, under, zipOf } from "../../support/packed.js";
import { gitIn, repository, run } from "../../support/repositories.js";
import { claude, githubToken, importing } from "../../support/transcripts.js";

let notes: string[];
const reporter = { start: () => Effect.succeed(() => {}), note: (text) => Effect.sync(() => void notes.push(text)) };
beforeEach(() => {
  notes = [];
  process.env.RECALLGATE_DATASETS = tempFolder();
});

/** No test may reach a publisher, so every address is replaced. */
const getting = (name, from, options = {}) => {
  expect(from.length).toBeGreaterThanOrEqual(Math.min(1, catalogueEntry(name).downloads.length));
  return getDataset(catalogueEntry(name), { from, cloneFrom: `file://${tempFolder()}`, ...options }, reporter);
};
const get = (name, from, options?) => run(Effect.zipRight(getting(name, from, options), findCached(name)));
const add = (name, path, options = {}) =>
  run(Effect.zipRight(addDataset(name, path, options, reporter), findCached(name)));
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

const LOCOMO = Buffer.from(
  JSON.stringify([
    {
      sample_id: "c",
      conversation: {
        session_1_date_time: "1:56 pm on 8 May, 2023",
        session_1: [{ dia_id: "D1:1", speaker: "A", text: "cats ".repeat(600) }],
      },
      qa: [{ question: "Pets?", evidence: ["D1:1"] }],
    },
  ]),
);

/** A server on loopback. Of each answer it sends `limit(n)` bytes, and then breaks off or, with `stall`, waits. */
const serve = async (body: () => Buffer, { limit = (_n: number) => Infinity, ranges = true, stall = false } = {}) => {
  const asked: Array<string | undefined> = [];
  const server = createServer(({ headers }, response) => {
    const [bytes, most] = [body(), limit(asked.push(headers.range))];
    const etag = `"${sha256(bytes)}"`;
    const from = ranges && headers["if-range"] === etag ? Number(/\d+/.exec(headers.range)[0]) : 0;
    const range = from > 0 && { "content-range": `bytes ${from}-${bytes.length - 1}/${bytes.length}` };
    response.writeHead(range ? 206 : 200, { etag, "content-length": bytes.length - from, ...range });
    if (from + most >= bytes.length) return void response.end(bytes.subarray(from));
    response.write(bytes.subarray(from, from + most), () => stall || setTimeout(() => response.destroy(), 50));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/data`, asked };
};

describe("a download", () => {
  it("is recorded with its hash, and is the same data set as a gzipped local copy", async () => {
    const { url } = await serve(() => LOCOMO);
    const got = await get("locomo", [`${url}?token=secret`]);
    expect(got).toMatchObject({ documents: 1, cases: 1, sources: [{ from: url, sha256: sha256(LOCOMO) }] });
    expect((await add("locomo", tempFile("x.gz", gzipSync(LOCOMO)))).fingerprint).toBe(got.fingerprint);
    expect(readdirSync(cacheFolder())).toEqual(["locomo"]);
  });

  it("goes on where the connection broke", async () => {
    const { url, asked } = await serve(() => LOCOMO, { limit: (n) => (n === 1 ? 1000 : Infinity) });
    await get("locomo", [url], { sha256: [sha256(LOCOMO)] });
    expect(asked).toEqual([undefined, "bytes=1000-"]);
  });

  it.each([
    ["goes on after an interruption", LOCOMO],
    ["starts again if the file has changed meanwhile", Buffer.from(String(LOCOMO).replaceAll("cats", "dogs"))],
  ])("%s", async (_, later) => {
    let body = LOCOMO;
    const { url, asked } = await serve(() => body, { limit: (n) => (n === 1 ? 1000 : Infinity), stall: true });
    const arrived = new Promise((resolve) => {
      const watching = { ...reporter, start: () => Effect.succeed(() => resolve(fiber)) };
      const fiber = Effect.runFork(getDataset(catalogueEntry("locomo"), { from: [url] }, watching));
    });
    await run(Fiber.interrupt(await arrived));
    expect(await run(listCached)).toEqual([]);
    body = later;
    expect((await get("locomo", [url])).sources[0].sha256).toBe(sha256(later));
    expect(asked).toEqual([undefined, "bytes=1000-"]);
  });

  const outside = zipOf({ ...under("scifact", BEIR_FILES), "../escaped": "x" });
  it.each([
    ["is cut", "locomo", LOCOMO, { limit: () => 1000, ranges: false }, [], /cut short after 1000 of \d+ bytes/],
    ["has a wrong hash", "locomo", LOCOMO, {}, ["0".repeat(64)], /sha256 hash is \w+, not 0{64}/],
    ["has not the publisher's hash", "scifact", zipOf(BEIR_FILES), {}, [], /md5 hash is \w+, not 5f7d1/],
    ["points outside", "scifact", outside, {}, [sha256(outside)], /^http:.*points outside its folder/],
    ["is a page", "locomo", Buffer.from("<html>Sign in</html>"), {}, [], /^http:.*is not LoCoMo/],
  ])("leaves nothing behind if it %s", async (_, name, body, serving, hashes, message) => {
    const { url } = await serve(() => body, serving);
    expect((await run(Effect.flip(getting(name, [url], { sha256: hashes })))).message).toMatch(message);
    expect(readdirSync(cacheFolder())).toEqual([]);
  });
});

describe("a local copy", () => {
  it("is the same data set as a folder and as an archive", async () => {
    const { fingerprint } = await add("scifact", folderOf(BEIR_FILES));
    const zipped = await add("scifact", tempFile("x.zip", zipOf(under("scifact", BEIR_FILES))));
    expect(zipped.fingerprint).toBe(fingerprint);
    expect((await readDataset(zipped.path)).cases).toHaveLength(1);
  });

  it("is found among other files, and by the name of its folder", async () => {
    const data = folderOf({ "LoCoMo/LICENSE.txt": "terms ".repeat(999), "LoCoMo/dev.json": LOCOMO, "other/x": "" });
    const found = await run(datasetsIn(data));
    expect([...found]).toEqual([["locomo", join(data, "LoCoMo")]]);
    expect((await add("locomo", found.get("locomo"))).cases).toBe(1);
  });

  it("replaces the earlier one only if it is sound and of the right kind", async () => {
    const earlier = await add("locomo", tempFile("x", LOCOMO));
    const cut = tempFile("cut.json", `${LOCOMO.subarray(0, -1)},{`);
    await expect(add("locomo", cut)).rejects.toThrow(/cut\.json, line 1.*not valid JSON/);
    await expect(add("locomo", folderOf(BEIR_FILES))).rejects.toThrow(/is not LoCoMo/);
    expect(await run(listCached)).toEqual([earlier]);
  });

  it("never replaces a folder that is not the cache's", async () => {
    folderOf({ "locomo/mine.txt": "" }, cacheFolder());
    await expect(add("locomo", tempFile("x", LOCOMO))).rejects.toThrow(/left as it is/);
    expect(readdirSync(join(cacheFolder(), "locomo"))).toEqual(["mine.txt"]);
  });

  it("may be the user's own table, under any name", async () => {
    const documents = folderOf({ "a.md": "cats" });
    const { path } = await add("pets", tempFile("q.csv", "question,expected\nCats?,a.md\n"), { documents });
    expect((await readDataset(path)).cases).toMatchObject([{ query: "Cats?", gold: [{ documentId: "a.md" }] }]);
  });
});

const published = async (repo, files, branch?) => {
  const host = tempFolder();
  const root = await repository(files, join(host, repo));
  if (branch) gitIn(root, "branch", branch);
  return { host, root };
};

describe("the coding history", () => {
  const said = [claude("user", "Why is it slow?"), claude("assistant", `The "Cache"\n was cold. ${githubToken}`)];
  const whole = jsonLines(said);
  const resumed = jsonLines([...said, claude("user", "Go on")].map((record) => ({ ...record, sessionId: "s2" })));
  const elsewhere = jsonLines([claude("user", "Hello", { sessionId: "s3", cwd: "/work/blog" })]);
  const checkpoint = (folder, session, text) =>
    under(folder, { "full.jsonl": text, "metadata.json": JSON.stringify({ session_id: session }) });
  const checkpoints = {
    ...checkpoint("aa/0", "s1", whole),
    ...checkpoint("bb/0", "s1", jsonLines(said.slice(0, 1))),
    ...checkpoint("cc/0", "s2", resumed),
    ...checkpoint("dd/0", "s3", elsewhere),
    ...checkpoint("ee/0", "../escaped", whole),
  };
  const question = { id: "d1", kind: "literal", question: "slow?", now: "2026-02-01" };
  const labels = (answer) => folderOf({ "questions.jsonl": jsonLines([{ ...question, answers: [answer] }]) });
  const publish = () => published("entireio/cli", checkpoints, "entire/checkpoints/v1");

  it("has the documents that import stores, and asks the largest project", async () => {
    const { path } = await add("coding-history", labels('"cache" was'), { repos: (await publish()).host });
    const { documents, cases } = await readDataset(path);
    const store = await importing();
    await store.run({ paths: [join(path, "transcripts")] });
    const stored = (await store.documents()).map(({ sources: _, ...document }) => ({ type: "document", ...document }));
    expect(documents).toEqual(stored);
    expect(documents).toHaveLength(4);
    expect(cases).toMatchObject([{ project: "/work/shop", answers: ['"cache" was'], before: Date.UTC(2026, 1, 1) }]);
  });

  it("is the same from sealed answers, and from sessions that are laid out already", async () => {
    const { host } = await publish();
    const plain = await add("coding-history", labels('"Cache" was'), { repos: host });
    const start = whole.indexOf('\\"Cache');
    const sealed = { session: "s1", start, end: start + 15, sha256: hashText('"cache" was') };
    const home = folderOf(
      under(".claude/projects/shop", { "s1.jsonl": whole, "s2.jsonl": resumed, "s3.jsonl": elsewhere }),
      labels(sealed),
    );
    expect((await add("coding-history", home)).fingerprint).toBe(plain.fingerprint);
    await expect(add("coding-history", labels({ ...sealed, start: 1 }), { repos: host })).rejects.toThrow(
      /none of its answers/,
    );
  });

  it("says which clone it lacks", async () => {
    await expect(add("coding-history", labels("x"))).rejects.toThrow(/a clone of entireio\/cli.*\n.*--repos DIR/);
    expect(readdirSync(cacheFolder())).toEqual([]);
  });

  it("is cloned, and takes the packaged labels, whose answers other sessions do not hold", async () => {
    const cloneFrom = `file://${(await publish()).host}`;
    await expect(get("coding-history", [], { cloneFrom })).rejects.toThrow(/"d001" was left out/);
    expect(gitIn(join(cacheFolder(), "_clones/entireio/cli"), "branch")).toContain("entire/checkpoints/v1");
  });

  it("ships no answer as text", async () => {
    const packaged = readFileSync("fixtures/coding-history/questions.jsonl", "utf8").trim().split("\n");
    const keys = packaged.flatMap((line) => JSON.parse(line).answers.map((answer) => Object.keys(answer).join()));
    expect(new Set(keys)).toEqual(new Set(["session,start,end,sha256"]));
    await expect(run(readCodingLabels("fixtures/coding-history"))).rejects.toThrow(/answers/);
  });
});

it("makes the same SWE-ContextBench of the published links and of links to files", async () => {
  const session = (id, task) => jsonLines([claude("user", `Fix this:\n instance_id: ${task}\n`, { sessionId: id })]);
  const { host } = await published("jiayuanz3/SWEContextBench", {
    "cases/SWEContextBench Lite Past Experience/aa.jsonl": session("aa-1", "shop-1"),
    "cases/SWEContextBench Lite Past Experience/bb.jsonl": session("bb-1", "shop-12"),
    "cases/SWEContextBench Lite/shop-3.json": JSON.stringify({ repo: "o/shop", problem_statement: "é".repeat(5000) }),
  });
  const links = ["shop-3", "not-lite"].map((id) => ({ related_instance_id: id, experience_instance_id: "shop-12" }));
  const table = readFileSync(await parquetOf("links.parquet", links));
  const got = await get("swe-contextbench", [(await serve(() => table)).url], { cloneFrom: `file://${host}` });
  expect((await readDataset(got.path)).cases).toMatchObject([{ query: "é".repeat(4000), goldSessions: ["bb-1"] }]);
  const folder = folderOf({ "cases.jsonl": jsonLines([{ id: "shop-3", gold_files: ["bb.jsonl"] }]) });
  expect((await add("swe-contextbench", folder, { repos: host })).fingerprint).toBe(got.fingerprint);
});

describe("repository tasks", () => {
  const patch = [
    ...["--- a/cart.py", "+++ b/cart.py", "@@ -4,5 +4,4 @@", " a", "-b", "--- a/not a header", "+c", " d", " e"],
    ...["@@ -20,0 +20,1 @@", "+f", "--- /dev/null", "+++ b/new.py", "@@ -0,0 +1 @@", "+g"],
    ...["--- a/CHANGES.md", "+++ b/CHANGES.md", "@@ -1 +1 @@", "-h", "\\ No newline at end of file", "+i"],
  ].join("\n");

  it("reads the lines that a patch touches", () => {
    expect(JSON.stringify([...touchedLines(patch)])).toBe('[["cart.py",[[5,6],[20,20]]],["CHANGES.md",[[1,1]]]]');
  });

  it("get their gold from the published patch, and their clones", async () => {
    const { host, root } = await published("o/shop", { "cart.py": "a\n" });
    const task = {
      instance_id: "t",
      repo: "o/shop",
      base_commit: gitIn(root, "rev-parse", "HEAD"),
      problem_statement: "Bug",
    };
    const table = readFileSync(await parquetOf("test.parquet", [{ ...task, patch }]));
    const { url } = await serve(() => table);
    await expect(get("swe-bench", [url])).rejects.toThrow(/could not clone file:.*o\/shop/);
    const got = await get("swe-bench", [url], { cloneFrom: `file://${host}` });
    expect(JSON.parse(readFileSync(got.path, "utf8"))).toMatchObject({ ...task, gold_files: ["cart.py"] });
    expect(gitIn(join(got.repos, "o/shop"), "rev-parse", "HEAD")).toBe(task.base_commit);

    const golden = { ...task, gold_files: ["cart.py"] };
    const folder = folderOf({
      "a.jsonl": jsonLines([golden]),
      "b.jsonl": jsonLines([{ ...golden, instance_id: "u", repo: "o/blog" }]),
    });
    expect(await add("swe-bench", folder, { repos: host })).toMatchObject({ cases: 1, repos: host });
    expect(notes.join("\n")).toMatch(/left out 1: .*a clone of o\/blog/);
    await expect(add("swe-bench", folder, { repos: tempFolder() })).rejects.toThrow(/clones of o\/shop, o\/blog/);
  });
});
