import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { comparable, quoteRanges } from "../../text/answers.js";

const text = (maxLength: number) =>
  fc
    .array(fc.constantFrom("a", "A", "é", "É", "😀", " ", "\n", "\u00a0", "."), { maxLength })
    .map((all) => all.join(""));

it("finds a quote as often as the comparable text has it, and at bytes that say the same", () => {
  const property = fc.property(text(60), text(3), (whole, quote) => {
    const wanted = comparable(quote);
    const found = quoteRanges(whole, quote).map(([start, end]) => Buffer.from(whole).toString("utf8", start, end));
    const count = wanted === "" ? 0 : comparable(whole).split(wanted).length - 1;
    expect(found.map((part) => part.toLowerCase().replace(/\s+/g, " "))).toEqual(Array(count).fill(wanted));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it("keeps its place after a letter whose lower case is longer", () => {
  expect(quoteRanges("İİ ΟΔΟΣ", "οδοσ")).toEqual([[5, 13]]);
});
