import { describe, expect, it } from "vitest";
import { Random, times } from "../../corpus-gen/random.js";

const shares = (size, draw) => {
  const counts = times(size, () => 0);
  for (let left = 100_000; left > 0; left--) counts[draw()] += 1 / 100_000;
  return counts;
};

describe("Random", () => {
  it("draws evenly between both ends", () => {
    const random = new Random(1, "test");
    const drawn = shares(5, () => random.between(3, 7) - 3);
    expect(drawn).toEqual(times(5, () => expect.closeTo(0.2, 2)));
  });

  it.each([1, 2, 7, 8, 100])("follows Zipf's law over %i ranks", (size) => {
    const random = new Random(1, "test");
    const expected = times(size, (rank) => Math.log((rank + 2) / (rank + 1)) / Math.log(size + 1));
    expect(shares(size, () => random.zipf(size))).toEqual(expected.map((share) => expect.closeTo(share, 2)));
  });

  it("shuffles without losing an item, differently in each stream", () => {
    const items = times(20, (at) => at);
    const [one, other] = ["a", "b"].map((stream) => new Random(1, stream).shuffled(items));
    expect(one).not.toEqual(other);
    expect(one.toSorted((a, b) => a - b)).toEqual(items);
  });
});
