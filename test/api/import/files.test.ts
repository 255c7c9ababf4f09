import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Either } from "effect";
import { expect, test } from "vitest";
import { RecordFinder } from "../../../api/import/records.js";
import { doc } from "../../support/archive.js";
import { tempFile } from "../../support/files.js";
import { claude, importing, jsonLines } from "../../support/transcripts.js";

/** A zstd frame of one block that is stored raw (RFC 8878). */
const zstd = (text: string) => {
  const head = Buffer.from("28b52ffd0058000000", "hex");
  head.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([head, Buffer.from(text)]);
};

test("reads compressed and linked files once, and counts the files that it passes over", async () => {
  const { write, run, texts, folder } = await importing();
  const prompt = (text: string) => jsonLines(claude("user", text));
  writeFileSync(write("a.jsonl.zst"), Buffer.concat([zstd(prompt("one")), zstd(prompt("two"))]));
  writeFileSync(write("b.jsonl.gz"), gzipSync(prompt("three")));
  writeFileSync(write("cut.jsonl.zst"), zstd(prompt("lost")).subarray(0, 40));
  const elsewhere = join(tempFile("s2.jsonl", prompt("four")), "..");
  for (const [name, target] of Object.entries({ link: elsewhere, link2: elsewhere, loop: folder, void: "missing" }))
    symlinkSync(target, join(folder, name));
  write("s1/subagents/workflows/wf/journal.jsonl", { type: "started", agentId: "a" });
  write("history.jsonl", { session_id: "s", ts: 1, text: "hello" });
  write("notes.txt", {});
  const report = await run();
  expect(await texts()).toEqual(["one", "two", "three", "four"]);
  expect(report.duplicates).toBe(0);
  expect(report.skipped.map(({ reason }) => reason)).toEqual([
    "no such file or folder",
    expect.stringContaining("cannot be unpacked"),
  ]);
  expect(report.passedOver.map(({ files, example }) => [files, example.slice(folder.length + 1)])).toEqual([
    [1, "notes.txt"],
    [1, "s1/subagents/workflows/wf/journal.jsonl"],
    [1, "history.jsonl"],
  ]);
  expect((await run({ paths: [join(folder, "history.jsonl")] })).skippedLines).toBe(1);
});

const records = [doc("a", 'one } " \\'), doc("b", "{two")];
const [one, two] = records.map((record) => JSON.stringify(record));
const found = (text: string) => {
  const finder = new RecordFinder();
  const lines = text.split("\n").flatMap((line, at) => finder.read({ number: at + 1, text: Either.right(line) }));
  return [...lines, ...finder.end()].map((item) => item.record ?? item.line);
};

test.each([
  ["glued", one + two],
  ["padded", `\0\0${one} \ufeff${two}\0`],
  ["ended by CR", `${one}\r${two}\r`],
  ["an array", `[${one},${two}]`],
  ["an array of lines", `[${one},\n${two}]`],
  ["an indented array", JSON.stringify(records, null, 2)],
  ["indented", records.map((record) => JSON.stringify(record, null, "\t")).join("\n")],
])("finds records that are %s", (_, text) => expect(found(text)).toEqual(records));

test("names the line of what is no record, and keeps the records around it", () => {
  expect(found(`${one}${one.slice(0, 30)}${two}${one}`)).toEqual([records[0], 1, records[1], records[0]]);
  expect(found(`${one}\rnonsense\r${two}`)).toEqual([records[0], 2, records[1]]);
  expect(found(`[\n${one},\n{"id": oops},\n${two},\n{`)).toEqual([records[0], 3, records[1], 5]);
});
