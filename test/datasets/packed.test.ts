import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { datasetFault, jsonLines, readDataset } from "../support/datasets.js";
import { tempFile } from "../support/files.js";
import { BEIR_FILES, folderOf, under, zipOf } from "../support/packed.js";

const SUITE = jsonLines([
  { type: "suite", format: 1, name: "s" },
  { type: "document", id: "d", project: "p", session: "s", kind: "message", createdAt: 1, text: "é".repeat(400_000) },
  { type: "case", id: "c", project: "p", query: "?", gold: [{ documentId: "d" }] },
]);

it.each([
  ["gzip", gzipSync(SUITE)],
  ["gzip in two members", Buffer.concat([gzipSync(SUITE.slice(0, 9)), gzipSync(SUITE.slice(9))])],
  ["zip", zipOf({ "suite.jsonl": SUITE, "__MACOSX/._suite.jsonl": "x" })],
  ["gzip in zip", zipOf({ "suite.jsonl.gz": gzipSync(SUITE) })],
])("reads a file in %s, whatever its name", async (_, bytes) => {
  const path = tempFile("data", bytes);
  const packed = await readDataset(path);
  expect(packed.all).toEqual((await readDataset(tempFile("data", SUITE))).all);
  expect(packed.files).toEqual([path]);
});

it("reads a BEIR folder that is zipped, or whose files are gzipped", async () => {
  const plain = (await readDataset(folderOf(BEIR_FILES))).all.slice(1);
  const gzipped = Object.entries(BEIR_FILES).map(([name, text]) => [`${name}.gz`, gzipSync(text)]);
  expect((await readDataset(folderOf(Object.fromEntries(gzipped)))).all.slice(1)).toEqual(plain);
  for (const files of [BEIR_FILES, under("cars", BEIR_FILES)]) {
    const { name, all } = await readDataset(tempFile("cars.zip", zipOf(files)));
    expect([name, all.slice(1)]).toEqual(["cars", plain]);
  }
});

it.each([
  ["a cut gzip file", gzipSync(SUITE).subarray(0, -9), /damaged gzip file.*cut short/],
  ["a cut zip file", zipOf(BEIR_FILES).subarray(0, -30), /damaged zip file.*cut short/],
  ["a wrong checksum", zipOf(BEIR_FILES, { checksum: () => 1 }), /does not match its checksum/],
  [
    "an entry above the folder",
    zipOf({ ...BEIR_FILES, "a/../../x": "" }),
    /points outside its folder.*a\/\.\.\/\.\.\/x/,
  ],
  ["the same with backslashes", zipOf({ ...BEIR_FILES, "..\\x": "" }), /points outside its folder/],
  ["an absolute entry", zipOf({ ...BEIR_FILES, "/x": "" }), /points outside its folder/],
  ["a link", zipOf(BEIR_FILES, { mode: 0o120777 }), /points outside its folder.*link corpus.jsonl/],
  ["a workbook", zipOf({ "[Content_Types].xml": "", "xl/workbook.xml": "" }), /save its sheet as "CSV UTF-8"/],
])("refuses %s", async (_, bytes, message) => {
  expect((await datasetFault(tempFile("data", bytes))).message).toMatch(message);
});
