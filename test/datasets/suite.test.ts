import { join } from "node:path";
import { expect, it } from "vitest";
import { asSavedOnWindows, datasetFault, jsonLines, readDataset } from "../support/datasets.js";
import { tempFile, tempFolder } from "../support/files.js";

const header = { type: "suite", format: 1, name: "tiny" };
const newer = { ...header, format: 2 };
const document = {
  type: "document",
  id: "d",
  project: "p",
  session: "s",
  kind: "message",
  createdAt: 5,
  text: "é\u2028",
};
const question = { type: "case", id: "c", project: "p", query: "?", gold: [{ documentId: "d", start: 0, end: 5 }] };
const withGold = (...gold) => [newer, document, { ...question, gold }];

it("reads a suite under any file name, in any order, also as saved on Windows", async () => {
  const lines = [header, question, document];
  for (const text of [jsonLines(lines), asSavedOnWindows(jsonLines(lines))]) {
    const path = tempFile("locomo.txt", text);
    expect(await readDataset(path)).toMatchObject({ name: "tiny", format: "suite", files: [path], all: lines });
  }
});

it.each([
  ["no header", [document, question], 1, "type"],
  ["a newer format", [{ ...header, format: 3 }], 1, "format"],
  ["a second header", [header, document, header], 3, "type"],
  ["an unknown type", [header, { ...document, type: "doc" }], 2, "type"],
  ["a bad time", [header, { ...document, createdAt: "01/02/2024" }], 2, "createdAt"],
  ["a missing query", [header, document, { ...question, query: undefined }], 3, "query"],
  ["a repeated case id", [header, document, question, question], 4, "id"],
  ["an unknown project", [header, { ...question, project: "q" }, document], 2, "project"],
  [
    "gold in another project",
    [...withGold({ documentId: "e" }), { ...document, id: "e", project: "q" }],
    3,
    "gold[0].documentId",
  ],
  ["a range past the last byte", withGold({ documentId: "d", start: 0, end: 6 }), 3, "gold[0].end"],
  ["a range past a later version", [header, document, question, { ...document, text: "x" }], 3, "gold[0].end"],
  ["an empty range", withGold({ documentId: "d", start: 2, end: 2 }), 3, "gold[0].end"],
  ["half a range", withGold({ documentId: "d", end: 2 }), 3, "gold[0].start"],
  ["repeated gold", withGold({ documentId: "d" }, { documentId: "d" }), 3, "gold[1]"],
  ["no relevant gold", withGold({ documentId: "d", relevance: 0 }), 3, "gold"],
  ["an unknown session", [header, document, { ...question, goldSessions: ["t"] }], 3, "goldSessions[0]"],
  ["no label at all", [header, document, { ...question, gold: undefined, answers: [] }], 3, "gold"],
  ["a quote that is not there", withGold({ documentId: "d", quote: "e" }), 3, "gold[0].quote"],
  [
    "a quote of an earlier version",
    [...withGold({ documentId: "d", quote: "É" }), { ...document, text: "x" }],
    3,
    "gold[0].quote",
  ],
  ["a blank answer", [{ ...header, format: 2 }, document, { ...question, answers: [" "] }], 3, "answers[0]"],
  ["an unknown stale document", [newer, document, { ...question, mustNot: ["e"] }], 3, "mustNot[0]"],
  ["gold that must not be returned", [newer, document, { ...question, mustNot: ["d"] }], 3, "mustNot[0]"],
  ["a recall without gold", [header, document, { ...question, gold: [], recall: "é" }], 3, "gold"],
  ["an unknown metric", [{ ...header, format: 2, metrics: ["recall@101"] }], 1, "metrics[0]"],
])("names the line and the field of %s", async (_, lines, line, field) => {
  const path = tempFile("suite.jsonl", jsonLines(lines));
  const error = await datasetFault(path);
  expect([error.path, error.line, error.field]).toEqual([path, line, field]);
});

it.each([
  ["", /is empty/],
  ["\uFEFF[ ]\n", /is empty/],
  [jsonLines([header]), /no documents and no cases/],
  [jsonLines([header, document]), /it has no cases/],
  [`${jsonLines([header, document])}{"type": "ca`, /line 3: is not valid JSON/],
  [JSON.stringify([header, document, question]), /JSON Lines/],
  ['{"_id": "1", "text": "x"}', /name the folder/],
  ['{"id": 1}', /no known data set/],
  ["some,thing\n", /line 1: has no column "question"/],
])("refuses the file %j", async (text, message) => {
  expect((await datasetFault(tempFile("data", text))).message).toMatch(message);
});

const warningsOf = async (lines) => {
  const { all, cases } = await readDataset(tempFile("suite.jsonl", jsonLines(lines)));
  const warnings = all.filter(({ type }) => type === "warning");
  return { cases, warnings: warnings.map(({ message }) => message.replace(/^.*?, /, "")) };
};

it("warns once of each misspelt field, suggests the right one, and reads the suite all the same", async () => {
  const misspelt = { ...question, befor: 9, tag: ["t"], _note: "mine", gold: [{ documentId: "d", qoute: "é" }] };
  const { cases, warnings } = await warningsOf([header, document, misspelt, { ...question, id: "2", befor: 1 }]);
  expect(cases).toHaveLength(2);
  expect(warnings).toEqual([
    'line 3, field "befor": is no field of a suite, and is ignored; did you mean "before"? (2 times in the file)',
    'line 3, field "tag": is no field of a suite, and is ignored; did you mean "tags"?',
    'line 3, field "gold.qoute": is no field of a suite, and is ignored; did you mean "quote"?',
  ]);
});

it("only warns where a suite of format 1 has a quote or a mustNot that its documents do not bear out", async () => {
  const noted = { ...question, mustNot: ["be slow"], gold: [{ documentId: "d", quote: "in my own words" }] };
  const { cases, warnings } = await warningsOf([header, document, noted]);
  expect(cases).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining("mustNot[0]"), expect.stringContaining("gold[0].quote")]);
});

it("still reads a suite of format 1 that has the newer fields' names for something else", async () => {
  const noted = { ...question, answers: { by: "me" }, now: true, gold: [{ ...question.gold[0], quote: 7 }] };
  const { cases, warnings } = await warningsOf([header, document, noted]);
  expect(cases).toEqual([question]);
  expect(warnings).toEqual([
    expect.stringContaining('"answers": is ignored'),
    expect.stringContaining('"now": is ignored'),
  ]);
});

it("names a path that does not exist", async () => {
  const path = join(tempFolder(), "absent.json");
  expect((await datasetFault(path)).message).toBe(`${path}: no such file or folder`);
});
