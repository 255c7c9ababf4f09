import { resolve } from "node:path";
import { Effect } from "effect";
import { expect, it } from "vitest";
import { openCommandBackend, probe } from "../../backends/command/backend.js";
import { specOf } from "../backends/command/unruly.js";
import { asked } from "../support/asking.js";
import { readDataset } from "../support/datasets.js";
import { tempFile, tempFolder } from "../support/files.js";

const REPLAY = `
const results = require(${JSON.stringify(resolve("fixtures/formats/protocol-2.json"))});
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, op, query = op } = JSON.parse(line);
  console.log(JSON.stringify({ id, result: results[query] }));
});`;

it("still scores the kept suite of format 2 on the kept answers of protocol 2", async () => {
  const { all } = await readDataset("fixtures/formats/suite-2.jsonl");
  const { metrics } = await Effect.gen(function* () {
    const command = yield* probe(specOf(`"${process.execPath}" "${tempFile("replay.cjs", REPLAY)}"`), tempFolder());
    const backend = yield* openCommandBackend(command, tempFolder());
    return yield* Effect.promise(() => asked(all, backend));
  }).pipe(Effect.scoped, Effect.runPromise);
  expect(metrics).toMatchObject({
    "recall-all@2": 1,
    "forbidden@1": 0,
    "forbidden@3": 1,
    "answer-hit@1": 1,
    "snippet-hit@1": 0,
    "session-hit@1": 1,
    abstention: 1,
    "reported:cost": 0.5,
    "error-rate": 0,
  });
});
