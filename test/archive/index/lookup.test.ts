import { Effect } from "effect";
import { expect, it } from "vitest";
import { holdingBlocks, keepBlock, keptBlock } from "../../../archive/index/lookup.js";

const segment = { dictionary: { blocks: Uint32Array.of(999) } };
const blockOf = (number) => Buffer.alloc(300_000 + number, number);
const inSearch = (work) => Effect.runSync(holdingBlocks(Effect.sync(work)));
const churn = (from, to) => {
  for (let number = from; number < to; number++) inSearch(() => keepBlock(segment, number, blockOf(number)));
};

it("gives a block whole or not at all, through laps of the ring, and keeps one that stays in use", () => {
  for (let number = 0; number < 200; number++) {
    churn(number, number + 1);
    expect(inSearch(() => keptBlock(segment, 0)?.equals(blockOf(0)))).toBe(true);
  }
  const kept = Array.from({ length: 200 }, (_, at) => inSearch(() => keptBlock(segment, at)?.equals(blockOf(at))));
  expect(new Set(kept)).toEqual(new Set([true, undefined]));
});

it("does not write over a block that a running search was given", () => {
  churn(300, 325);
  inSearch(() => {
    const held = keptBlock(segment, 300);
    churn(325, 450);
    expect(held.equals(blockOf(300))).toBe(true);
  });
});
