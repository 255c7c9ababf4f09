import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { beforeAll, beforeEach, expect, it } from "vitest";
import { namedRun } from "../../analysis/history.js";
import { explanationText } from "../../cli/explanation-text.js";
import { widthOf } from "../../cli/table.js";
import { FROZEN_HINTS, hintSuite } from "../../corpus-gen/hints/suite.js";
import { textFinder } from "../../viewer/case-text.js";
import { chooseCase } from "../../viewer/choose-case.js";
import { excerptOf } from "../../viewer/excerpt.js";
import { explain } from "../../viewer/explanation.js";
import { recordReader } from "../../viewer/records.js";
import { caseRecord } from "../support/case-records.js";
import { tempFile, tempFolder } from "../support/files.js";
import { recallgate } from "../support/in-process.js";
import { run } from "../support/repositories.js";
import { KEPT, rowsFrom, storeRun } from "../support/stored-runs.js";

const CONTROLS = "\u001b[2J\u009b31m\u202e\u0007";
const QUESTION = `which port does the relay use ${CONTROLS}`;
const GOLD = `The relay 中継 listens on port 8143 ${CONTROLS}`;
const DECOY = "Which port does the relay use? Which port does the relay use?";

const folder = tempFolder();
const [out, path] = [join(folder, "out"), join(folder, "notes.jsonl")];

const write = (texts: Record<string, string>, id = "port", query = QUESTION, to = path) => {
  const place = { project: "p", session: "s", kind: "message", createdAt: 1 };
  const lines = [
    { type: "suite", format: 1, name: "notes" },
    ...Object.entries(texts).map(([id, text]) => ({ type: "document", id, ...place, text })),
    { type: "case", id, project: "p", query, gold: [{ documentId: "relay" }], answers: ["8143"], tags: ["config"] },
  ];
  writeFileSync(to, lines.map((line) => JSON.stringify(line)).join("\n"));
};

const EARLIER = { relay: GOLD, lunch: "Lunch is at noon", tea: "Tea is at four" };
const LATER = { ...EARLIER, decoy: DECOY };

beforeAll(async () => {
  for (const [id, texts, caseId] of [
    ["first", EARLIER, "row-1"],
    ["second", LATER, "port"],
  ]) {
    write(texts, caseId);
    const { code, stderr } = await recallgate(
      ["eval", "--dataset", "notes.jsonl", "--backend", "sqlite", "--run-id", id],
      { cwd: folder },
    );
    expect(code, stderr).toBe(0);
  }
});
beforeEach(() => write(LATER));

const explained = (caseId: string, names: string[] = [], { datasets = [], ...request } = {}) =>
  Effect.gen(function* () {
    const runs = yield* Effect.forEach(names, (name) => namedRun(request.out ?? out, name));
    const { cases } = yield* chooseCase(yield* recordReader, { out, caseId, runs, ...request });
    return yield* explain(cases, yield* textFinder({ datasets, config: undefined }), 10);
  }).pipe(Effect.scoped, run);

it("shows the question, the gold and the hits of the last two runs, with text that no record holds", async () => {
  const explanation = (await recallgate(["explain", "port", "--out", out, "--json"])).json();
  expect(explanation).toMatchObject({ question: QUESTION, answers: ["8143"], gold: [{ text: GOLD, ranks: [1, 2] }] });
  expect(explanation.runs).toMatchObject([
    {
      runId: "first",
      caseId: "row-1",
      passed: true,
      textState: "other-documents",
      hits: [{ text: GOLD, marks: ["gold", "answer"] }],
    },
    { runId: "second", passed: false, textState: "same", hits: [{ text: DECOY, marks: [] }, { text: GOLD }] },
  ]);
  expect(JSON.stringify(await rowsFrom(out, "FROM cases"))).not.toMatch(/listens|which port/i);
});

it.each([80, 140])("sets the runs side by side in %i columns, and spells out control characters", async (width) => {
  const text = explanationText({ ...(await explained("port")), notes: [] }, { width, whole: false });
  expect(text).toMatch(/found at rank 1, .* │ found at rank 2/);
  expect(text).toContain("\\u001b[2J\\u009b31m\\u202e\\u0007");
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  const lines = text.split("\n");
  expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
  expect(new Set(lines.filter((line) => line.includes("│")).map((line) => widthOf(line.split("│")[0]))).size).toBe(1);
});

it("says that a data set has moved, and reads it where it is told", async () => {
  mkdirSync(join(folder, "moved"));
  const moved = join(folder, "moved", "other.jsonl");
  renameSync(path, moved);
  const lost = await explained("port", ["second"]);
  expect(lost).toMatchObject({ question: null, notes: [expect.stringMatching(/notes\.jsonl.*--dataset PATH/)] });
  expect(lost.runs[0].hits.map(({ documentId, text }) => [documentId, text])).toEqual([
    ["decoy", null],
    ["relay", null],
  ]);
  expect(await explained("port", ["second"], { datasets: [moved] })).toMatchObject({ question: QUESTION, notes: [] });
});

it.each([
  ["changed", "and so has this case", () => write(LATER, "port", "another question")],
  ["changed", "and so has this case", () => write({ ...LATER, relay: "It is 8143 no longer" })],
  ["other-documents", "This case and its gold have not", () => write({ ...LATER, decoy: "Rewritten" })],
  ["missing", "has no case port any more", () => write(LATER, "new", "another question")],
  ["missing", "cannot be read", () => writeFileSync(path, "{")],
])("calls the text %s, and says %j", async (textState, words, edit) => {
  edit();
  expect(await explained("port", ["second"])).toMatchObject({
    runs: [{ textState }],
    notes: [expect.stringContaining(words)],
  });
});

it("explains a run of format 1, whose data set it finds by name", async () => {
  const [{ case_id }] = await rowsFrom(KEPT, "SELECT case_id FROM cases WHERE suite = 'tiny' LIMIT 1");
  const { question, gold, runs, notes } = await explained(case_id, [], { out: KEPT });
  expect([question, gold[0].text, notes]).toEqual([expect.any(String), expect.any(String), []]);
  expect(runs.map(({ backend, textState }) => [backend, textState])).toEqual([
    ["archive", "same"],
    ["sqlite", "same"],
  ]);
});

it("finds the documents of LongMemEval under the ids that runs of format 1 gave them", async () => {
  const question = {
    question_id: "q1",
    question: "Where do I live?",
    haystack_session_ids: ["answer_1"],
    haystack_dates: ["2023/05/20 (Sat) 02:21"],
    haystack_sessions: [[{ role: "user", content: "I live in Turku", has_answer: true }]],
  };
  const suites = [{ name: "lme", fingerprint: "", documents: 1, cases: 1, leftOut: {} }];
  const stored = await storeRun(
    tempFolder(),
    "old",
    1,
    [caseRecord(["answer_1:1"], ["answer_1:1"], { suite: "lme", caseId: "q1" })],
    { suites },
  );
  const { runs } = await explained("q1", [], {
    out: stored.out,
    datasets: [tempFile("lme.json", JSON.stringify([question]))],
  });
  expect(runs).toMatchObject([{ textState: "unconfirmed", hits: [{ text: "I live in Turku" }] }]);
});

it("takes the text of a generated suite from the package", async () => {
  const asked = hintSuite(FROZEN_HINTS.regression).cases.find(({ gold }) => gold);
  const rules = [{ metric: "pass-rate", total: "mean", measure: "equal", ifFailed: 0 }];
  const check = { backend: "archive", caseId: asked.id, tags: [], rules, latencyMs: 1, error: null, query: null };
  const facts = { expectedFacts: { answeredBy: asked.gold.source }, observedFacts: { answeredBy: null } };
  const stored = await storeRun(
    tempFolder(),
    "r",
    1,
    ["hints", "hints-after-append"].map((suite) => ({ ...check, ...facts, suite })),
  );
  expect(await explained(asked.id, [], { out: stored.out })).toMatchObject({
    suite: "hints",
    question: asked.message,
    gold: [{ text: expect.stringContaining(asked.gold.answer) }],
    runs: [{ passed: false, facts: [{ name: "answeredBy", expected: asked.gold.source, observed: null }] }],
  });
});

it("says why it finds no case", async () => {
  await expect(explained("nothing")).rejects.toThrow('has a case "nothing"');
  await expect(explained("port", ["second"], { backend: "archive" })).rejects.toThrow("is only in notes on sqlite");
  const twice = await storeRun(
    tempFolder(),
    "r",
    1,
    ["a", "b"].map((suite) => caseRecord(["d"], [], { suite })),
  );
  await expect(explained("case", [], { out: twice.out })).rejects.toThrow("choose one with --suite");
});

it("cuts an excerpt around an answer, or else around the question's words", () => {
  const filler = "lorem ipsum ".repeat(50);
  const text = `${filler}the relay has a port ${filler}it is 81 43 ${filler}`;
  expect(excerptOf(text, { question: "relay port?", answers: ["81  43"] }, 60)).toMatch(/^….*81 43.*…$/);
  expect(excerptOf(text, { question: "relay port?", answers: ["(.*"] }, 60)).toMatch(/^….*relay has a port.*…$/);
});
