import { join } from "node:path";
import { Effect, FastCheck as fc, Stream } from "effect";
import { expect, it } from "vitest";
import { recomputeMetrics } from "../../analysis/recompute.js";
import { writeTable } from "../../analysis/tables.js";
import { SERVICE_METRICS } from "../../schemas/evaluation/metric-names.js";
import { caseMetrics, METRIC_NAMES, MetricTotals } from "../../scoring/metrics.js";
import { tempFolder } from "../support/files.js";

const documentId = fc.oneof(fc.constantFrom("a", "A", "é'"), fc.integer({ min: 0, max: 40 }).map(String));
const session = fc.constantFrom("s1", "s2", "s3", "s4", "s5", "s6");
const range = fc.oneof(
  fc.constant({}),
  fc.constant({ start: 5 }),
  fc
    .tuple(fc.constantFrom(0, 1, 1024, 1025, 2000), fc.constantFrom(0, 1, 1023, 1024, 2048, 2049, 5000))
    .map(([start, length]) => ({ start, end: start + length })),
);
const ranged = (fields) =>
  fc.tuple(fc.record(fields, { requiredKeys: ["documentId"] }), range).map(([a, b]) => ({ score: 1, ...a, ...b }));

const rewritten = fc.record({
  score: fc.constant(1),
  sources: fc.uniqueArray(documentId, { maxLength: 3 }),
  sessions: fc.uniqueArray(session, { maxLength: 2 }),
});
const rarely = fc.constantFrom(true, false, false, false, undefined);
const judged = fc.record({ tokens: fc.nat(500), holdsAnswer: rarely, showsAnswer: rarely });
const hit = fc
  .tuple(
    fc.oneof(ranged({ documentId, session }), ranged({ documentId, sources: fc.array(documentId) }), rewritten),
    judged,
  )
  .map(([a, b]) => ({ ...a, ...b }));

const EXTRA = ["recall-all@7", "ndcg-any@2", "ndcg-any@50", "session-ndcg-any@3", "session-hit@2", "forbidden@99"];

const record = fc.record({
  digest: fc.constantFrom("digest", "digest", undefined),
  latencyMs: fc.nat(50),
  answers: fc.constantFrom(0, 2, undefined),
  forbidden: fc.array(documentId, { maxLength: 2 }),
  expectsNothing: rarely,
  extraMetrics: fc.subarray([...EXTRA, "recall@3"]),
  figures: fc.constantFrom(undefined, {}, { "reported:cost": 2.5 }, { "reported:cost": -1, "scored:judge": 1 }),
  expected: fc.array(ranged({ documentId, relevance: fc.integer({ min: -1, max: 3 }) }), { maxLength: 12 }),
  expectedSessions: fc.array(session, { maxLength: 2 }),
  observed: fc.oneof(fc.array(hit, { maxLength: 130, size: "max" }), fc.array(hit, { maxLength: 3 })),
  error: fc.constantFrom(null, null, null, null, "timed out", ""),
});

it.each([1, 2, 0])("SQL and TypeScript agree on random cases, with relevance from %i", async (minRelevance) => {
  // Half the cases are alone in their suite, so that no mean can hide a difference.
  const records = fc.sample(record, { seed: 20 + minRelevance, numRuns: 600 }).map((fields, at) => ({
    suite: at % 2 ? `alone-${at}` : "shared",
    backend: `backend-${at % 3}`,
    caseId: String(at),
    tags: [],
    query: null,
    ...fields,
  }));
  const paths = ["one", "two"].map((name) => join(tempFolder(), `${name}.parquet`));
  await Effect.runPromise(writeTable("cases", Stream.fromIterable(records.slice(0, 250)), paths[0]));
  await Effect.runPromise(writeTable("cases", Stream.fromIterable(records.slice(250)), paths[1]));
  const isCompared = (metric) => minRelevance === 1 || !SERVICE_METRICS.includes(metric);
  const rows = (await Effect.runPromise(recomputeMetrics(paths, { minRelevance }))).filter(({ metric }) =>
    isCompared(metric),
  );

  const groups = new Map();
  for (const each of records) {
    const key = `${each.suite} ${each.backend}`;
    const totals = groups.get(key) ?? new MetricTotals();
    groups.set(key, minRelevance === 1 ? totals.addRecord(each) : totals.add(caseMetrics(each, { minRelevance })));
  }
  const wanted = new Map([...groups].flatMap(([key, means]) => means.rows().map((r) => [`${key} ${r.metric}`, r])));
  const different = rows.filter(({ suite, backend, metric, value, cases }) => {
    const other = wanted.get(`${suite} ${backend} ${metric}`);
    return !(other?.cases === cases && Math.abs(other.value - value) <= 1e-9);
  });
  expect(different).toEqual([]);
  expect(rows).toHaveLength(wanted.size);
  expect(new Set(rows.filter(({ value }) => value > 0).map(({ metric }) => metric))).toEqual(
    new Set([...METRIC_NAMES, ...EXTRA, "reported:cost", "scored:judge"].filter(isCompared)),
  );
});

it("gives no rows for no files, and for a file without cases", async () => {
  const path = join(tempFolder(), "empty.parquet");
  await Effect.runPromise(writeTable("cases", Stream.empty, path));
  expect(await Effect.runPromise(recomputeMetrics([]))).toEqual([]);
  expect(await Effect.runPromise(recomputeMetrics([path]))).toEqual([]);
});
