import { expect, it } from "vitest";
import { CodeTable, codeOf, FAR } from "../../../archive/models/codes.js";
import { cosine, DIMENSIONS } from "../../../archive/models/vectors.js";
import { xorshift } from "../../../scoring/statistics.js";

const random = xorshift(1);
const randomVector = () => Int8Array.from({ length: DIMENSIONS }, () => 200 * random() - 100);

it("counts as a plain loop does, through gaps and growth", () => {
  // All of its components are large, so all count.
  const query = randomVector().map((value) => (value > 0 ? 50 : -50));
  const table = new CodeTable();
  const expected = new Map();
  for (let sequence = 3; sequence < 3000; sequence += 1 + (sequence % 7)) {
    const vectors = sequence === 3 ? [query.map((value) => -value)] : [randomVector(), randomVector(), randomVector()];
    table.add(sequence, Buffer.concat(vectors.map(codeOf)));
    const differences = (vector) => vector.filter((value, at) => value > 0 !== query[at] > 0).length;
    expected.set(sequence, Math.min(...vectors.map(differences)));
  }
  const sequences = Array.from({ length: 5000 }, (_, at) => at + 1);
  expect(sequences.map(table.distancesTo(query))).toEqual(sequences.map((one) => expected.get(one) ?? FAR));
});

it("ignores the signs of the query's small components", () => {
  const query = Int8Array.from({ length: DIMENSIONS }, (_, at) => (at % 3 === 0 ? 1 : 90));
  const table = new CodeTable();
  table.add(1, codeOf(query.map((value) => (value === 1 ? -90 : 90))));
  expect(table.distancesTo(query)(1)).toBe(0);
});

it("takes a cosine as a plain loop does", () => {
  const one = Int8Array.from({ length: 384 }, (_, at) => ((at * 37) % 255) - 127);
  for (const other of [one, one.toReversed(), new Int8Array(384).fill(-127)])
    expect(cosine(one, other)).toBe(one.reduce((sum, value, at) => sum + value * other[at], 0) / 400 ** 2);
});
