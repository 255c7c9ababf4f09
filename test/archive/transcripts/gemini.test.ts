import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CWD, importing, nextTime } from "../../support/transcripts.js";

const header = (rest = {}) => ({ sessionId: "g1", projectHash: hash("sha256", CWD), startTime: nextTime(), ...rest });
let ids = 0;
const message = (type: string, content: unknown, rest = {}) => ({
  id: `m${++ids}`,
  timestamp: nextTime(),
  type,
  content,
  ...rest,
});
const call = (id: string, name: string, args: object, output: string) => ({
  id,
  name,
  args,
  status: "success",
  result: [{ functionResponse: { id, name, response: { output } } }],
});

test("reads each message in its last state, without what the program adds", async () => {
  const { write, run, said, documents, folder } = await importing();
  const reply = message("gemini", "Looking.", { model: "m", thoughts: [{ subject: "Plan", description: "Read it" }] });
  const toolCalls = [
    call("c1", "replace", { file_path: "a.ts" }, "<untrusted_context>\ndone\n</untrusted_context>"),
    call("c2", "ask_user", { questions: [{ question: "Which?" }] }, '{"answers":{"0":"Blue"}}'),
  ];
  const undone = message("user", "Use red");
  write(
    "tmp/shop/chats/session-1.jsonl",
    header(),
    message("user", [{ text: "<session_context>\nToday\n</session_context>" }]),
    message("user", [{ text: "Fix @a.ts" }, { text: "\n--- Content from referenced files ---" }, { text: "let a" }]),
    { ...reply, content: "Look" },
    { ...reply, toolCalls },
    message("user", toolCalls[0].result),
    message("info", "Update available"),
    message("user", [{ text: "Please continue." }]),
    undone,
    { $rewindTo: undone.id },
    message("user", "<state_snapshot>so far</state_snapshot>"),
    message("gemini", [{ text: "Got it. Thanks for the additional context!" }]),
    message("gemini", [{ text: "Looking." }]),
    { $set: { summary: "Colours", messages: [{ ...reply, content: [{ text: "masked" }] }] } },
  );
  writeFileSync(join(folder, "tmp/shop/.project_root"), CWD);
  expect(await run()).toMatchObject({ duplicates: 0, skipped: [], unknownTypes: {}, passedOver: [] });
  expect(await said()).toEqual([
    ["message", "user", "Fix @a.ts"],
    ["thinking", "assistant", "Plan\nRead it"],
    ["message", "assistant", "Looking."],
    ["tool-call", "assistant", "replace\nfile_path: a.ts"],
    ["tool-result", "tool", "done"],
    ["tool-call", "assistant", "ask_user\nquestion: Which?"],
    ["tool-result", "tool", '{"answers":{"0":"Blue"}}'],
    ["message", "user", "Which? Blue"],
    ["message", "user", "Use red"],
    ["rollback", "system", "[rolled back]"],
    ["summary", "system", "<state_snapshot>so far</state_snapshot>"],
    ["title", "system", "Colours"],
  ]);
  const all = await documents();
  expect(all[3]).toMatchObject({ project: CWD, session: "g1", metadata: { agent: "gemini", edited: ["a.ts"] } });
  expect(all[9].metadata.since).toBe(Date.parse(undone.timestamp));
});

test("finds an earlier version's chat by the hash of its folder, and adds only what is new once it is upgraded", async () => {
  const { write, run, archive, texts, folder } = await importing();
  const [opening, first] = [header(), message("user", "the heron cache")];
  writeFileSync(write("tmp/0a1b/chats/session-1.json"), JSON.stringify({ ...opening, messages: [first] }, null, 2));
  await run();
  expect((await archive.search({ query: "heron", project: CWD })).hits).toHaveLength(1);
  expect((await archive.search({ query: "heron", project: "fallback" })).hits).toEqual([]);

  write("tmp/shop/chats/session-1.jsonl", opening, first, message("gemini", "Cleared"));
  writeFileSync(join(folder, "projects.json"), JSON.stringify({ projects: { [CWD]: "shop" } }));
  await run();
  expect(await texts()).toEqual(["the heron cache", "Cleared"]);
});
