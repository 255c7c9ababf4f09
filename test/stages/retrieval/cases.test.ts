import { join } from "node:path";
import { Effect, Fiber, Stream, TestClock, TestContext } from "effect";
import { describe, expect, it } from "vitest";
import { writeTable } from "../../../analysis/tables.js";
import { BackendError } from "../../../backends/backend.js";
import { caseMetrics, MetricTotals } from "../../../scoring/metrics.js";
import { attemptCase, confirm } from "../../../stages/harness/cases.js";
import { asked, caseLine, documentLine } from "../../support/asking.js";
import { caseRecord } from "../../support/case-records.js";
import { tempFolder } from "../../support/files.js";

const document = documentLine("a", "A private note about the rent.");
const question = caseLine("q", { query: "secret words", gold: [{ documentId: "a" }] });
const throwing = ({ query }) => {
  throw new Error(`no ${query}`);
};
const refusing = (reason: string) => Effect.fail(new BackendError({ backend: "b", reason }));

const ask = async (search, keepText = false) =>
  (await asked([document, question], { search }, { keepText })).records[0];

it.each([
  ["backend error", "503 for … in …", ({ query }) => refusing(`503 for ${query} in ${document.text.slice(0, 20)}`)],
  ["crash", "no …", throwing],
])("records a %s, and its message without users' text", async (error, errorMessage, search) => {
  const record = await ask(search);
  expect(record).toMatchObject({ error, errorMessage, observed: [], query: null });
  expect(JSON.stringify(record)).not.toMatch(/secret|private/);
});

it("records a timeout", async () => {
  const attempt = await Effect.gen(function* () {
    const asking = yield* Effect.fork(attemptCase(Effect.never, false));
    yield* TestClock.adjust("2 minutes");
    return yield* Fiber.join(asking);
  }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise);
  expect(attempt).toMatchObject({ error: "timeout", answer: undefined });
});

it("keeps the query and the message when asked to", async () => {
  expect(await ask(throwing, true)).toMatchObject({ error: "crash: no secret words", query: "secret words" });
});

it("counts errors by their message, whatever request ids it holds", async () => {
  const cases = Array.from({ length: 30 }, (_, at) => caseLine(`q${at}`));
  let calls = 0;
  const search = () => refusing(++calls <= 2 ? "HTTP 429" : `HTTP 503 (request ${calls}af0e-77c1)`);
  const { result } = await asked([document, ...cases], { search });
  expect(result.failures).toEqual([
    { error: "backend error", message: "HTTP 503 (request 3af0e-77c1)", caseId: "q2", cases: 28 },
    { error: "backend error", message: "HTTP 429", caseId: "q0", cases: 2 },
  ]);
  expect(result.metrics).not.toHaveProperty("latency-p50-ms");
});

describe("aggregating one right and one crashing case", () => {
  const names = { suite: "s", backend: "b" };
  const rows = [caseRecord(["a"], ["a"], names), caseRecord(["a"], [], { ...names, caseId: "2", error: "crash" })];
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
