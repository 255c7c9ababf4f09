import { Effect, FastCheck as fc, Stream } from "effect";
import { expect, it } from "vitest";
import { parseRecord, readJsonRecords } from "../../datasets/json-records.js";
import { asSavedOnWindows, jsonLines } from "../support/datasets.js";
import { tempFile } from "../support/files.js";

const reading = (text) => Stream.runCollect(Stream.mapEffect(readJsonRecords(tempFile("data", text)), parseRecord));
const read = async (text) => [...(await Effect.runPromise(reading(text)))];

it("finds the objects that JSON.parse finds, in every layout", async () => {
  const awkward = fc.array(fc.constantFrom(...'{}[]\\",\n😀')).map((parts) => parts.join(""));
  const objects = fc.array(fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 }))));
  const property = fc.asyncProperty(objects, async (values) => {
    const compact = JSON.stringify(values);
    for (const text of [compact, asSavedOnWindows(JSON.stringify(values, null, 2)), jsonLines(values)]) {
      expect(await read(text)).toEqual(JSON.parse(compact));
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

it("carries an escape or a character across the blocks in which it reads", async () => {
  for (let shift = 0; shift < 7; shift++) {
    const values = [{ text: "x".repeat(shift) + '"}😀'.repeat(50_000) }, { last: true }];
    expect(await read(JSON.stringify(values))).toEqual(values);
  }
});

it.each([
  ["a missing comma in an object", '[\n{"a": 1},\n{\n"a": 1\n"b": 2\n}]', 5],
  ["a missing comma between objects", '[\n{"a": 1}\n{"a": 2}]', 3],
  ["a trailing comma", '[{"a": 1},\n]', 2],
  ["an unclosed string", '[{\n"a": "x,\n"b": 2\n}]', 2],
  ["a cut inside an object", '[{\n"a": 1,\n"b": [1,', 3],
  ["a cut between objects", '[{"a": 1},\n{"a": 2}', 2],
  ["a line without its closing brace", '{"a": 1\n{"a": 2}\n', 1],
  ["text after the array", '[{"a": 1}]\n[{"a": 2}]', 2],
  ["an element that is no object", "[\n\n7]", 3],
])("names the line of %s", async (_, text, line) => {
  expect((await Effect.runPromise(Effect.flip(reading(text)))).line).toBe(line);
});
