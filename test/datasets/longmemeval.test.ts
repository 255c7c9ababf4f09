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
  const own = documents.slice(0, 4);
  const [x, y] = own.map(({ session }) => session);
  expect(own.map(({ id }) => id)).toEqual([`${x}:1`, `${y}:1`, `${y}:2`, `${x}:2`]);
  expect(own[2]).toMatchObject({ session: y, role: "user", text: "three", createdAt: Date.UTC(2023, 4, 26) });
  expect(cases[0]).toEqual({
    type: "case",
    id: "q",
    now: Date.parse("2023-05-01"),
    project: own[0].project,
    query: "How many?",
    gold: [{ documentId: `${y}:2` }],
    goldSessions: [y],
    tags: ["multi-session"],
  });
  expect(cases[1].project).not.toBe(cases[0].project);
  expect(cases[1].tags).toEqual(["multi-session", "abstention"]);
  expect(leftOut).toMatchObject([{ id: "none" }]);
});

it("shows a backend no published id", async () => {
  const telling = question("gpt4_q_abs", { haystack_session_ids: ["sharegpt_x", "answer_y", "sharegpt_z"] });
  const { documents, cases } = await readDataset(file(telling));
  expect(JSON.stringify([documents, cases[0].project])).not.toMatch(/answer|_abs|gpt/);
});

it("by the official protocol, stores users' turns and asks only what they answer", async () => {
  const ofAssistant = question("a", { haystack_sessions: [[{ ...filler, has_answer: true }], [], []] });
  const path = file(question("q", { answer_session_ids: ["x", "y"] }), question("q_abs"), ofAssistant);
  const { all, documents, cases, leftOut } = await readDataset(path, { protocol: "official" });
  expect(all[0].metrics).toContain("recall-all@5");
  expect(documents.map(({ text }) => text)).toEqual(["three"]);
  expect(cases).toMatchObject([{ gold: [{ documentId: documents[0].id }], goldSessions: [documents[0].session] }]);
  expect(leftOut.map(({ id }) => id)).toEqual(["q_abs", "a"]);
});

it.each([
  [question("q"), "[1].question_id"],
  [question("r", { haystack_session_ids: ["x"] }), "[1].haystack_session_ids"],
  [question("r", { haystack_dates: ["05/06/2023"] }), "[1].haystack_dates[0]"],
  [question("r", { haystack_sessions: [[], [{ role: "user" }], []] }), "[1].haystack_sessions[1][0].content"],
])("names the field of a fault (%#)", async (second, field) => {
  expect((await datasetFault(file(question("q"), second))).field).toBe(field);
});
