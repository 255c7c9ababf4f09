import { describe, expect, it } from "vitest";
import { wholeFileBm25 } from "../../../backends/repository.js";
import { locate } from "../../../compiler/repository/git.js";
import { makeReader } from "../../../compiler/snapshot.js";
import { frozenRepositories } from "../../../corpus-gen/repositories.js";
import { tempFolder } from "../../support/files.js";
import { repository, run } from "../../support/repositories.js";

const corpus = await run(frozenRepositories);

describe("the frozen corpus", () => {
  it("is large enough, and most of its tasks do not name their target", () => {
    const tasks = corpus.flatMap(({ tasks }) => tasks);
    const naming = tasks.filter(({ text, gold }) =>
      gold.some((place) =>
        [place.replace(/.*\/|\..*/g, ""), place.replace(/.*[#.]/, "")].some((name) =>
          new RegExp(`\\b${name}\\b`, "i").test(text),
        ),
      ),
    );
    expect(tasks.length).toBeGreaterThanOrEqual(60);
    expect(naming.length).toBeLessThan(tasks.length / 3);
    for (const { files } of corpus) expect(Object.keys(files).length).toBeGreaterThanOrEqual(50);
  });

  it("is not solved by whole-file BM25", async () => {
    let missed = 0;
    for (const { files, tasks } of corpus) {
      const snapshot = await run(makeReader(await run(locate(await repository(files))), tempFolder(), "1").snapshot());
      missed += tasks.filter(({ text, gold }) =>
        gold.some((place) => !wholeFileBm25(snapshot, text).slice(0, 5).includes(place.split("#")[0])),
      ).length;
    }
    expect(missed).toBeGreaterThan(0);
  });
});
