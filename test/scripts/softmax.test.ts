import { describe, expect, it } from "vitest";
import { fitSoftmax } from "../../scripts/fitting/softmax.js";

/** The first feature marks an alternative that is right three times in four, and the second one that is right once in three. */
const choices = [
  {
    rows: [
      [1, 0, 5],
      [0, 0, 5],
    ],
    targets: [[0]],
    weight: 3,
  },
  {
    rows: [
      [1, 0, 5],
      [0, 0, 5],
    ],
    targets: [[1]],
  },
  {
    rows: [
      [0, 1, 5],
      [0, 0, 5],
    ],
    targets: [[0], [1], [1]],
  },
  {
    rows: [
      [9, 9, 9],
      [0, 0, 0],
    ],
    targets: [],
  },
];

describe("the fit of a linear score", () => {
  it("finds the log odds, and no weight for a feature that never varies", () => {
    const [first, second, constant] = fitSoftmax(choices, { penalty: 1e-6 });
    expect(first).toBeCloseTo(Math.log(3), 2);
    expect(second).toBeCloseTo(Math.log(1 / 2), 2);
    expect(constant).toBeCloseTo(0, 5);
  });

  it("leaves out the columns that it is told to, and shrinks by the penalty", () => {
    const [first, second] = fitSoftmax(choices, { penalty: 1, columns: [0], start: [1, 1, 1] });
    expect(second).toBe(0);
    expect(first).toBeGreaterThan(0);
    expect(first).toBeLessThan(0.9 * Math.log(3));
  });
});
