import { FastCheck } from "effect";
import { expect, it } from "vitest";
import { selectRuns } from "../../../compiler/packet/selection.js";

const piece = FastCheck.record({
  worth: FastCheck.integer({ min: 1, max: 1000 }).map((worth) => worth / 1000),
  tokens: FastCheck.integer({ min: 5, max: 60 }),
  labelTokens: FastCheck.constant(20),
  adjoins: FastCheck.boolean(),
});
const costOf = (runs) => runs.flat().reduce((sum, { tokens }) => sum + tokens, 20 * runs.length);

it("keeps to its room, and leaves out no piece that would fit alone", () => {
  const holds = (pieces, room) => {
    const runs = selectRuns(pieces, room);
    const left = room - costOf(runs);
    expect(left).toBeGreaterThanOrEqual(0);
    for (const run of runs) expect(run.slice(1).every(({ adjoins }) => adjoins)).toBe(true);
    expect(pieces.filter((one) => !runs.flat().includes(one) && one.tokens + 40 <= left)).toEqual([]);
  };
  FastCheck.assert(FastCheck.property(FastCheck.array(piece), FastCheck.nat(400), holds), { seed: 3 });
});

it("takes a worthless piece that joins two good ones for less than a label", () => {
  const pieces = [0.4, 0, 0.4, 0.01].map((worth) => ({ worth, tokens: 10, labelTokens: 20, adjoins: true }));
  expect(selectRuns(pieces, 55)).toEqual([pieces.slice(0, 3)]);
});
