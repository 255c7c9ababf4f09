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
});
