import { Effect } from "effect";
import { expect, it } from "vitest";
import { Catalog } from "../../../archive/index/catalog.js";
import { layer } from "../../../archive/parts.js";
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
