import { describe, expect, it } from "vitest";
import { lexicalHistory } from "../../../corpus-gen/suites/lexical-history.js";
import { baselineRankings, goldOf, newestFirstRankings, partsOf, recallAt3 } from "./scores.js";

const runsOf = (text, length) => {
  const words = text.toLowerCase().match(/[\p{L}\p{N}']+/gu);
  return words.slice(length - 1).map((_, at) => words.slice(at, at + length).join(" "));
};

describe.each([1, 2, 3])("lexical history from seed %i", (seed) => {
  const suite = partsOf(lexicalHistory(seed));

  it("asks at least 300 different questions, which open in many ways", () => {
    expect(new Set(suite.cases.map(({ query }) => query)).size).toBe(suite.cases.length);
    expect(suite.cases.length).toBeGreaterThanOrEqual(300);
    expect(new Set(suite.cases.map(({ query }) => runsOf(query, 3)[0])).size).toBeGreaterThan(100);
  });

  it("states each fact once, and never quotes six words of it, of which the service's name takes three", () => {
    for (const one of suite.cases) {
      const { document, evidence } = goldOf(suite, one);
      expect(suite.documents.filter(({ text }) => text.includes(evidence))).toEqual([document]);
      const source = new Set(runsOf(document.text, 6));
      expect.soft(runsOf(one.query, 6).filter((run) => source.has(run))).toEqual([]);
    }
  });

  it("is neither trivial nor hopeless for the baseline, and gives recency nothing", async () => {
    const baseline = recallAt3(suite.cases, await baselineRankings(suite));
    expect(baseline).toBeGreaterThan(0.4);
    expect(baseline).toBeLessThan(0.9);
    expect(recallAt3(suite.cases, newestFirstRankings(suite))).toBeLessThan(0.1);
  });
});
