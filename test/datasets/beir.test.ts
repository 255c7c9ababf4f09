import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { asSavedOnWindows, datasetFault, jsonLines, readDataset } from "../support/datasets.js";
import { tempFolder } from "../support/files.js";

const HEADER = "query-id\tcorpus-id\tscore\n";
const ROWS = '1\t7\t2\n1\t"say ""a"""\t1\n1\tgone\t1\n1\tb\t0\n2\tb\t0\n3\tgone\t1\n9\tb\t1\n';
const FILES = {
  "corpus.jsonl": jsonLines([
    { _id: 7, title: "Title", text: "body" },
    { _id: 'say "a"', text: "untitled" },
    { _id: "b", title: null, text: "" },
  ]),
  "queries.jsonl": jsonLines([1, 2, 3, 4].map((_id) => ({ _id, text: `query ${_id}` }))),
  "qrels/test.tsv": HEADER + ROWS,
};

const folder = (changes = {}, save = (text) => text) => {
  const root = tempFolder();
  mkdirSync(join(root, "qrels"));
  for (const [name, text] of Object.entries({ ...FILES, ...changes })) {
    if (text !== null) writeFileSync(join(root, name), save(text));
  }
  return root;
};
const contents = async (path) => (await readDataset(path)).all.slice(1);

it("reads the untidy parts of real sets", async () => {
  const root = folder();
  const { name, files, documents, cases, leftOut } = await readDataset(`${root}/`);
  expect([name, files.length]).toEqual([basename(root), 3]);
  expect(documents.map(({ id, session, text }) => [id, session, text])).toEqual([
    ["7", "7", "Title\nbody"],
    ['say "a"', 'say "a"', "untitled"],
    ["b", "b", ""],
  ]);
  expect(cases).toMatchObject([{ id: "1", query: "query 1" }]);
  expect(cases[0].gold.flatMap(Object.values)).toEqual(["7", 2, 'say "a"', 1, "gone", 1]);
  expect(leftOut.map(({ id }) => id)).toEqual(["2", "3", "4", "9"]);
});

it("gives the same without a header, from an only split of another name, and as saved on Windows", async () => {
  const clean = await contents(folder());
  expect(await contents(folder({ "qrels/test.tsv": ROWS }))).toEqual(clean);
  expect(await contents(folder({ "qrels/test.tsv": null, "qrels/dev.tsv": HEADER + ROWS }))).toEqual(clean);
  expect(await contents(folder({}, asSavedOnWindows))).toEqual(clean);
});

it("prefers the test split, and does not report the queries of other splits", async () => {
  const { cases, leftOut } = await readDataset(folder({ "qrels/dev.tsv": `${HEADER}4\tb\t1\n` }));
  expect([cases, leftOut].map((lines) => lines.map(({ id }) => id))).toEqual([["1"], ["2", "3", "9"]]);
});

it.each([
  [{ "qrels/test.tsv": null }, /qrels: holds no .tsv file/],
  [{ "qrels/test.tsv": null, "qrels/dev.tsv": ROWS, "qrels/train.tsv": ROWS }, /dev.tsv, train.tsv but no test.tsv/],
  [{ "queries.jsonl": null }, /has no queries.jsonl/],
  [{ "qrels/test.tsv": HEADER }, /holds no judgements/],
  [{ "qrels/test.tsv": `${HEADER}1\t7\thigh\n` }, /test.tsv, line 2, field "score"/],
  [{ "qrels/test.tsv": "1\t7\thigh\n1\tb\t1\n" }, /test.tsv, line 1, field "score"/],
  [{ "qrels/test.tsv": "1,7,1\n" }, /line 1, field "corpus-id".*tabs/],
  [{ "qrels/test.tsv": "1\t0\t7\t1\n" }, /line 1: has 4 columns/],
  [{ "corpus.jsonl": "" }, /no documents/],
  [{ "corpus.jsonl": '{"_id": 7, "text": ""}\n{"_id": "7", "text": ""}' }, /corpus.jsonl, line 2, field "_id"/],
  [{ "corpus.jsonl": '{"_id": 12345678901234567890, "text": ""}' }, /line 1, field "_id"/],
  [{ "queries.jsonl": '\n{"_id": "1"}' }, /queries.jsonl, line 2, field "text"/],
])("refuses %j", async (changes, message) => {
  expect((await datasetFault(folder(changes))).message).toMatch(message);
});

it("drops the query's own document, and hides ids by which that would lead to the answer", async () => {
  const paired = async (query, answer) => {
    const entries = [query, answer].map((_id) => ({ _id, text: "cars" }));
    const files = { "corpus.jsonl": jsonLines(entries), "queries.jsonl": jsonLines(entries.slice(0, 1)) };
    const { documents, cases } = await readDataset(folder({ ...files, "qrels/test.tsv": `${query}\t${answer}\t1` }));
    expect(cases).toMatchObject([{ id: query, ignore: [documents[0].id], gold: [{ documentId: documents[1].id }] }]);
    return JSON.stringify(documents);
  };
  expect(await paired("q1", "q2")).toContain('"q2"');
  expect(await paired("test-cars-pro02a", "test-cars-pro02b")).not.toContain("pro02");
});

it("has no official protocol", async () => {
  expect((await datasetFault(folder(), { protocol: "official" })).reason).toMatch(/only LongMemEval/);
});
