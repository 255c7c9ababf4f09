import { expect, it } from "vitest";
import { datasetFault, readDataset } from "../support/datasets.js";
import { tempFile } from "../support/files.js";

const turn = (id, fields = {}) => ({ speaker: "Ana", dia_id: id, text: `said ${id}`, ...fields });
const sample = (id, evidence, conversation = {}) => ({
  sample_id: id,
  qa: evidence.map((ids) => ({ question: "When?", answer: 2022, evidence: ids, category: 2 })),
  conversation: {
    session_10_date_time: "12:05 pm on 1 June, 2023",
    session_10: [turn("D10:1")],
    session_2_date_time: "12:30 am on 8 May, 2023",
    session_2: [turn("D2:1", { blip_caption: "a photo of a kite", query: "leak" }), turn("D2:5")],
    session_11_date_time: "never held",
    ...conversation,
  },
  observation: { session_2_observation: "leak" },
  session_summary: { session_2_summary: "leak" },
});
const file = (samples, indent = 2) => tempFile("talks.json", JSON.stringify(samples, null, indent));

it("makes a project of each conversation and a document of each turn, in order and without annotations", async () => {
  const { name, format, documents, all } = await readDataset(file([sample("a", [["D2:1"]]), sample("b", [])]));
  expect([name, format]).toEqual(["talks", "locomo"]);
  expect(documents.map(({ project, id }) => project + id).join()).toBe("aD2:1,aD2:5,aD10:1,bD2:1,bD2:5,bD10:1");
  expect(documents[0]).toMatchObject({
    session: "session_2",
    kind: "message",
    author: "Ana",
    createdAt: Date.UTC(2023, 4, 8, 0, 30),
    text: "said D2:1\na photo of a kite",
  });
  expect(documents[2].createdAt).toBe(Date.UTC(2023, 5, 1, 12, 5));
  expect(JSON.stringify(all)).not.toContain("leak");
});

it("mends evidence where it can, and leaves a question out where it cannot", async () => {
  const evidence = [["D2:1; D10:1"], ["D2:1 D2:5", "D2:1"], ["D:10:1", "D2:05", "D9:9"], [], ["D", "D9:9"], undefined];
  const { cases, leftOut } = await readDataset(file([sample("a", evidence)]));
  expect(cases.map(({ gold }) => gold.map(({ documentId }) => documentId).join())).toEqual([
    "D2:1,D10:1",
    "D2:1,D2:5",
    "D10:1,D2:5",
  ]);
  expect(cases[0]).toMatchObject({ id: "a:1", goldSessions: ["session_2", "session_10"], tags: ["category-2"] });
  expect(leftOut.map(({ id }) => id)).toEqual(["a:4", "a:5", "a:6"]);
});

it.each([
  [{ session_2: [turn("D2:1"), turn("D2:2", { text: 404 })] }, "[1].conversation.session_2[1].text", "404"],
  [{ session_2_date_time: "1:00 pm on 31 April, 2023" }, "[1].conversation.session_2_date_time", "April"],
  [{ session_10: [turn("D2:05")] }, "[1].conversation.session_10[0].dia_id", "D2:05"],
])("names the line and the field of a fault, in one line or many (%#)", async (conversation, field, mark) => {
  const samples = [sample("a", [["D2:1"]]), sample("b", [], conversation)];
  const line =
    JSON.stringify(samples, null, 2)
      .split("\n")
      .findIndex((text) => text.includes(mark)) + 1;
  expect(await datasetFault(file(samples))).toMatchObject({ line, field });
  expect(await datasetFault(file(samples, 0))).toMatchObject({ line: 1, field });
});

it("refuses a repeated conversation, and a file in which no question is usable", async () => {
  expect((await datasetFault(file([sample("a", []), sample("a", [])]))).field).toBe("[1].sample_id");
  expect((await datasetFault(file([sample("a", [[]])]))).message).toMatch(/no cases; "a:1" was left out/);
});
