import { FastCheck } from "effect";
import { expect, it } from "vitest";
import { bootstrap, median, percentile } from "../../scoring/statistics.js";

const upTo = (count: number) => Array.from({ length: count }, (_, at) => count - at);

it.each([
  [[], undefined, undefined],
  [[7], 7, 7],
  [[9, 1], 5, 9],
  [[9, 1, 2], 2, 9],
  [upTo(20), 10.5, 19],
  [upTo(21), 11, 20],
])("gives the median and the p95 of %j", (values, middle, tail) => {
  expect([median(values), percentile(values, 95)]).toEqual([middle, tail]);
});

it("gives no interval for one sample or an undefined estimate, and a point for equal samples", () => {
  expect(bootstrap([3], median)).toBeUndefined();
  expect(bootstrap([1, 2], () => undefined)).toBeUndefined();
  expect(bootstrap([3, 3, 3], median)).toEqual([3, 3]);
  expect(bootstrap([1, 2], median)).toEqual([1, 2]);
});

it("gives about two standard errors on either side of a mean", () => {
  const [low, high] = bootstrap(upTo(100), (drawn) => drawn.reduce((a, b) => a + b) / drawn.length);
  expect(low).toBeCloseTo(50.5 - 1.96 * 2.887, 0);
  expect(high).toBeCloseTo(50.5 + 1.96 * 2.887, 0);
});

it("keeps a median inside its interval", () => {
  FastCheck.assert(
    FastCheck.property(FastCheck.array(FastCheck.nat(1000), { minLength: 2, maxLength: 9 }), (values) => {
      const [low, high] = bootstrap(values, median);
      return low <= median(values) && median(values) <= high;
    }),
    { seed: 1, numRuns: 20 },
  );
});
