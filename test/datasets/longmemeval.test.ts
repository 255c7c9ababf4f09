import { expect, it } from "vitest";
import { datasetFault, readDataset } from "../support/datasets.js";
import { tempFile } from "../support/files.js";

const filler = { role: "assistant", content: "" };
const question = (id, fields = {}) => ({
  question_id: id,
  question_type: "multi-session",
  question: "How many?",
  answer: 3,
  question_date: "2023/05/01 (Mon) 00:00",
  haystack_session_ids: ["x", "y", "x"],
  haystack_dates: ["2023/05/25 (Thu) 20:21", "2023/05/26 (Fri) 00:00", "2023/05/27 (Sat) 10:20"],
  haystack_sessions: [[filler], [filler, { role: "user", content: "three", has_answer: true }], [filler]],
  answer_session_ids: ["y", "absent"],
  ...fields,
});
const file = (...questions) => tempFile("longmemeval_s", JSON.stringify(questions, null, 1));

it("makes a project of each question, with distinct ids where a session repeats", async () => {
  const unmarked = question("none", { haystack_sessions: [[filler], [], []] });
  const { format, documents, cases, leftOut } = await readDataset(file(question("q"), unmarked, question("q_abs")));
  expect(format).toBe("longmemeval");
  expect(documents.filter(({ project }) => project === "q").map(({ id }) => id)).toEqual(["x:1", "y:1", "y:2", "x:2"]);
  expect(documents[2]).toMatchObject({ session: "y", role: "user", text: "three", createdAt: Date.UTC(2023, 4, 26) });
  expect(cases[0]).toEqual({
    type: "case",
    id: "q",
    project: "q",
    query: "How many?",
    gold: [{ documentId: "y:2" }],
    goldSessions: ["y"],
    tags: ["multi-session"],
  });
  expect(cases[1].tags).toEqual(["multi-session", "abstention"]);
  expect(leftOut).toMatchObject([{ id: "none" }]);
});

it.each([
  [question("q"), "[1].question_id"],
  [question("r", { haystack_session_ids: ["x"] }), "[1].haystack_session_ids"],
  [question("r", { haystack_dates: ["05/06/2023"] }), "[1].haystack_dates[0]"],
  [question("r", { haystack_sessions: [[], [{ role: "user" }], []] }), "[1].haystack_sessions[1][0].content"],
])("names the field of a fault (%#)", async (second, field) => {
  expect((await datasetFault(file(question("q"), second))).field).toBe(field);
});
