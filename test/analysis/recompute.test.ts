import { join } from "node:path";
import { Effect, FastCheck as fc, Stream } from "effect";
import { expect, it } from "vitest";
import { recomputeMetrics } from "../../analysis/recompute.js";
import { writeTable } from "../../analysis/tables.js";
import { caseMetrics, METRIC_NAMES, MetricTotals } from "../../scoring/metrics.js";
import { tempFolder } from "../support/files.js";

const documentId = fc.oneof(fc.constantFrom("a", "A", "é'"), fc.integer({ min: 0, max: 40 }).map(String));
const session = fc.constantFrom("s1", "s2", "s3");
const range = fc.oneof(
  fc.constant({}),
  fc.constant({ start: 5 }),
  fc
    .tuple(fc.constantFrom(0, 1, 1024, 1025, 2000), fc.constantFrom(0, 1, 1023, 1024, 2048, 2049, 5000))
    .map(([start, length]) => ({ start, end: start + length })),
);
const ranged = (fields) =>
  fc.tuple(fc.record(fields, { requiredKeys: ["documentId"] }), range).map(([a, b]) => ({ score: 1, ...a, ...b }));

const record = fc.record({
  expected: fc.array(ranged({ documentId, relevance: fc.integer({ min: -1, max: 3 }) }), { maxLength: 12 }),
  expectedSessions: fc.array(session, { maxLength: 2 }),
  observed: fc.array(ranged({ documentId, session }), { maxLength: 130, size: "max" }),
  error: fc.constantFrom(null, null, null, null, "timed out", ""),
});

it.each([1, 2, 0])("SQL and TypeScript agree on random cases, with relevance from %i", async (minRelevance) => {
  // Half the cases are alone in their suite, so that no mean can hide a difference.
  const records = fc.sample(record, { seed: 20 + minRelevance, numRuns: 600 }).map((fields, at) => ({
    suite: at % 2 ? `alone-${at}` : "shared",
    backend: `backend-${at % 3}`,
    caseId: String(at),
    tags: [],
    latencyMs: 1,
    query: null,
    ...fields,
  }));
  const paths = ["one", "two"].map((name) => join(tempFolder(), `${name}.parquet`));
  await Effect.runPromise(writeTable("cases", Stream.fromIterable(records.slice(0, 250)), paths[0]));
  await Effect.runPromise(writeTable("cases", Stream.fromIterable(records.slice(250)), paths[1]));
  const rows = await Effect.runPromise(recomputeMetrics(paths, { minRelevance }));

  const groups = new Map();
  for (const each of records) {
    const key = `${each.suite} ${each.backend}`;
    groups.set(key, (groups.get(key) ?? new MetricTotals()).add(caseMetrics(each, { minRelevance })));
  }
  const wanted = new Map([...groups].flatMap(([key, means]) => means.rows().map((r) => [`${key} ${r.metric}`, r])));
  const different = rows.filter(({ suite, backend, metric, value, cases }) => {
    const other = wanted.get(`${suite} ${backend} ${metric}`);
    return !(other?.cases === cases && Math.abs(other.value - value) <= 1e-9);
  });
  expect(different).toEqual([]);
  expect(rows).toHaveLength(wanted.size);
  expect(new Set(rows.filter(({ value }) => value > 0).map(({ metric }) => metric))).toEqual(new Set(METRIC_NAMES));
});

it("gives no rows for no files, and for a file without cases", async () => {
  const path = join(tempFolder(), "empty.parquet");
  await Effect.runPromise(writeTable("cases", Stream.empty, path));
  expect(await Effect.runPromise(recomputeMetrics([]))).toEqual([]);
  expect(await Effect.runPromise(recomputeMetrics([path]))).toEqual([]);
});
