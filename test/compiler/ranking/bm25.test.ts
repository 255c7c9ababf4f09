import { FastCheck } from "effect";
import { expect, it } from "vitest";
import { logRanks, placesOfBest } from "../../../compiler/ranking/bm25.js";

it("finds the best places as a stable sort does", () => {
  const holds = (values: number[], count: number) => {
    const sorted = [...values.keys()].filter((at) => values[at] > 0).sort((a, b) => values[b] - values[a]);
    expect(placesOfBest(Float64Array.from(values), count)).toEqual(sorted.slice(0, count));
  };
  const values = FastCheck.array(FastCheck.integer({ min: -1, max: 6 }), { maxLength: 30 });
  FastCheck.assert(FastCheck.property(values, FastCheck.integer({ min: 1, max: 12 }), holds), { seed: 5 });
});

it("gives equal values one rank, and the last to those that do not match", () => {
  const ranks = [...logRanks(Float64Array.of(1, 3, 0, 3), 10)].map((rank) => Math.round(Math.exp(-rank)));
  expect(ranks).toEqual([3, 1, 10, 1]);
});
