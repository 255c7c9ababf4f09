import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { END, PostingsCursor, PostingsWriter } from "../../../archive/index/postings.js";

const gaps = (most) =>
  fc.array(fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3000 })), {
    minLength: 1,
    maxLength: most,
    size: "max",
  });
const ascending = (steps) => {
  let last = -1;
  return steps.map((gap) => {
    last += gap;
    return last;
  });
};

it("seeks to the same postings as a scan of the plain list", () => {
  fc.assert(
    fc.property(fc.oneof(gaps(20), gaps(600)), gaps(60), (steps, jumps) => {
      const windows = ascending(steps);
      const frequency = (window) => 1 + (window % 3) * (window % 200);
      const writer = new PostingsWriter();
      for (const window of windows) writer.add(window, frequency(window), 500);
      const bytes = writer.finish().take();
      const cursor = new PostingsCursor({ count: windows.length, bytes, from: 0, to: bytes.length });
      for (const target of ascending(jumps.map((jump, at) => (at % 5 === 4 ? jump * 30 : jump)))) {
        const expected = windows.find((window) => window >= target) ?? END;
        if (target % 2 === 0) cursor.skipBlocks(target);
        expect(cursor.seek(target)).toBe(expected);
        if (expected === END) continue;
        expect(cursor.frequency).toBe(frequency(expected));
        expect(cursor.maxFrequency).toBeGreaterThanOrEqual(cursor.frequency);
        expect(cursor.minSpacing).toBeLessThanOrEqual(500 / cursor.frequency);
      }
    }),
    { seed: 7, numRuns: 150 },
  );
});
