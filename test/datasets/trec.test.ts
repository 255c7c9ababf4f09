import { Effect } from "effect";
import { expect, it } from "vitest";
import { readQrels, readRun } from "../../datasets/trec.js";
import { asSavedOnWindows } from "../support/datasets.js";
import { tempFile } from "../support/files.js";

const read = (reader, text) => Effect.runPromise(reader(tempFile("file", text)));
const order = async (text) => (await read(readRun, text)).get("1").map(({ document }) => document);

it("orders by score and not by the rank column, past comments and trailing words", async () => {
  const run = "# a comment\n1 Q0 a 1 -inf t\n1\tQ0\tb#1  2 1e1 t more words\n1 Q0 c 3 9.5 t\n1 Q0 d 4 -.5 t";
  expect(await order(run)).toEqual(["b#1", "c", "d", "a"]);
  expect(await order(asSavedOnWindows(run))).toEqual(["b#1", "c", "d", "a"]);
});

it("breaks ties by the bytes of the ids, descending", async () => {
  const ids = ["😀", "\uff5e", "é", "a", "B", "9", "10"];
  for (const given of [ids, ids.toReversed(), ids.toSorted()]) {
    expect(await order(given.map((id) => `1 Q0 ${id} 1 2.0 t\n`).join(""))).toEqual(ids);
  }
});

it.each([
  ["TREC", "# note\n1 0 a 2\n1 0 b -1 # junk\n1 0 a 2.0E+00\n"],
  ["TREC from Windows", asSavedOnWindows("1 0 a 2\n1 0 b -1\n")],
  ["BEIR", "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t-1\n"],
])("reads judgements of %s", async (_, text) => {
  expect([...(await read(readQrels, text)).get("1")].flat()).toEqual(["a", 2, "b", -1]);
});

it.each([
  ["a repeated result", readRun, "1 Q0 a 1 2 t\n2 Q0 a 1 2 t\n1 Q0 a 2 1 t\n", 3, "document"],
  ["a decimal comma", readRun, "\n1 Q0 a 1 2,5 t\n", 2, "score"],
  ["a score of NaN", readRun, "1 Q0 a 1 nan t\n", 1, "score"],
  ["a cut line", readRun, "1 Q0 a 1 2 t\n1 Q0 b 2 1", 2, "tag"],
  ["bare carriage returns", readRun, "1 Q0 a 1 2 t\r1 Q0 b 2 1 t\r", 1, undefined],
  ["an empty run", readRun, "# nothing\n", undefined, undefined],
  ["two grades for a document", readQrels, "1 0 a 1\n1 0 a 0\n", 2, "relevance"],
  ["a fraction as a grade", readQrels, "1 0 a 0.5\n", 1, "relevance"],
  ["a missing grade", readQrels, "1 0 a\n", 1, "relevance"],
  ["empty judgements", readQrels, "", undefined, undefined],
])("refuses %s", async (_, reader, text, line, field) => {
  const path = tempFile("file", text);
  const error = await Effect.runPromise(Effect.flip(reader(path)));
  expect([error.path, error.line, error.field]).toEqual([path, line, field]);
});
