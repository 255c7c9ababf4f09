import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Effect, FastCheck } from "effect";
import { expect, test } from "vitest";
import { delimit } from "../../../text/delimit.js";
import { doc, exported } from "../../support/archive.js";
import { CWD, claude, claudeCall, claudeResult, githubToken, importing, jsonLines } from "../../support/transcripts.js";

const prompts = (...texts: string[]) => texts.map((text) => claude("user", text));

test("stores a line of 9 MiB whole, and its neighbours", async () => {
  const { write, run, texts, archive } = await importing();
  const long = `${"filler words ".repeat(730_000)}needleAtTheEnd`;
  write("s1.jsonl", claude("user", "before"), claudeResult("t", long), claude("user", "after"));
  expect(await run()).toMatchObject({ documents: 3, skipped: [] });
  expect((await texts()).map(({ length }) => length)).toEqual([6, long.length, 5]);
  expect((await archive.search({ query: "needleAtTheEnd", waitMs: 60_000 })).hits).toHaveLength(1);
});

test("reports a cut line by its number, and reads half a last line once it is whole", async () => {
  const { folder, run, documents } = await importing();
  const path = join(folder, "s1.jsonl");
  const [one, cut, two, glued, three, four] = prompts("one", "cut", "two", "glued", "three", "four").map((record) =>
    jsonLines(record),
  );
  writeFileSync(path, `${one}${cut.slice(0, 40)}\n${two}${cut.slice(0, 40)}${glued}${three.slice(0, 50)}`);
  expect(await run()).toMatchObject({
    documents: 3,
    unfinished: 1,
    skipped: [
      { path, line: 2 },
      { path, line: 4 },
    ],
  });
  appendFileSync(path, three.slice(50, -1));
  expect(await run()).toMatchObject({ documents: 1, records: 1, unfinished: 0, skipped: [] });
  appendFileSync(path, `\n${four}`);
  expect(await run()).toMatchObject({ documents: 1, resumed: 1, skipped: [] });
  expect((await documents()).map(({ text, sources, project }) => [text, sources[0].line, project])).toEqual(
    [
      ["one", 1],
      ["two", 3],
      ["glued", 4],
      ["three", 5],
      ["four", 6],
    ].map((found) => [...found, CWD]),
  );
});

test("gives the same documents wherever the writing of a file is interrupted", async () => {
  const { folder, run, archive } = await importing();
  let round = 0;
  await FastCheck.assert(
    FastCheck.asyncProperty(FastCheck.array(FastCheck.nat(1200), { maxLength: 5 }), async (cuts) => {
      const [path, cwd] = [join(folder, `${++round}.jsonl`), `project ${round}`];
      const records = [
        ...prompts("añadir 🎉", "again", "again"),
        claudeCall("m", "mcp__recallgate__recall", {}),
        claudeResult("m", "ours"),
        claudeResult("t", "theirs"),
      ];
      const bytes = Buffer.from(jsonLines(...records.map((record) => ({ ...record, cwd }))));
      let written = 0;
      for (const cut of [...cuts.sort((a, b) => a - b), Number.POSITIVE_INFINITY]) {
        appendFileSync(path, bytes.subarray(written, cut));
        written = cut;
        await run({ paths: [path] });
      }
      const stored = await exported(archive, { project: cwd });
      expect(stored.map(({ text, sources }) => `${sources[0].line} ${text}`)).toEqual([
        "1 añadir 🎉",
        "2 again",
        "3 again",
        "6 theirs",
      ]);
    }),
    { seed: 5, numRuns: 20 },
  );
});

test.each(["before", "after"])("loses and repeats nothing when it ends just %s a commit", async (when) => {
  const { write, run, call, archive } = await importing();
  write("s1.jsonl", ...prompts("one", "two"));
  const dying = (name, ...rest) =>
    name === "put"
      ? Effect.zipRight(when === "after" ? call(name, ...rest) : Effect.void, Effect.interrupt)
      : call(name, ...rest);
  await expect(run({ through: dying })).rejects.toThrow();
  expect((await run()).documents).toBe(when === "after" ? 0 : 2);
  expect((await exported(archive)).map(({ text }) => text)).toEqual(["one", "two"]);
});

test("ends lines at line feeds only", async () => {
  const { write, run, texts } = await importing();
  expect(readFileSync(write("s1.jsonl", ...prompts("a\u2028b\u2029c")), "utf8")).toContain("\u2028");
  await run();
  expect(await texts()).toEqual(["a\u2028b\u2029c"]);
});

test("stays right when a file is rewritten, truncated or moved", async () => {
  const { write, run, texts, folder } = await importing();
  const [one, two, six, ten, last] = prompts("one", "two", "six", "ten", "a longer last one");
  const path = write("s1.jsonl", one, two);
  await run();
  const { atime, mtime } = statSync(path);
  utimesSync(write("s1.jsonl", one, six), atime, mtime);
  expect(await run()).toMatchObject({ documents: 1, resumed: 0 });
  write("s1.jsonl", ten, six, last);
  expect(await run()).toMatchObject({ documents: 2, resumed: 0 });
  write("s1.jsonl", ten);
  expect(await run()).toMatchObject({ documents: 0, duplicates: 1 });
  renameSync(path, join(folder, "moved.jsonl"));
  expect(await run()).toMatchObject({ documents: 0, duplicates: 1 });
  expect(await texts()).toEqual(["one", "two", "six", "ten", "a longer last one"]);
});

test("trusts no note that is damaged, or that was made for another database", async () => {
  const [first, second] = [await importing(), await importing()];
  first.write("s1.jsonl", ...prompts("one"));
  await first.run();
  const notes = join(second.store, "transcripts");
  renameSync(join(first.store, "transcripts"), notes);
  expect((await second.run({ paths: [first.folder] })).documents).toBe(1);
  for (const name of readdirSync(notes)) writeFileSync(join(notes, name), "\n{");
  expect(await second.run({ paths: [first.folder] })).toMatchObject({ documents: 0, duplicates: 1 });
});

test("does not bring back what was forgotten, from any file or with other redaction", async () => {
  const { write, run, archive, texts, store } = await importing();
  const records = prompts(`use ${githubToken}`);
  write("s1.jsonl", ...records);
  await run();
  await archive.forget({ session: "s1" });
  rmSync(join(store, "transcripts"), { recursive: true });
  write("copy.jsonl", ...records.map((record) => ({ ...record, timestamp: "2027-01-01T00:00:00Z" })));
  expect(await run({ redact: false })).toMatchObject({ documents: 0, forgotten: 2 });
  expect(await texts()).toEqual([]);
});

test("does not store its own hints and recall results again", async () => {
  const { write, run, texts } = await importing();
  const old = delimit("an old decision", { locator: "rg1" });
  write(
    "s1.jsonl",
    claude("user", `What now?\n${old}`),
    { ...claude("attachment", ""), attachment: { type: "hook_additional_context", content: [old] } },
    claudeCall("a", "mcp__recallgate__search", { query: "decision" }),
    claudeResult("a", '{"hits":[]}'),
    claudeResult("renamed", [{ type: "text", text: JSON.stringify({ text: old, provenance: {} }) }]),
    claudeCall("b", "Bash", { command: "npx recallgate recall rg1 2>&1 | head" }),
    claudeResult("b", "an old decision"),
    claudeResult("wrapped", JSON.stringify({ status: "resolved", text: "an old decision" }, null, 2)),
    claudeCall("c", "Bash", { command: "recallgate search x && make" }),
    claudeResult("c", `${old}make: done`),
  );
  await run();
  expect(await texts()).toEqual(["What now?\n", "Bash\ncommand: recallgate search x && make", "make: done"]);
});

test("takes documents as they are, and in the background not at all", async () => {
  const { write, run, texts } = await importing();
  write("documents.jsonl", doc("a", githubToken));
  expect((await run({ automatic: true })).documents).toBe(0);
  await run();
  expect(await texts()).toEqual([githubToken]);
});
