import { describe, expect, it } from "vitest";
import { BASIC_METRICS } from "../../schemas/evaluation/metric-names.js";
import { caseMetrics, MetricTotals } from "../../scoring/metrics.js";
import { caseRecord } from "../support/case-records.js";

const score = (...parts) => caseMetrics(caseRecord(...parts));
const part = (start, end) => ({ documentId: "a", start, end });

describe("caseMetrics", () => {
  it("gives the textbook values", () => {
    const metrics = score(["a", "b", "c"], ["x", "a", "y", "b"]);
    expect(metrics).toMatchObject({
      "recall@1": 0,
      "recall@3": 1 / 3,
      "recall@5": 2 / 3,
      "precision@3": 1 / 3,
      "precision@10": 0.2,
      "hit@1": 0,
      "hit@3": 1,
      mrr: 0.5,
      map: 1 / 3,
    });
    expect(metrics["ndcg@5"]).toBeCloseTo((0.63093 + 0.43068) / (1 + 0.63093 + 0.5), 4);
  });

  it("ranks in the delivered order, whatever the scores say", () => {
    expect(score(["a"], ["b", "a"]).mrr).toBe(0.5);
    expect(score(["a"], ["a", "b"]).mrr).toBe(1);
    expect(score(["a"], ["b", { documentId: "a", score: 99 }]).mrr).toBe(0.5);
  });

  it("gives nothing for repeating a hit", () => {
    expect(score(["a", "b"], ["a", "a", "a"])).toEqual(score(["a", "b"], ["a", "x", "y"]));
  });

  it("stays within 1 when one hit holds several gold items", () => {
    const metrics = score([part(0, 5), part(10, 15)], [part(0, 20)]);
    expect(metrics).toMatchObject({ "recall@1": 1, "precision@1": 1, "precision@3": 1 / 3, "ndcg@3": 1, map: 1 });
  });

  it.each([
    ["an equal range", part(10, 20), part(10, 20), 1],
    ["a range that starts a byte late", part(10, 20), part(11, 900), 0],
    ["a range that ends a byte early", part(10, 20), part(0, 19), 0],
    ["a whole document", part(10, 20), "a", 1],
    ["any range, for gold without one", "a", part(500, 501), 1],
    ["another document", part(10, 20), { ...part(0, 99), documentId: "b" }, 0],
    ["most of the longest gold that must be whole", part(0, 2048), part(1, 4000), 0],
    ["1,024 bytes of long gold", part(0, 2049), part(1025, 4000), 1],
    ["1,023 bytes of long gold", part(0, 2049), part(1026, 4000), 0],
  ])("judges a hit on %s", (_, gold, hit, found) => {
    expect(score([gold], [hit])["hit@1"]).toBe(found);
  });

  it("lets the lowest relevant grade change everything but nDCG", () => {
    const gold = [1, 3, -2].map((relevance) => ({ documentId: `grade ${relevance}`, relevance }));
    const record = caseRecord(gold, ["grade -2", "grade 1", "grade 3"]);
    const [loose, strict] = [1, 2].map((minRelevance) => caseMetrics(record, { minRelevance }));
    expect([loose.mrr, strict.mrr]).toEqual([1 / 2, 1 / 3]);
    expect(strict["ndcg@3"]).toBe(loose["ndcg@3"]);
    expect(strict["ndcg@3"]).toBeCloseTo((0.63093 + 1.5) / (3 + 0.63093), 4);
  });

  it("has session-hit@1 only where sessions are expected", () => {
    const hits = ["s1", "s2"].map((session) => ({ documentId: session, session }));
    expect(score(["a"], hits)).not.toHaveProperty(["session-hit@1"]);
    expect(score(["a"], hits, { expectedSessions: ["s3", "s1"] })["session-hit@1"]).toBe(1);
    expect(score(["a"], hits, { expectedSessions: ["s2"] })["session-hit@1"]).toBe(0);
  });

  it("gives zero for every metric after an error, and never NaN without gold", () => {
    const zeros = BASIC_METRICS.map((name) => [name, 0]);
    const hit = { documentId: "a", session: "s" };
    expect(Object.entries(score(["a"], [hit], { expectedSessions: ["s"], error: "late" }))).toEqual(zeros);
    expect(Object.entries(score([], [], { expectedSessions: ["s"] }))).toEqual(zeros);
  });
});

describe("the metrics of sessions", () => {
  const hits = ["x", "x", "x", "a", "y", "b"].map((session, at) => ({ documentId: `d${at}`, session }));
  const record = caseRecord([], hits, { digest: "d", expectedSessions: ["a", "b"] });

  it("count distinct sessions, not hits", () => {
    const extra = ["session-hit@2", "session-recall-all@4", "session-ndcg-any@4"];
    expect(caseMetrics(record, { extra })).toMatchObject({
      "session-hit@1": 0,
      "session-hit@2": 1,
      "session-recall-all@3": 0,
      "session-recall-all@4": 1,
      // Ranks 2 and 4 gain 1 and 1/2, where ranks 1 and 2 would gain 1 each.
      "session-ndcg-any@4": 0.75,
    });
  });
});

describe("MetricTotals", () => {
  it("takes latencies by nearest rank, of the cases that did not err", () => {
    const totals = new MetricTotals().addRecord(caseRecord([], [], { digest: "d", latencyMs: 900, error: "timeout" }));
    for (let latencyMs = 20; latencyMs > 0; latencyMs--)
      totals.addRecord(caseRecord([], [], { digest: "d", latencyMs }));
    expect(totals.values()).toMatchObject({ "latency-p50-ms": 10, "latency-p95-ms": 19, "error-rate": 1 / 21 });
  });

  it("keeps a crashed case in the mean", () => {
    const means = new MetricTotals().add(score(["a"], ["a"])).add(score(["a"], [], { error: "crashed" }));
    expect(means.values()["recall@3"]).toBe(0.5);
  });

  it("averages a metric over the cases that have it", () => {
    expect(new MetricTotals().rows()).toEqual([]);
    expect(new MetricTotals().add({ a: 1, b: 1 }).add({ a: 0 }).rows()).toEqual([
      { metric: "a", value: 0.5, cases: 2 },
      { metric: "b", value: 1, cases: 1 },
    ]);
  });
});
