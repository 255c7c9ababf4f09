import { describe, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

const say = (id, session, createdAt, role, text, rest = {}) => doc(id, text, { session, createdAt, role, ...rest });

describe("structural search", () => {
  it("goes by time, not by a question mark or the order of writing", async () => {
    const archive = await localArchive();
    await archive.put([
      say("newer", "s", 2, "user", "how do we roll back"),
      say("older", "s", 1, "user", "Is the build green?"),
      say("tool", "s", 3, "user", "Overwrite?", { kind: "tool-result" }),
      say("elsewhere", "s", 4, "user", "Why?", { project: "other" }),
    ]);
    const latest = (rest) => archive.latest({ relation: "latest-question", session: "s", project: "p", ...rest });
    expect(idsOf(await latest({}))).toEqual(["newer"]);
    expect(idsOf(await latest({ limit: 5 }))).toEqual(["newer", "older"]);
    expect(idsOf(await latest({ before: 2 }))).toEqual(["older"]);
    expect(idsOf(await latest({ relation: "latest-decision" }))).toEqual([]);
  });

  it("inherits from ancestors only what they held at each fork, and survives a cycle", async () => {
    const archive = await localArchive();
    await archive.put([
      say("root early", "root", 1, "assistant", "One.", { parentSession: "grandchild" }),
      say("child start", "child", 2, "user", "hello", { parentSession: "root" }),
      say("root late", "root", 3, "assistant", "Two."),
      say("grandchild start", "grandchild", 4, "user", "hello", { parentSession: "child" }),
      say("child late", "child", 5, "assistant", "Three."),
    ]);
    const answers = async (session) => idsOf(await archive.latest({ relation: "latest-answer", session, limit: 9 }));
    expect(await answers("grandchild")).toEqual(["root early"]);
    expect(await answers("child")).toEqual(["child late", "root early"]);
    expect(await answers("root")).toEqual(["root late", "root early"]);
  });

  it("points at the marked message inside a document that holds several", async () => {
    const archive = await localArchive();
    const annotations = [
      { start: 0, end: 11, role: "user" },
      { start: 12, end: 17, role: "assistant" },
    ];
    await archive.put([doc("turn", "Which port? 8080.", { session: "s", kind: "turn", annotations })]);
    expect((await archive.latest({ relation: "latest-question", session: "s" })).hits).toMatchObject([
      { snippet: "Which port?", role: "user" },
    ]);
    expect((await archive.latest({ relation: "latest-answer", session: "s" })).hits).toMatchObject([
      { snippet: "8080.", start: 12 },
    ]);
  });

  /** Stores the turns of a session one second apart, each under its text, and gives what a relation finds there. */
  const conversation = async (archive, session, turns) => {
    await archive.put(
      turns.map(([role, text, rest], at) => say(`${session}:${at}`, session, 1000 * (at + 1), role, text, rest)),
    );
    return async (relation, rest = {}) =>
      (await archive.latest({ relation: `latest-${relation}`, session, limit: 99, ...rest })).hits.map(
        ({ snippet }) => snippet,
      );
  };
  const rollback = (metadata) => ["system", "[rolled back]", { kind: "rollback", metadata }];

  it("reads a reply by the assistant's question, across tool calls and batches", async () => {
    const archive = await localArchive();
    const round = [
      ["assistant", "Should the report be a PDF or a web page?"],
      ["tool", "ok", { kind: "tool-result" }],
      ["user", "web page"],
      ["user", "thanks"],
    ];
    const found = await conversation(archive, "s", Array(20).fill(round).flat());
    expect(await found("decision")).toEqual(Array(20).fill("web page"));
  });

  it("knows which messages come straight after a failed tool call, whatever kinds are asked for", async () => {
    const archive = await localArchive();
    const objection = "the assets are in there";
    const round = (isError) => [
      ["assistant", "Let me delete the build folder."],
      ["tool", "not run", { kind: "tool-result", metadata: { isError } }],
      ["user", objection],
    ];
    const refused = await conversation(archive, "refused", round(true));
    const allowed = await conversation(archive, "allowed", round(false));
    expect(await refused("correction")).toEqual([objection]);
    expect(await refused("correction", { kinds: ["message"] })).toEqual([objection]);
    expect(await allowed("correction")).toEqual([]);
  });

  it("takes an answer to a multiple-choice question for the user's decision, and for no question", async () => {
    const found = await conversation(await localArchive(), "s", [
      ["user", "Which licence? MIT", { metadata: { choice: true } }],
    ]);
    expect([await found("decision"), await found("question")]).toEqual([["Which licence? MIT"], []]);
  });

  it("leaves out a decision from the time when it is taken back", async () => {
    const archive = await localArchive();
    const [postgres, mongo] = ["We chose Postgres.", "We chose Mongo."];
    const start = [
      ["user", postgres],
      ["assistant", "Fine."],
      ["user", mongo],
      ["assistant", "We will use Mongo."],
    ];
    const later = [
      ["user", "Run the tests."],
      ["assistant", "They pass."],
    ];
    const all = ["We will use Mongo.", mongo, postgres];
    const cases = [
      [[["user", "Scratch that."]], [postgres]],
      [[...later, ["user", "Scratch that."]], all],
      [[...later, ["user", "Undo that decision."]], [postgres]],
      [
        [...later, ["user", "Forget what I said about Postgres."]],
        ["We will use Mongo.", mongo],
      ],
      [[["user", "Scratch that, we'll go with Redis."]], ["Scratch that, we'll go with Redis.", postgres]],
    ];
    for (const [at, [end, expected]] of cases.entries()) {
      const found = await conversation(archive, `s${at}`, [...start, ...end]);
      expect(await found("decision"), end.at(-1)[1]).toEqual(expected);
      expect(await found("decision", { before: 4500 })).toEqual(all);
    }
  });

  it("leaves out turns that were rolled back, by count or by time", async () => {
    const archive = await localArchive();
    const turn = (name) => [
      ["user", `Why ${name}?`],
      ["assistant", `Because ${name}.`],
    ];
    const choice = ["user", "Which one? This", { metadata: { choice: true } }];
    const counted = await conversation(archive, "counted", [
      ...["a", "b", "c"].flatMap(turn),
      rollback({ turns: 1 }),
      ...turn("d"),
      choice,
      rollback({ turns: 2 }),
      ...turn("e"),
    ]);
    expect(await counted("answer")).toEqual(["Because e.", "Because a."]);
    expect(await counted("question", { kinds: ["message"] })).toEqual(["Why e?", "Why a?"]);
    expect(await counted("decision")).toEqual([]);
    expect(await counted("question", { before: 6500, limit: 1 })).toEqual(["Why c?"]);
    const timed = await conversation(archive, "timed", [
      ...["a", "b"].flatMap(turn),
      rollback({ since: 3000 }),
      ...turn("c"),
    ]);
    expect(await timed("question")).toEqual(["Why c?", "Why a?"]);
  });
});
