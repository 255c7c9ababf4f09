import { expect, it } from "vitest";
import { Random, times } from "../../corpus-gen/random.js";
import { pairedTest } from "../../scoring/paired.js";

const each = (values) => values.map((value) => ({ value, cases: 1 }));

it("gives Fisher's exact p for Darwin's maize", () => {
  const differences = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48];
  expect(pairedTest(each(differences), 1).p).toBe(1726 / 2 ** 15);
});

it("comes close to the sign test and the normal interval where it has to draw", () => {
  const differences = [
    { value: 1, cases: 60 },
    { value: -1, cases: 40 },
    { value: 0, cases: 900 },
  ];
  const { p, interval } = pairedTest(differences, 1);
  expect(Math.abs(p - 0.0569)).toBeLessThan(0.008);
  expect(Math.abs(interval[0] - 0.0004)).toBeLessThan(0.002);
  expect(Math.abs(interval[1] - 0.0396)).toBeLessThan(0.002);
  expect(pairedTest(differences.toReversed(), 1)).toEqual({ p, interval });
  expect(pairedTest(differences, 2).p).not.toBe(p);
});

it("raises about one false alarm in twenty, and its interval misses as often", () => {
  const random = new Random(1, "noise");
  const tests = times(200, (seed) => pairedTest(each(times(20, () => random.next() - 0.5)), seed));
  const alarms = tests.filter(({ p }) => p < 0.05).length;
  const misses = tests.filter(({ interval: [low, high] }) => low > 0 || high < 0).length;
  expect(alarms).toBeGreaterThan(2);
  expect(alarms).toBeLessThan(20);
  expect(Math.abs(misses - alarms)).toBeLessThan(3);
});

it.each([
  [[], { p: 1, interval: undefined }],
  [[-1], { p: 1, interval: undefined }],
  [[-1, -1, -1], { p: 0.25, interval: undefined }],
  [[0, 0, 0, 0, 0, 0], { p: 1, interval: [0, 0] }],
  [[2, 2, 2, 2, 2, 2], { p: 1 / 32, interval: [2, 2] }],
])("is defined for %j", (values, expected) => {
  expect(pairedTest(each(values), 1)).toEqual(expected);
});
