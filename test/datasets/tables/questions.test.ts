import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { passageFinder } from "../../../datasets/tables/passages.js";
import { datasetFault, jsonLines, readDataset } from "../../support/datasets.js";
import { tempFile, tempFolder } from "../../support/files.js";
import { folderOf, parquetOf, under, zipOf } from "../../support/packed.js";

const FILES = {
  "refunds.md": "# Refunds\nA refund takes 14 days, at most.\n",
  "team/café.md": 'The café opens at nine. Say "hello".\n',
  "team/notes.md": "Nothing yet.",
  "old/notes.md": "Nothing yet, either.",
};
const documents = folderOf(FILES, join(tempFolder(), "docs"));

const read = (text, reading = {}) => readDataset(tempFile("questions.csv", text), { documents, ...reading });
const fault = async (text, reading = {}) =>
  (await datasetFault(tempFile("q.csv", text), { documents, ...reading })).message;
const warningsOf = ({ all }) => all.flatMap((line) => (line.type === "warning" ? [line.message] : [])).join("\n");

const CASES = [
  { id: "q1", query: "How long, at most?", gold: [{ documentId: "refunds.md" }], answers: ["14 days, at most"] },
  { id: "q2", query: 'Who says "hello"?', gold: [{ documentId: "team/café.md" }, { documentId: "refunds.md" }] },
].map((fields) => ({ type: "case", project: "documents", ...fields }));

const CLEAN = `question,expected,answer
"How long, at most?",refunds.md,"14 days, at most"
"Who says ""hello""?",team/café.md;refunds.md,
`;
const withIds = (ids) => CLEAN.replace("team/café.md;refunds.md", ids);
const TABS =
  'question\texpected\tanswer\nHow long, at most?\trefunds.md\t14 days, at most\nWho says "hello"?\tteam/café.md, refunds.md';

describe("the same questions, saved", () => {
  it.each(
    Object.entries({
      clean: CLEAN,
      "on Windows": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
      "on an old Mac": CLEAN.replaceAll("\n", "\r"),
      gzipped: gzipSync(CLEAN),
      "with tabs and no quoting": TABS,
      "as a table in Markdown": TABS.replaceAll("\t", " | ")
        .replace("\n", "\n--- | --- | ---\n")
        .replace(/^(.*)$/gm, "| $1 |"),
      "with semicolons": `sep=;\n${TABS.replaceAll("\t", ";")}`,
      "with a title and empty rows": `Questions,,\nAs of May\n,,\n${CLEAN.replaceAll("\n", "\n,,\n\n")}`,
      "with spaces": CLEAN.replace('?",refunds.md,"', '?" , refunds.md , "'),
      "with other headings": CLEAN.replace("question,expected,answer", "Query ,Expected Doc IDs,Answer(s)"),
      "with row numbers and empty columns": CLEAN.trim()
        .replace(/^(.*)$/gm, "7,$1,,")
        .slice(1),
      "joined from two files": CLEAN.replace('\n"Who', '\n\uFEFFquestion,expected,answer\n"Who'),
      "with a list as JSON": withIds('"[""team/café.md"", ""refunds.md""]"'),
      "with a list from pandas": withIds(`"['team/caf\\xe9.md', 'refunds.md']"`),
      "with a list from NumPy": withIds("['team/café.md' 'refunds.md']"),
      "with a list on two lines": withIds('"team/café.md\r\nrefunds.md"'),
      "with files named loosely": withIds(`.\\docs\\Team\\${"café".normalize("NFD")}.md | refunds`),
      "with a row for each document": withIds('café.md,\n"Who says ""hello""?",refunds.md'),
      "with a column for each": withIds("team/café.md,,refunds.md").replace("answer", "answer,expected 2"),
      "with N/A for nothing": CLEAN.replace(/,\n$/, ",N/A\n"),
    }),
  )("%s", async (_, text) => {
    expect((await read(text)).cases).toEqual(CASES);
  });

  it("as JSON Lines, a JSON array or Parquet", async () => {
    const rows = [
      { question: "How long, at most?", expected: ["refunds.md"], answer: "14 days, at most", type: "easy" },
      { question: 'Who says "hello"?', expected: ["team/café.md", "refunds.md"] },
    ];
    expect((await read(jsonLines(rows))).cases).toEqual(CASES);
    expect((await read(JSON.stringify(rows, null, 1))).cases).toEqual(CASES);
    expect((await readDataset(await parquetOf("q[1].parquet", rows), { documents })).cases).toEqual(CASES);
  });

  it("with columns of their own names", async () => {
    const columns = { question: "Frage", expected: "answer", answers: "Antwort" };
    const text = CLEAN.replace("question,expected,answer", "Frage,answer,Antwort");
    expect((await read(text, { columns })).cases).toEqual(CASES);
    expect(await fault(text)).toMatch(/line 1: has no column "question" among "Frage".*--column question=NAME/);
    expect(await fault(text, { columns: { ...columns, answers: "Antwrot" } })).toMatch(/did you mean "Antwort"/);
  });

  it("in one folder or archive with the documents", async () => {
    const files = { "questions.csv": CLEAN, ...under("docs", FILES) };
    expect((await readDataset(tempFile("all.zip", zipOf(files)))).cases).toEqual(CASES);
    const mixed = await readDataset(
      folderOf({
        "questions.csv": CLEAN,
        ...FILES,
        "recallgate.config.json": "{}",
        "out/views.sql": "x",
        "out/runs/1/summary.md": "x",
      }),
    );
    expect([mixed.cases, mixed.documents.length]).toEqual([CASES, 4]);
  });
});

it.each([
  ["question,expected\nHow long, at most?,refunds.md", /line 2: has text in column 3/],
  ['question,expected\n"Open,refunds.md\nNext,refunds.md\n"Last" one,refunds.md', /line 2: has a quotation mark/],
  ['question,expected\n"Open,refunds.md\n', /line 2: has a quotation mark that is never closed/],
  [
    'question,expected\n"Two\nlines",refunds.md\n\nWhy?,refund.md',
    /line 5, field "expected".*did you mean "refunds.md"/,
  ],
  ["question,expected\nWhy?,notes.md", /may be any of "old\/notes.md", "team\/notes.md"/],
  ["question,expected\nWhy?,refunds.md\n,team/notes.md", /line 3, field "question": is empty/],
  ["question,expected\n#NAME?,refunds.md", /a spreadsheet's error/],
  ["id,question,expected\n1,Why?,refunds.md\n1,How?,refunds.md", /another question, on line 2, is also "1"/],
  ["question,Question,expected\nWhy?,How?,refunds.md", /more than one column for "question"/],
  ["question,Dokument\nWhy?,refunds.md", /if one of "Dokument" is it/],
  ["question,quote\nWhy?,takes 15 days", /field "quote": "takes 15 days" is in no document/],
  ["question,expected,quote\nWhy?,refunds.md,at nine", /is in "team\/café.md", but not in "refunds.md"/],
  ["question,expected,before\nWhy?,refunds.md,01/02/2024", /more than one time/],
  ["question,expected,before\nWhy?,refunds.md,45678", /more than one time/],
  ["question,expected,must not\nWhy?,refunds.md,refunds", /is expected too/],
  ['# Mine\n{"id": 1, "question": "Why?"}', /line 1: is not JSON, though the lines below are/],
  ["question,expected,relevance\nWhy?,refunds.md,1.000", /expected a whole number/],
  ["question,expected\n", /has no rows/],
  ['{"question":"Why?","expected":[{"id":1}]}', /expected text, got an object/],
  [Buffer.from("question,expected\nCafé?,refunds.md", "latin1"), /is not UTF-8/],
  [Buffer.from("\uFEFFquestion\texpected\n", "utf16le"), /is not UTF-8/],
])("refuses %j", async (text, message) => {
  expect(await fault(text)).toMatch(message);
});

it("finds the documents of quotes, and tells no label from nothing to find", async () => {
  const dataset = await read(`question,quote,expects nothing,must not,tags,note
When?,Opens  at NINE,,,"a, b",
Unsure?,,,,,later
Weather?,,yes,,,
Notes?,nothing yet,,refunds.md,,`);
  expect(dataset.cases).toMatchObject([
    { gold: [{ documentId: "team/café.md", quote: "Opens  at NINE" }], tags: ["a", "b"] },
    { id: "q3", gold: [] },
    { gold: [{ documentId: "old/notes.md" }, { documentId: "team/notes.md" }], mustNot: ["refunds.md"] },
  ]);
  expect(dataset.leftOut).toMatchObject([{ id: "q2" }]);
  expect(warningsOf(dataset)).toMatch(/not read: "note"\n.*line 5.*2 documents hold it/);
});

it("warns of an answer that no document holds, and of files that it passes over", async () => {
  const folder = folderOf({
    "a.md": "\uFEFFnine\r\nten",
    "logo.png": Buffer.of(0x89, 0),
    ".git/x": "x",
    "empty.md": "",
  });
  const dataset = await read("question,answer\nWhen?,nine; ten", { documents: folder });
  expect(dataset.documents).toMatchObject([{ id: "a.md", text: "nine\nten" }]);
  expect(warningsOf(dataset)).toMatch(/not read: "empty.md", "logo.png"\n.*line 2.*no document holds it/);
  expect(await fault("question,expected\nWhen?,logo", { documents: folder })).toMatch(/"logo.png" holds no text/);
  const latin = folderOf({ "a.md": Buffer.from("café", "latin1") });
  expect(await fault("question,answer\nWhen?,x", { documents: latin })).toMatch(/a\.md: is not UTF-8/);
});

describe("documents in a table", () => {
  const table = (text) => ({ documents: tempFile("documents.csv", text) });

  it("keep their ids as text, with titles and times", async () => {
    const given = table('id;title;text;date\n007;Cats;"purr\r\nloudly";2024-01-31\n7;;bark;\n1234;;moo;');
    const { documents, cases } = await read("question,expected,relevance\nA?,007,2\nA?,7.0,1\nA?,1234,0", given);
    expect(documents[0]).toMatchObject({ id: "007", text: "Cats\npurr\nloudly", createdAt: Date.UTC(2024, 0, 31) });
    expect(cases.map(({ gold }) => gold.map(Object.values).join(" "))).toEqual(["007,2 7,1"]);
    expect(await fault('question,expected\nA?,"1,234"', given)).toMatch(/may be one number or several/);
    expect(await fault("question,expected\nA?,1", table("id,text\n1,a\n1,b"))).toMatch(/line 3.*on line 2 is also "1"/);
  });

  it("need only a text, which may stand beside its question", async () => {
    const apart = await read("question,quote\nCats?,purr", table("text\ncats purr, loudly\ndogs bark"));
    expect(apart.cases[0].gold[0].documentId).toBe(apart.documents[0].id);
    const beside = await read("question,text\nCats?,purr\nKittens?,purr\nDogs?,bark", { documents: undefined });
    const [purr, bark] = beside.documents.map(({ id }) => id);
    expect(beside.cases.map(({ gold }) => gold[0].documentId)).toEqual([purr, purr, bark]);
    expect(await fault(CLEAN, { documents: undefined })).toMatch(/no documents; give .* --documents/);
  });

  it("are searched by project if the questions name one", async () => {
    const given = table("id,project,text\n1,a,cats\n1,b,dogs");
    expect((await read("question,project,expected\nDogs?,b,1", given)).cases).toMatchObject([{ project: "b" }]);
    expect(await fault("question,project,expected\nDogs?,c,1", given)).toMatch(/no document is in this project/);
  });
});

it("finds the passages that a search for each would", () => {
  let seed = 7;
  const next = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const word = (length) => Array.from({ length }, () => "aé"[next(2)]).join("");
  const texts = Array.from({ length: 30 }, () => word(next(80)));
  const passages = texts.flatMap((text) => [word(1 + next(12)), text.slice(next(40))]).filter(Boolean);
  const find = passageFinder(passages);
  for (const text of texts) expect(find(text)).toEqual(new Set(passages.filter((passage) => text.includes(passage))));
});
