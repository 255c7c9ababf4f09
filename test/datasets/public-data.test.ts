import { describe, expect, it } from "vitest";
import { jsonLines, readDataset } from "../support/datasets.js";
import { noPublicData, publicData, tempFile } from "../support/files.js";

describe.skipIf(noPublicData)("the public data sets", () => {
  it.each([
    ["locomo/locomo-dev.json", { format: "locomo", documents: 2960, cases: 1018, leftOut: 2 }],
    ["longmemeval/longmemeval_sample.json", { format: "longmemeval", documents: 48, cases: 2, leftOut: 0 }],
    ["scifact", { format: "beir", documents: 5183, cases: 300, leftOut: 0 }],
  ])("%s is read whole, and is a valid suite", async (path, counts) => {
    const { format, documents, cases, leftOut, all } = await readDataset(publicData(path));
    expect({ format, documents: documents.length, cases: cases.length, leftOut: leftOut.length }).toEqual(counts);

    const suite = all.filter(({ type }) => type !== "left-out");
    expect((await readDataset(tempFile("suite.jsonl", jsonLines(suite)))).all).toEqual(suite);
  });
});
