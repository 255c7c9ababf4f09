import { existsSync } from "node:fs";
import { join } from "node:path";
import { Either } from "effect";
import { expect, it } from "vitest";
import { parseLabels, revisionOf } from "../../../pipelines/plan/provenance.js";
import { tempFolder } from "../../support/files.js";
import { gitIn, repository, run, write } from "../../support/repositories.js";

it("reads labels in any order, with any value", () => {
  const labels = Either.getOrThrow(parseLabels(["z=a=b, 'c'", "größe=", "constructor=1"]));
  expect(Object.entries(labels)).toEqual([
    ["constructor", "1"],
    ["größe", ""],
    ["z", "a=b, 'c'"],
  ]);
});

it.each([
  [["model"], "takes KEY=VALUE"],
  [["=x"], "takes KEY=VALUE"],
  [["a=1", "a=2"], "more than once"],
  [[`a=${"x".repeat(1001)}`], "more than 1000 characters"],
])("refuses the labels %#", (pairs, words) =>
  expect(Either.getOrThrow(Either.flip(parseLabels(pairs))).message).toContain(words),
);

it("records the commit and whether a tracked file differs, and runs none of the repository's filters", async () => {
  const root = await repository({ "a.txt": "a\n", ".gitattributes": "*.txt filter=odd\n" });
  const revision = gitIn(root, "rev-parse", "HEAD");
  gitIn(root, "config", "filter.odd.clean", "touch ran; cat");
  gitIn(root, "config", "filter.odd.required", "true");
  await write(root, { "out/new.json": "{}", "a.txt": "a\n" });
  expect(await run(revisionOf(join(root, "out")))).toEqual({ revision, dirty: false });
  await write(root, { "a.txt": "b\n" });
  expect([await run(revisionOf(root)), existsSync(join(root, "ran"))]).toEqual([{ revision, dirty: true }, false]);
  expect(await run(revisionOf(tempFolder()))).toEqual({ revision: null, dirty: false });
});
