import { readFileSync } from "node:fs";
import { FastCheck } from "effect";
import { countTokens, decode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { exactCounter } from "../../text/vocabulary.js";

const count = exactCounter();
const agrees = (text: string) => {
  expect(count(text)).toBe(countTokens(text, { disallowedSpecial: new Set() }));
};

it("counts any text as the library does", () => {
  const part = FastCheck.oneof(
    FastCheck.string({ unit: "binary", maxLength: 4 }),
    FastCheck.string(),
    FastCheck.integer({ min: 0, max: 199_997 }).map((token) => decode([token])),
    FastCheck.constantFrom("\r\n", "    ", "\ufeff", "\ud83d", "<|endoftext|>", "'LL", "折扣", "=".repeat(90)),
  );
  const text = FastCheck.array(part, { maxLength: 30 }).map((parts) => parts.join(""));
  FastCheck.assert(FastCheck.property(text, agrees), { seed: 3, numRuns: 500 });
  for (const other of ["", " cocos", readFileSync("compiler/compiler.ts", "utf8")]) agrees(other);
});

it("counts a word of any length", () => {
  for (const length of [999, 1000, 1001, 5000]) agrees(`x = ${"acgt".repeat(length).slice(0, length)};`);
});
