import { FastCheck as fc } from "effect";
import { describe, expect, it } from "vitest";
import { countTokens } from "../../text/tokens.js";
import { MAX_WINDOW_BYTES, WINDOW_TOKENS, windowsOf } from "../../text/windows.js";

const run = fc
  .tuple(
    fc.constantFrom("word ", "x", " ", "\n", "😀", "缓存", "a/b.c", "é", "1a", "="),
    fc.integer({ min: 1, max: 4000 }),
  )
  .map(([piece, times]) => piece.repeat(times));

describe("windowsOf", () => {
  it("makes one window of a short or empty text", () => {
    expect(windowsOf(Buffer.from(""))).toEqual([{ start: 0, end: 0 }]);
    expect(windowsOf(Buffer.from("héllo"))).toEqual([{ start: 0, end: 6 }]);
  });

  it("covers every byte with overlapping, bounded, well-formed windows", () => {
    const utf8 = new TextDecoder("utf-8", { fatal: true });
    fc.assert(
      fc.property(fc.array(run, { maxLength: 8 }), (runs) => {
        const bytes = Buffer.from(runs.join(""));
        const windows = windowsOf(bytes);
        expect(windows[0].start).toBe(0);
        expect(windows.at(-1).end).toBe(bytes.length);
        windows.forEach(({ start, end }, at) => {
          expect(end - start).toBeLessThanOrEqual(MAX_WINDOW_BYTES);
          expect(countTokens(utf8.decode(bytes.subarray(start, end)))).toBeLessThanOrEqual(WINDOW_TOKENS);
          if (at === 0) return;
          expect(start).toBeGreaterThan(windows[at - 1].start);
          expect(start).toBeLessThan(windows[at - 1].end);
        });
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  it("overlaps prose by about 15% and cuts it between words", () => {
    const bytes = Buffer.from("the scheduler retried the upload twice ".repeat(500));
    const [first, second] = windowsOf(bytes);
    expect((first.end - second.start) / first.end).toBeCloseTo(0.15, 1);
    expect([bytes[first.end - 1], bytes[second.start - 1]]).toEqual([0x20, 0x20]);
  });
});
