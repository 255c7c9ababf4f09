import { FastCheck as fc } from "effect";
import { beforeAll, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

const ROLES = ["user", "assistant", "reviewer"];
const AGENTS = ["codex", "claude-code", "aider"];
const documents = Array.from({ length: 900 }, (_, at) => {
  const session = Math.floor(at / 75);
  return doc(`d${at}`, `socket ${"timeout ".repeat(at % 7)}`, {
    project: session % 4 === 3 ? "q" : "p",
    session: `${session.toString(16)}0c-session`,
    role: ROLES[at % 3],
    createdAt: ((at * 7) % 450) + (at < 450 ? 0 : 450),
    metadata: { agent: AGENTS[session % 3] },
  });
});

let archive: Awaited<ReturnType<typeof localArchive>>;
beforeAll(async () => {
  archive = await localArchive();
  await archive.put(documents);
});

it("finds exactly the documents that meet every filter", async () => {
  const some = (names) => fc.subarray(names, { minLength: 1 });
  const filters = fc.record(
    {
      after: fc.nat(900),
      before: fc.nat(900),
      roles: some(ROLES),
      agents: some(AGENTS),
      sessions: some([...new Set(documents.map(({ session }) => session))]),
    },
    { requiredKeys: [] },
  );
  await fc.assert(
    fc.asyncProperty(filters, async (filter) => {
      const { after = 0, before = 900, roles = ROLES, agents = AGENTS, sessions } = filter;
      const wanted = documents.filter(
        ({ createdAt, role, metadata, session }) =>
          createdAt >= after &&
          createdAt < before &&
          roles.includes(role) &&
          agents.includes(metadata.agent) &&
          (sessions?.includes(session) ?? true),
      );
      const found = await archive.search({ query: "socket", limit: 1000, ...filter });
      expect(idsOf(found).sort()).toEqual(wanted.map(({ id }) => id).sort());
    }),
    { seed: 1, numRuns: 15 },
  );
});

it("takes a session by a prefix of its id, and gives a hit's agent", async () => {
  const { hits } = await archive.search({ query: "socket", sessions: ["20"], limit: 1 });
  expect(hits).toMatchObject([{ session: "20c-session", agent: "aider" }]);
});

it.each([
  [{ kinds: ["mesage"] }, 'unknown kind "mesage"; did you mean "message"?'],
  [{ roles: ["reviwer"] }, 'did you mean "reviewer"?'],
  [{ agents: ["claude"] }, 'did you mean "claude-code"?'],
  [{ sessions: ["20c-sesion"] }, 'did you mean "20c-session"?'],
  [{ sessions: ["30c"], project: "p" }, "is of another project"],
  [{ timeZone: "Mars/Olympus" }, "expected a time zone"],
])("refuses %j", async (filter, message) => {
  await expect(archive.search({ query: "socket", ...filter })).rejects.toThrow(message);
});

it("keeps the sessions that used a file, however its path is written", async () => {
  const session = (name, tool, path) => [
    doc(`${name} call`, tool, {
      project: "/no/repo",
      session: name,
      kind: "tool-call",
      metadata: { tool, paths: [path] },
    }),
    doc(name, "why it leaks", { project: "/no/repo", session: name }),
  ];
  await archive.put([
    ...session("by-path", "Edit", "/no/repo/src/pool.ts"),
    ...session("by-patch", "apply_patch", "./src/pool.ts"),
    ...session("clone", "Read", "C:\\clone\\src\\pool.ts"),
    ...session("other", "Edit", "/no/repo/src/spool.ts"),
  ]);
  const found = async (file) =>
    idsOf(await archive.search({ query: "leaks", project: "/no/repo", kinds: ["message"], file })).sort();
  for (const file of ["pool.ts", "./src/pool.ts", "/no/repo/src/pool.ts"])
    expect(await found(file), file).toEqual(["by-patch", "by-path", "clone"]);
  expect(await found("lib/pool.ts")).toEqual([]);
  await expect(archive.search({ query: "leaks", sessions: ["by-pat"] })).rejects.toThrow("2 sessions begin with");
});
