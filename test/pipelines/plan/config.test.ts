import { Effect } from "effect";
import { expect, it } from "vitest";
import { configJsonSchema, readConfig } from "../../../pipelines/plan/config.js";
import published from "../../../recallgate.config.schema.json";
import { asSavedOnWindows } from "../../support/datasets.js";
import { tempFile } from "../../support/files.js";

const gate = { dataset: "locomo", backend: "mine", metric: "recall@10", min: 0.5 };
const good = {
  backends: { mine: { command: "serve hunter2" } },
  datasets: { locomo: { path: "l.json" } },
  gates: [gate],
};
const read = (text: string) => Effect.runPromise(Effect.merge(readConfig(tempFile("c.json", text))));
const withGate = (changes) => ({ gates: [{ ...gate, ...changes }] });

it("keeps the published schema in step (scripts/config-schema.ts writes it)", () => {
  expect(published).toEqual(JSON.parse(configJsonSchema()));
});

it("reads a file as Windows saves it", async () => {
  expect(await read(asSavedOnWindows(JSON.stringify(good, null, 2)))).toMatchObject(good);
});

it.each([
  [{ treshold: {} }, "treshold", 'did you mean "thresholds"?'],
  [{ zzzzz: 1 }, "zzzzz", "choose from $schema, format, backends"],
  [{ backends: { mine: { command: "x", timeout: 5 } } }, "backends.mine.timeout", '"timeoutSeconds"?'],
  [{ backends: { mine: "serve hunter2" } }, "backends.mine", 'expected an object, as in {"command": …}'],
  [{ backends: { mine: { command: "x", timeoutSeconds: 5000 } } }, "backends.mine.timeoutSeconds", "at most 60"],
  [{ backends: { "my.own": { command: "x" } } }, "backends.my.own", "a name of up to 64 letters"],
  [{ backends: { archiv: {} } }, "backends.archiv", '"archive"?'],
  [{ backends: { archive: { command: "x" } } }, "backends.archive", "is built in"],
  [{ datasets: { hints: { path: "x" } } }, "datasets.hints", "built-in suite"],
  [{ scales: ["10K"] }, "scales[0]", 'expected "10k" or "100k" or "1m"'],
  [{ gates: {} }, "gates", "expected a list"],
  [{ required: ["retreival"] }, "required[0]", '"retrieval."?'],
  [{ required: ["hints.maxone"] }, "required[0]", '"hints.max-one"?'],
  [{ thresholds: { "exact-recall": 1 } }, "thresholds.exact-recall", '"retrieval.exact-recall"?'],
  [withGate({ dataset: undefined, dataSet: "locomo" }), "gates[0].dataSet", '"dataset"?'],
  [withGate({ max_drop: 0.1 }), "gates[0].max_drop", '"maxDrop"?'],
  [withGate({ dataset: "LoCoMo" }), "gates[0].dataset", '"locomo"?'],
  [withGate({ backend: "mien" }), "gates[0].backend", '"mine"?'],
  [withGate({ metric: "nDCG@10" }), "gates[0].metric", '"ndcg@10"?'],
  [withGate({ min: undefined }), "gates[0]", 'needs "min", "max" or "maxDrop"'],
  [withGate({ min: "0.5" }), "gates[0].min", "expected number"],
  [withGate({ maxDrop: 5 }), "gates[0].maxDrop", "write 60% as 0.6"],
  [withGate({ metric: "returned-tokens", maxDrop: 5 }), "gates[0].maxDrop", 'bound it with "max"'],
  [withGate({ metric: "latency-p95-ms", maxDrop: 5 }), "gates[0].maxDrop", '"maxRise"'],
  [withGate({ maxRise: 0.1 }), "gates[0].maxRise", 'bound it with "min" or "maxDrop"'],
  [withGate({ metric: "error-rate", max: 3 }), "gates[0].max", "write 60% as 0.6"],
  [withGate({ metric: "recall@500" }), "gates[0].metric", "a k from 1 to 100"],
  [withGate({ metric: "file-recal@5" }), "gates[0].metric", '"file-recall@5"?'],
  [withGate({ significant: true }), "gates[0].significant", 'needs "maxDrop" or "maxRise"'],
  [{ gates: [gate, gate] }, "gates[1]", "repeats the gate own.locomo.mine.recall@10.min"],
])("refuses %j", async (changes, field, reason) => {
  const error = await read(JSON.stringify({ ...good, ...changes }, null, 2));
  expect([error.field, error.reason]).toEqual([field, expect.stringContaining(reason)]);
  expect(error.message).not.toContain("hunter2");
});

it.each([
  ['{\n"gates": [],\n"gates": []}', 'line 3, field "gates": is given twice'],
  ['{\n"gates": [],\n}', "line 3: is not valid JSON at column 1"],
  ["", "is not valid JSON"],
  ["[".repeat(100_000), "is not valid JSON"],
  [" ".repeat(2 ** 20 + 1), "at most 1 MiB"],
])("refuses text %#", async (text, message) => expect((await read(text)).message).toContain(message));
