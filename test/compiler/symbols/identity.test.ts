import { expect, it } from "vitest";
import { commit, newCompiler, repository, run } from "../../support/repositories.js";

const define = (name: string, topic: string, last = "0") =>
  `def ${name}(${topic}s):\n    kept = [${topic} for ${topic} in ${topic}s if ${topic}.valid and not ${topic}.hidden]\n    kept.sort(key=lambda ${topic}: ${topic}.created)\n    return kept[${last}]\n\n`;

it("says what became of each symbol between two commits", async () => {
  const before = ["same", "edited", "leaves", "old", "reworked", "gone", "forked"].map((name) =>
    define(name, `${name}_item`),
  );
  const repo = await repository({ "a.py": before.join(""), "twins.py": define("one", "twin") + define("two", "twin") });
  await commit(repo, {
    "a.py": [
      before[0],
      define("edited", "edited_item", "1"),
      define("new", "old_item"),
      define("redone", "reworked_item", "2"),
      define("left", "forked_item"),
      define("right", "forked_item"),
    ].join(""),
    "b.py": before[2],
    "twins.py": define("three", "twin"),
  });
  const changes = await run(newCompiler().symbolChanges({ repo, from: "HEAD~1", to: "HEAD", all: true }));
  expect(
    changes.map(({ change, before, after, candidates }) => [change, before?.name, after?.name, candidates.length]),
  ).toEqual([
    ["unchanged", "same", "same", 0],
    ["modified", "edited", "edited", 0],
    ["moved", "leaves", "leaves", 0],
    ["renamed", "old", "new", 0],
    ["renamed", "reworked", "redone", 0],
    ["deleted", "gone", undefined, 0],
    ["deleted", "forked", undefined, 2],
    ["deleted", "one", undefined, 1],
    ["deleted", "two", undefined, 1],
    ["added", undefined, "left", 0],
    ["added", undefined, "right", 0],
    ["added", undefined, "three", 0],
  ]);
  expect(new Set(changes.map(({ id }) => id)).size).toBe(changes.length);
});
