import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { putInBatches } from "../../../stages/harness/ingest.js";

it("stores every document in order, in batches bounded by count and by size", async () => {
  const large = "x".repeat(1024 * 1024);
  const documents = Array.from({ length: 2505 }, (_, id) => ({ id, text: id < 4 ? large : "x" }));
  const batches = [];
  const backend = { put: (batch) => Effect.sync(() => batches.push(batch)) };
  expect(await Effect.runPromise(putInBatches(backend, Stream.fromIterable(documents), () => {}))).toBe(2505);
  expect(batches.map(({ length }) => length)).toEqual([2, 2, 1000, 1000, 501]);
  expect(batches.flat().map(({ id }) => id)).toEqual(documents.map(({ id }) => id));
});
