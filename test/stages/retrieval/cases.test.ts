import { join } from "node:path";
import { Effect, Fiber, Stream, TestClock, TestContext } from "effect";
import { describe, expect, it } from "vitest";
import { writeTable } from "../../../analysis/tables.js";
import { BackendError } from "../../../backends/backend.js";
import { caseMetrics, MetricTotals } from "../../../scoring/metrics.js";
import { confirm } from "../../../stages/harness/cases.js";
import { observe } from "../../../stages/retrieval/cases.js";
import { tempFolder } from "../../support/files.js";

const question = { type: "case", id: "q", query: "secret words", project: "p", gold: [{ documentId: "a" }] };
const right = () => Effect.succeed([{ documentId: "a", score: 1 }]);
const throwing = ({ query }) => {
  throw new Error(`no ${query}`);
};

const ask = (search, keepText = false) =>
  Effect.gen(function* () {
    const asking = yield* Effect.fork(observe({ search }, question, keepText));
    yield* TestClock.adjust("2 minutes");
    return yield* Fiber.join(asking);
  }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise);

it.each([
  ["backend error", ({ query }) => Effect.fail(new BackendError({ backend: "b", reason: query }))],
  ["crash", throwing],
  ["timeout", () => Effect.never],
])("records a %s without the query's text", async (error, search) => {
  const record = await ask(search);
  expect(record).toMatchObject({ error, observed: [], query: null });
  expect(JSON.stringify(record)).not.toContain("secret");
});

it("keeps the query and the message when asked to", async () => {
  expect(await ask(throwing, true)).toMatchObject({ error: "crash: no secret words", query: "secret words" });
});

describe("aggregating one right and one crashing case", async () => {
  const names = { suite: "s", backend: "b" };
  const rows = [await ask(right), await ask(throwing)].map((seen, at) => ({ ...seen, ...names, caseId: `q${at}` }));
  const metrics = rows.reduce((means, row) => means.add(caseMetrics(row)), new MetricTotals()).values();
  const aggregate = (changes) => {
    const records = join(tempFolder(), "cases.parquet");
    const evaluation = { ...names, scale: null, cases: 2, errors: 1, metrics, records, ...changes };
    return Effect.runPromise(
      Effect.zipRight(writeTable("cases", Stream.fromIterable(rows), records), confirm(evaluation)),
    );
  };

  it("gives 0.5 and one error", async () => {
    expect(await aggregate({})).toContainEqual({
      ...names,
      scale: null,
      metric: "mrr",
      value: 0.5,
      cases: 2,
      errors: 1,
    });
  });

  it.each([
    ["mrr", { metrics: { ...metrics, mrr: 0.5 + 1e-8 } }],
    ["map", { metrics: { ...metrics, map: Number.NaN } }],
    ["invented", { metrics: { ...metrics, invented: 1 } }],
    ["the number of cases", { cases: 3 }],
  ])("fails when %s does not recompute", async (what, changes) => {
    await expect(aggregate(changes)).rejects.toThrow(`${what} of s on b`);
  });
});
