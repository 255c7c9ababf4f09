import { FastCheck as fc } from "effect";
import { expect, it } from "vitest";
import { packColumn, valueAt } from "../../../archive/index/packed-column.js";

const columns = fc.tuple(fc.nat(45), fc.constantFrom(0, -5, 1.7e12, 0.5)).chain(([bits, least]) =>
  fc.array(
    fc.integer({ min: 0, max: 2 ** bits - 1 }).map((distance) => least + distance),
    { maxLength: 300, size: "max" },
  ),
);

it("gives back every value, whatever the width of its block", () => {
  fc.assert(
    fc.property(fc.array(columns, { maxLength: 3 }), (parts) => {
      const values = parts.flat();
      const column = packColumn(Float64Array.from(values));
      expect(values.map((_, at) => valueAt(column, at))).toEqual(values);
    }),
    { seed: 5, numRuns: 200 },
  );
});
