import { Effect } from "effect";
import { describe, expect, it } from "vitest";
import { countTokens } from "../../../text/tokens.js";
import { answering, asked, caseLine, documentLine } from "../../support/asking.js";

const OLD = "The meeting is on Monday.";
const NEW = "Änderung: the meeting moved to\n  FRIDAY noon.";
const documents = [documentLine("old", OLD), documentLine("new", NEW), documentLine("other", "Lunch is at one.")];

describe("a suite with answers", () => {
  const long = documentLine("long", `${"filler ".repeat(1200)}to friday`);
  const hits = {
    whole: ["old", "new"],
    outside: [{ documentId: "new", start: 0, end: 12 }],
    beyond: ["long"],
    within: [{ documentId: "long", start: 8000, end: 8409, snippet: "filler filler" }],
    rewritten: [{ text: "Moved TO Friday", sources: ["old", "new"] }],
    distorted: [{ documentId: "new", text: "It moved." }],
  };
  const lines = [
    ...documents,
    long,
    ...Object.keys(hits).map((id) => caseLine(id, { answers: ["never", "To  Friday"] })),
  ];

  it("scores the first 8 KiB of what each hit gives, and its snippet apart", async () => {
    const { records, metrics } = await asked(lines, answering(hits));
    expect(records.map(({ observed }) => observed.map(({ holdsAnswer }) => holdsAnswer))).toEqual([
      [false, true],
      [false],
      [false],
      [true],
      [true],
      [false],
    ]);
    expect(metrics).toMatchObject({ "answer-hit@1": 2 / 6, "answer-hit@3": 3 / 6, "snippet-hit@3": 2 / 6 });
    expect(Object.keys(metrics).filter((name) => /^(recall|mrr|abstention|forbidden)/.test(name))).toEqual([]);
    expect(JSON.stringify(records)).not.toMatch(/friday|moved|filler|meeting/i);
  });
});

it("credits a rewritten hit with its sources and their sessions, and charges it its own tokens", async () => {
  const question = caseLine("q", { gold: [{ documentId: "new", start: 0, end: 5 }], goldSessions: ["session-new"] });
  const hits = { q: ["other", { text: "It is on Friday.", sources: ["old", "new"] }] };
  const { metrics } = await asked([...documents, question], answering(hits));
  expect(metrics).toMatchObject({
    mrr: 0.5,
    "session-hit@1": 0,
    "session-hit@3": 1,
    "returned-tokens@1": countTokens("Lunch is at one."),
    "returned-tokens@3": countTokens("Lunch is at one.") + countTokens("It is on Friday."),
  });
});

it("scores cases that must return nothing, or nothing stale, and lets no error pass for either", async () => {
  const stale = { gold: [{ documentId: "new" }], mustNot: ["old"] };
  const cases = [
    ...["silent", "talkative", "down"].map((id) => caseLine(id)),
    ...["fresh", "stale", "merged", "broken"].map((id) => caseLine(id, stale)),
  ];
  const { search } = answering({
    talkative: ["other"],
    fresh: ["new"],
    stale: ["new", "old"],
    merged: [{ sources: ["new", "old"] }],
  });
  const failing = (query) => (["down", "broken"].includes(query.query) ? Effect.fail("no") : search(query));
  const { metrics } = await asked([...documents, ...cases], { search: failing });
  expect(metrics).toMatchObject({
    abstention: 1 / 3,
    "forbidden@1": 2 / 4,
    "forbidden@3": 3 / 4,
    "recall@1": 3 / 4,
    "error-rate": 2 / 7,
  });
});

it("takes a quote for its range, wherever it stands", async () => {
  const twice = documentLine("twice", "ö A  needle. Hay. a needle.");
  const hits = { first: [0, 13], second: [14, 28], neither: [13, 19] };
  const cases = Object.keys(hits).map((id) => caseLine(id, { gold: [{ documentId: "twice", quote: "a Needle" }] }));
  const ranged = Object.entries(hits).map(([id, [start, end]]) => [id, [{ documentId: "twice", start, end }]]);
  const { records, metrics } = await asked([twice, ...cases], answering(Object.fromEntries(ranged)));
  expect(records.map(({ expected: [{ start, end }] }) => [start, end])).toEqual([
    [3, 12],
    [19, 27],
    [3, 12],
  ]);
  expect(metrics.mrr).toBe(2 / 3);
});

it("drops the hits that a case ignores, and still has a hundred", async () => {
  const many = Array.from({ length: 101 }, (_, at) => documentLine(`d${at}`, "text"));
  const question = caseLine("q", { gold: [{ documentId: "d1" }, { documentId: "d100" }], ignore: ["d0"] });
  const { metrics } = await asked([...many, question], answering({ q: many.map(({ id }) => id) }));
  expect(metrics).toMatchObject({ mrr: 1, "recall@100": 1 });
});

it("reports the cutoffs that the suite or the run asks for, and the backend's own figures", async () => {
  const header = { type: "suite", format: 2, name: "s", metrics: ["recall-all@2"] };
  const cases = ["a", "b"].map((id) => caseLine(id, { gold: [{ documentId: "new" }, { documentId: "old" }], now: 7 }));
  const { search } = answering({ a: ["old", "new"], b: ["old"] });
  const reporting = (query) => {
    query.onFigures({ cost: query.query === "a" ? query.now : 1, unused: null });
    return search(query);
  };
  const { metrics } = await asked([header, ...documents, ...cases], { search: reporting }, { metrics: ["recall@2"] });
  expect(metrics).toMatchObject({ "recall-all@2": 0.5, "recall@2": 0.75, "reported:cost": 4 });
  expect(metrics).not.toHaveProperty("reported:unused");
});

it("counts hits whose ids were never put, and takes a case with no other hit for an error", async () => {
  const elsewhere = documentLine("far", "text", { project: "q" });
  const cases = ["some", "all", "source"].map((id) => caseLine(id, { gold: [{ documentId: "new" }] }));
  const hits = { some: ["new", "far"], all: ["7", "8"], source: ["new", { sources: ["old", "gone"] }] };
  const { result } = await asked([...documents, elsewhere, ...cases], answering(hits));
  expect(result).toMatchObject({
    errors: 1,
    metrics: { mrr: 2 / 3 },
    unknownIds: { cases: 3, examples: ["far", "7", "gone"] },
    failures: [{ error: "unknown id", caseId: "all", cases: 1, message: expect.stringContaining("never put") }],
  });
});

describe("the digests of a case", () => {
  const question = caseLine("q", { gold: [{ documentId: "new" }], before: 10 });
  const digests = async (lines) => {
    const [{ digest, haystack }] = (await asked(lines, answering({}))).records;
    return { digest, haystack };
  };
  const [old, current, other] = documents;

  it("change with what the case can see, and with nothing else", async () => {
    const usual = await digests([...documents, question]);
    const changes = async (lines) => {
      const found = await digests(lines);
      return Object.keys(usual).filter((name) => usual[name] !== found[name]);
    };
    const unseen = [documentLine("later", "text", { createdAt: 10 }), documentLine("far", "text", { project: "q" })];
    const renamed = { ...question, id: "renamed", tags: ["new"] };
    expect(await changes([other, current, old, ...unseen, renamed, caseLine("another")])).toEqual([]);
    expect(await changes([old, current, { ...other, text: "edited" }, question])).toEqual(["haystack"]);
    expect(await changes([old, { ...current, text: "edited" }, other, question])).toEqual(["digest", "haystack"]);
    expect(await changes([...documents, { ...question, query: "reworded" }])).toEqual(["digest"]);
  });
});
