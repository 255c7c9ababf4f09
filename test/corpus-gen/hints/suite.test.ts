import { describe, expect, it } from "vitest";
import { hintSuite } from "../../../corpus-gen/hints/suite.js";
import { fingerprintOf } from "../../../corpus-gen/suites/frozen.js";

const FINGERPRINTS = { regression: "88723740557a3b01", "second-regression": "a9cc86ce3bff5a74" };

describe.each(["regression", "second-regression"] as const)("the %s hint suite", (exposure) => {
  const suite = hintSuite(exposure);
  const tagged = (tag) => suite.cases.filter(({ tags }) => tags.includes(tag));

  it("is frozen", () => {
    expect(fingerprintOf(JSON.stringify(suite)).slice(0, 16)).toBe(FINGERPRINTS[exposure]);
  });

  it("has enough cases of each kind", () => {
    for (const [tag, least] of Object.entries({
      need: 200,
      concept: 100,
      negative: 300,
      mixed: 100,
      stale: 30,
      tool: 30,
    }))
      expect(tagged(tag).length, tag).toBeGreaterThanOrEqual(least);
  });

  it("has each answer in its source and not in its message", () => {
    for (const { gold, message } of tagged("need")) {
      expect(suite.documents.find(({ id }) => id === gold.source).text).toContain(gold.answer);
      expect(message).not.toContain(gold.answer);
    }
  });
});
