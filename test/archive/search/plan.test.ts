import { Effect } from "effect";
import { expect, it } from "vitest";
import { Catalog } from "../../../archive/index/catalog.js";
import { layer } from "../../../archive/parts.js";
import { affordable, keysToIntersect } from "../../../archive/search/plan.js";
import { withSearcher } from "../../../archive/search/search.js";
import { doc, localArchive } from "../../support/archive.js";
import { tempFolder } from "../../support/files.js";

it("finds a common word in a project, whichever segment's list has it", async () => {
  const store = tempFolder();
  const archive = await localArchive(store);
  // Each list is too long for the dictionary to hold, but the last.
  for (const [project, count] of Object.entries({ most: 2000, fewer: 1500, few: 3 })) {
    const text = (at) => `${project} ${"walrus ".repeat(1 + (at % 40))}`;
    await archive.put(Array.from({ length: count }, (_, at) => doc(`${project} ${at}`, text(at), { project })));
    await archive.settle();
  }
  await archive.put([doc("other", "penguin", { project: "none" })]);
  await archive.settle();
  await archive.close();

  const asked = ["most", "fewer", "few", "none"].map((project) =>
    withSearcher({ project }, (searcher) => Effect.map(searcher.statistics(["walrus"]), ([found]) => found)),
  );
  const [catalog, found] = await Effect.all([Catalog, Effect.all(asked)]).pipe(
    Effect.provide(layer(store)),
    Effect.runPromise,
  );
  expect(catalog.view().segments.length).toBeGreaterThan(2);
  expect(found).toMatchObject([true, true, true, false].map((isInScope) => ({ count: 3503, isInScope })));
});

// In these, a term's id is also its count.
const count = (id) => id;

it.each([
  [5_000_000, [2_718_307, 349_099, 53_422, 929_644, 329_584, 143_689, 728_585], 5],
  [5_000_000, [900_000, 40, 3000, 200_000, 90_000], 3],
  [200_000, [160_000, 170_000, 180_000], 3],
  [10_000, [7, 6, 5, 4, 3, 2, 1], 6],
])("among %d windows, intersects enough of the keys %j to leave few: %d", (windows, keys, wanted) => {
  expect(keysToIntersect(keys, windows, count)).toEqual(keys.toSorted((a, b) => a - b).slice(0, wanted));
});

it("leaves out common terms only of a long query in a large store", () => {
  const kept = (counts, windows) =>
    affordable(
      counts.map((id) => ({ term: `${id}`, share: 1, id })),
      windows,
      count,
    ).map(({ id }) => id);
  const rare = [1, 2, 3, 4, 5, 6, 7, 8];
  expect(kept([3_000_000, 900_000, ...rare, 1_500_000, 800_000], 5_000_000)).toEqual([900_000, ...rare, 800_000]);
  expect(kept([3_000_000, 2_000_000, 1], 5_000_000)).toEqual([3_000_000, 2_000_000, 1]);
  expect(kept([30_000, ...rare, 40_000], 50_000)).toHaveLength(10);
});
