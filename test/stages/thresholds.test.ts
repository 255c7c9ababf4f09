import { Effect } from "effect";
import { expect, it } from "vitest";
import { readThresholds } from "../../stages/thresholds.js";
import { tempFile } from "../support/files.js";

const read = (text: string) => readThresholds(tempFile("limits.json", text));

it("lays a file with a byte order mark and CRLF over the packaged thresholds", async () => {
  const { version, gates } = await Effect.runPromise(
    read('\ufeff{"version": "b",\r\n"gates": {"retrieval.exact-recall": 0.5}}\r\n'),
  );
  expect([version, gates["retrieval.exact-recall"], gates["perf.reclaim"]]).toEqual(["b", 0.5, 0.35]);
});

it.each([
  ['{"version": 2, "gates": {"retrieval.exact": 1}}', 'field "gates.retrieval.exact": is no gate'],
  ['{"version": 2, "gates": {"perf.reclaim": "0.3"}}', 'field "gates.perf.reclaim"'],
  ['{"version": 2, "gates": {}, "gate": {}}', 'field "gate"'],
  ['{"gates": {}}', 'field "version"'],
  ["", "is not valid JSON"],
])("refuses %s", async (text, message) => {
  const error = await Effect.runPromise(Effect.flip(read(text)));
  expect([error._tag, error.message]).toEqual(["InputError", expect.stringContaining(message)]);
});
