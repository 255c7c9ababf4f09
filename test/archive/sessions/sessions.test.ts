import { FastCheck } from "effect";
import { describe, expect, it, vi } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

const archive = await localArchive();
const UUID = "4f1c2b7a-0000-4000-8000-00000000000a";
const LOG = Array.from({ length: 3000 }, (_, line) => `line ${line} ${line === 1500 ? "quokka" : "fine"} é`).join("\n");

let seconds = 1;
const turn = (id: string, role: string, text: string, rest: object = {}) =>
  doc(id, text, { session: UUID, role, createdAt: 1000 * ++seconds, metadata: { agent: "claude-code" }, ...rest });
const call = (id: string, tool: string, session: string) =>
  turn(id, "assistant", tool, {
    session,
    kind: "tool-call",
    metadata: { agent: "codex", tool, paths: ["/p/src/cart.ts"] },
  });

await archive.put([
  turn("ask", "user", "\n  Fix the\ncart total"),
  turn("options", "assistant", "Shall I (a) round, (b) truncate or (c) use cents?"),
  { ...call("edit", "Edit", UUID), metadata: { agent: "claude-code", tool: "Edit", paths: ["/p/src/cart.ts"] } },
  turn("log", "tool", LOG, { kind: "tool-result" }),
  turn("terse", "user", "or no, do c"),
  turn("done", "assistant", "Totals are in cents now."),
  turn("thanks", "user", "Thanks"),
  turn("task", "agent", "Look around", { session: `${UUID}/agent-1`, parentSession: UUID }),
  turn("why", "user", "Why cents?", { session: "later", metadata: { agent: "codex" } }),
  call("read", "Read", "later"),
  turn("name", "system", "Cents explained", { session: "later", kind: "title", createdAt: 9e12 }),
  turn("note:1", "agent", "Totals are cents", { session: "mcp:1", kind: "note" }),
  turn("elsewhere", "user", "Do this:\n\n# Greet the user\n\nSay hello.", { project: "q", session: "later" }),
]);

const listed = async (request: object) =>
  (await archive.sessions({ project: "p", ...request })).sessions.map(({ session }) => session);
const locatorOf = async (query: string) => (await archive.search({ query })).hits[0].locator;
const shown = async (request) => (await archive.show(request)).turns.map(({ documentId }) => documentId);

describe("sessions", () => {
  it("gives each conversation, the newest first, with its title and the command that resumes it", async () => {
    expect(await archive.sessions({ project: "p", subagents: false })).toMatchObject({
      total: 2,
      sessions: [
        { session: "later", agent: "codex", title: "Cents explained", startedAt: 10_000, endedAt: 11_000, messages: 1 },
        { project: "p", title: "Fix the cart total", messages: 5, resume: { command: `claude --resume ${UUID}` } },
      ],
    });
    expect(await archive.sessions({ limit: 1 })).toMatchObject({
      total: 4,
      sessions: [{ project: "q", title: "Greet the user" }],
    });
  });

  it("filters by time and agent, and still tells the whole of a session", async () => {
    expect(await listed({ after: 9000 })).toEqual(["later", `${UUID}/agent-1`]);
    expect(await listed({ after: 3100, before: 3900 })).toEqual([]);
    expect(await listed({ agents: ["codex"] })).toEqual(["later"]);
    expect((await archive.sessions({ before: 2500 })).sessions).toMatchObject([{ endedAt: 8000, messages: 5 }]);
  });

  it("puts a session that edited a file before a newer one that read it", async () => {
    expect((await archive.sessions({ file: "src/cart.ts" })).sessions).toMatchObject([
      { session: UUID, file: "edited" },
      { session: "later", file: "read" },
    ]);
  });
});

describe("show", () => {
  it("reads around a hit, counting messages and folding the tool output between them", async () => {
    const around = await archive.show({ target: await locatorOf('"or no, do c"'), around: 1 });
    expect(around).toMatchObject({ session: UUID, earlier: 1, later: 1 });
    expect(around.turns).toMatchObject([
      { documentId: "options", role: "assistant", kind: "message", text: expect.stringContaining("(c) use cents") },
      { documentId: "edit" },
      {
        documentId: "log",
        folded: true,
        bytes: Buffer.byteLength(LOG),
        text: expect.stringMatching(/^line 0.{0,120}…$/),
      },
      { documentId: "terse", hit: { start: 0, end: 11 } },
      { documentId: "done" },
    ]);
  });

  it("gives the stretch of a long tool output that was hit, and all of it with tools", async () => {
    const [{ text, hit }] = (await archive.show({ target: await locatorOf("quokka"), around: 0 })).turns;
    expect(Buffer.from(text).toString("utf8", hit.start, hit.end)).toContain("quokka");
    expect([LOG.includes(text), text.length < LOG.length / 4]).toEqual([true, true]);
    expect((await archive.show({ target: UUID, tools: true })).turns[3].text).toBe(LOG);
  });

  it("takes the start of an id, which a subagent does not make ambiguous", async () => {
    expect(await shown({ target: "4f1c", offset: 4, limit: 2 })).toEqual(["terse", "done"]);
    expect(await shown({ target: `${UUID}/a` })).toEqual(["task"]);
    expect(await shown({ target: "later", project: "p" })).toEqual(["why", "read"]);
  });

  it.each([
    [{ target: "4f1d2b7a" }, `did you mean "${UUID}"`],
    [{ target: "later" }, "is in p and in q"],
    [{ target: UUID, around: 1 }, "needs a hit's locator"],
    [{ target: `rg${"0".repeat(31)}` }, "no locator of this store"],
  ])("refuses %j", async (request, message) => {
    await expect(archive.show(request)).rejects.toMatchObject({
      _tag: "InputError",
      message: expect.stringContaining(message),
    });
  });

  it("gives a session that is larger than one reply", async () => {
    const texts = Array.from({ length: 6 }, (_, at) => `${at}`.padEnd(900_000));
    await archive.put(texts.map((text, at) => doc(`big${at}`, text, { project: "big", session: "big" })));
    expect((await archive.show({ target: "big" })).turns.every(({ text }, at) => text === texts[at])).toBe(true);
    expect(await shown({ target: "big" })).toHaveLength(6);
  });
});

it("leaves no trace of what is superseded, forgotten or expired", async () => {
  const said = (id: string, rest = {}) => turn(id, "user", id, { project: "r", session: "s", ...rest });
  const expiresAt = Date.now() + 3_600_000;
  const [{ locator }] = await archive.put([said("one"), said("two"), said("three", { expiresAt }), said("four")]);
  const titles = async () =>
    (await archive.sessions({ project: "r" })).sessions.map(({ title, messages }) => [title, messages]);
  expect(await titles()).toEqual([["one", 4]]);
  await archive.put([said("five", { supersedes: "one" })]);
  expect(await titles()).toEqual([["two", 4]]);
  await expect(archive.show({ target: locator })).rejects.toThrow(/one is superseded: show rg/);
  await archive.forget({ project: "r", documents: ["two"] });
  expect(await titles()).toEqual([["three", 3]]);
  const later = vi.spyOn(Date, "now").mockReturnValue(expiresAt);
  expect([await titles(), await shown({ target: "s" })]).toEqual([[["four", 2]], ["four", "five"]]);
  later.mockRestore();
  await archive.forget({ project: "r", session: "s" });
  expect(await titles()).toEqual([]);
});

it("agrees with a count by hand, however the documents are spread over segments", async () => {
  const one = FastCheck.record({
    id: FastCheck.constantFrom(..."abcdefghijklmnop"),
    session: FastCheck.constantFrom("x", "y", "z"),
    kind: FastCheck.constantFrom("message", "tool-result"),
    createdAt: FastCheck.nat(50),
  });
  const current = new Map();
  for (const batch of FastCheck.sample(FastCheck.array(one, { minLength: 1, maxLength: 6 }), {
    seed: 1,
    numRuns: 12,
  })) {
    await archive.put(batch.map(({ id, ...rest }) => doc(id, `${id} ${seconds++}`, { project: "spread", ...rest })));
    for (const written of batch) current.set(written.id, written);
    const byHand = [..."xyz"].flatMap((session) => {
      const own = [...current.values()].filter((written) => written.session === session);
      const times = own.map(({ createdAt }) => createdAt);
      const messages = own.filter(({ kind }) => kind === "message").length;
      return own.length > 0 ? [{ session, startedAt: Math.min(...times), endedAt: Math.max(...times), messages }] : [];
    });
    const { sessions } = await archive.sessions({ project: "spread" });
    expect(sessions.toSorted((a, b) => a.session.localeCompare(b.session))).toMatchObject(byHand);
  }
});

it("groups hits by session, and lets no session crowd out the others", async () => {
  const wombat = (id: string, session: string, text: string) => doc(id, text, { project: "w", session });
  await archive.put([
    ...Array.from({ length: 40 }, (_, at) => wombat(`loud${at}`, "loud", `wombat wombat burrow ${at}`)),
    wombat("quiet", "quiet", `a wombat ${"among other words ".repeat(30)}`),
  ]);
  const ids = idsOf(await archive.search({ query: "wombat burrow", project: "w", bySession: true, limit: 3 }));
  expect(ids.map((id) => id.replace(/\d+/, ""))).toEqual(["loud", "loud", "quiet"]);
});
