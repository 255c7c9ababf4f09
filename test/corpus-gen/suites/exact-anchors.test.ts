import { describe, expect, it } from "vitest";
import { exactAnchors } from "../../../corpus-gen/suites/exact-anchors.js";
import { windowsOf } from "../../../text/windows.js";
import { bagOfWords, baselineRankings, goldOf, newestFirstRankings, partsOf, recallAt3 } from "./scores.js";

describe.each([1, 2, 3])("exact anchors from seed %i", (seed) => {
  const suite = partsOf(exactAnchors(seed));

  it("has each query's anchor in its gold and, by plain string search, nowhere else", () => {
    const lowered = suite.documents.map(({ id, text }) => ({ id, text: text.toLowerCase() }));
    for (const one of suite.cases) {
      const { document, evidence } = goldOf(suite, one);
      expect(evidence.length).toBeGreaterThanOrEqual(7);
      expect(one.query.includes(evidence), one.id).toBe(!one.tags.includes("case-folded"));
      expect(one.query.toLowerCase()).toContain(evidence.toLowerCase());
      const holders = one.tags.includes("case-exact")
        ? suite.documents.filter(({ text }) => text.includes(evidence))
        : lowered.filter(({ text }) => text.includes(evidence.toLowerCase()));
      expect(
        holders.map(({ id }) => id),
        one.id,
      ).toEqual([document.id]);
    }
  });
});

describe("the frozen exact anchors", () => {
  const suite = partsOf(exactAnchors(1));
  const tagged = (tag) => suite.cases.filter(({ tags }) => tags.some((other) => other.startsWith(tag)));

  it("has at least 300 cases over every kind of anchor", () => {
    expect(suite.cases.length).toBeGreaterThanOrEqual(300);
    for (const kind of ["path", "symbol", "error", "commit", "quoted-value", "case"])
      expect(tagged(kind).length, kind).toBeGreaterThanOrEqual(50);
  });

  it("puts anchors past the first window of long tool results", () => {
    const deep = tagged("long-document").filter((one) => {
      const [first] = windowsOf(Buffer.from(goldOf(suite, one).document.text));
      return one.gold[0].start >= first.end;
    });
    expect(deep.length).toBeGreaterThanOrEqual(15);
  });

  it("defeats a ranker that sees only words, and one that prefers the newest", async () => {
    expect(recallAt3(suite.cases, await baselineRankings(suite, bagOfWords))).toBeLessThan(0.35);
    expect(recallAt3(suite.cases, newestFirstRankings(suite))).toBeLessThan(0.1);
  });
});
