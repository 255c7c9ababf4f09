import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Effect, Stream } from "effect";
import { expect, it } from "vitest";
import { normalise, openDataset } from "../../../datasets/dataset.js";
import { confirm } from "../../../stages/harness/cases.js";
import { askSuite } from "../../../stages/retrieval/cases.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { suiteFile } from "../../support/suites.js";

const run = (work) => Effect.runPromise(Effect.scoped(work));

/** `count` cases, each with the gold document "b". */
const suiteOf = (count: number, queryOf = (_at: number) => "same words") => {
  const head = Stream.make(
    { type: "suite", format: 1, name: "s" },
    { type: "document", id: "b", project: "p", session: "s", kind: "message", createdAt: 0, text: "words" },
  );
  const cases = Stream.map(Stream.range(1, count, 1), (at) => ({
    ...{ type: "case", id: `c${at}`, project: "p", query: queryOf(at), gold: [{ documentId: "b" }] },
  }));
  return run(normalise({ name: "s", lines: Stream.concat(head, cases) }, join(tempFolder(), "suite.jsonl")));
};

/** The MRR on which TypeScript and DuckDB agree. */
const mrrOf = async (suite, idsOf: () => string[]) => {
  const search = () => Effect.sync(() => idsOf().map((documentId) => ({ documentId, score: 1 })));
  const context = { run: { id: "r", out: tempFolder(), keepText: false }, key: "k", progress: () => {} };
  const evaluation = await run(askSuite({ search }, { store: { backend: "b", scale: null }, suite }, context));
  return (await run(confirm(evaluation))).find(({ metric }) => metric === "mrr").value;
};

it("scores a live backend's tied hits in the order delivered, however their ids are permuted", async () => {
  const suite = await suiteOf(1);
  const orders = ["bac", "cab"];
  const values = [];
  for (const order of orders) values.push(await mrrOf(suite, () => [...order]));
  expect(values).toEqual([1, 1 / 3]);
});

it("really asks each repeat of a flaky case", async () => {
  const suite = await suiteOf(3);
  let calls = 0;
  const flaky = () => (calls++ % 2 === 0 ? ["b"] : []);
  expect([await mrrOf(suite, flaky), await mrrOf(suite, flaky), calls]).toEqual([2 / 3, 1 / 3, 6]);
});

it("runs and times every stage again in a second run of the same inputs", async () => {
  const out = tempFolder();
  const args = ["eval", "--dataset", suiteFile(), "--backend", "sqlite", "--out", out, "--run-id"];
  const reportOf = async (id: string) => {
    expect((await recallgate([...args, id])).code).toBe(0);
    return JSON.parse(readFileSync(join(out, "runs", id, "report.json"), "utf8"));
  };
  const [first, second] = [await reportOf("first"), await reportOf("second")];
  const again = second.stages.filter(({ startedAt }) => startedAt > Date.parse(first.finishedAt));
  expect(again.map(({ key }) => key)).toEqual(first.stages.map(({ key }) => key));
  expect(again.map(({ stage }) => stage)).toContain("evaluate");
});

/** STREAMED_CASES=5000 makes it a gigabyte, under the same bound. */
const STREAMED = Number(process.env.STREAMED_CASES ?? 500);

it("streams cases of 200 KB each, as it copies, checks and asks them", { timeout: 600_000 }, async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const held = () => {
    collect();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  };
  const before = held();
  const looks = [];
  let seen = 0;
  const look = () => ++seen % (STREAMED / 2) === STREAMED / 2 - 10 && looks.push(held() - before);
  const words = "word ".repeat(40_000);
  const suite = await suiteOf(STREAMED, (at) => `${look()} ${at} ${words}`);
  await run(Effect.flatMap(openDataset(suite.path), ({ lines }) => Stream.runDrain(Stream.map(lines, look))));
  const answer = () => {
    look();
    return ["b"];
  };
  expect(await mrrOf(suite, answer)).toBe(1);
  expect(looks).toHaveLength(6);
  expect(Math.max(...looks)).toBeLessThan(40e6);
});
