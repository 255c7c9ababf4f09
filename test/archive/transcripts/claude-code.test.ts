import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CWD, claude, claudeCall, claudeResult, importing, nextTime } from "../../support/transcripts.js";

const text = (words: string) => ({ type: "text", text: words });

test("gives the role user to the user's own words only", async () => {
  const { write, run, said } = await importing();
  write(
    "s1.jsonl",
    { type: "summary", summary: "Another session's title", leafUuid: "elsewhere" },
    claude("user", "Expanded skill text", { isMeta: true }),
    claude("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
    claude("user", "<command-name>/review</command-name>\n<command-args>only the parser</command-args>"),
    claude("user", "<local-command-stdout>Bye</local-command-stdout>"),
    claude("user", [text("[Request interrupted by user for tool use]")]),
    claude("user", [
      text("<ide_opened_file>a.ts</ide_opened_file>"),
      text("Why is <system-reminder> here?"),
      { type: "image" },
    ]),
    claude("user", "<system-reminder>\nBe brief\n</system-reminder>\n<div>fix this</div>"),
    claude("user", "<bash-input>ls</bash-input>"),
    claude("user", "<bash-stdout>a.ts</bash-stdout><bash-stderr></bash-stderr>"),
    claude("user", "<task-notification>done</task-notification>"),
    claude("user", "What came before", { isCompactSummary: true }),
    { type: "queue-operation", operation: "enqueue", content: "and the linter" },
    {
      type: "attachment",
      uuid: "q",
      timestamp: nextTime(),
      attachment: { type: "queued_command", prompt: "and the linter" },
    },
    claudeResult("t", "The user doesn't want to proceed. To tell you how to proceed, the user said:\nuse tabs", {
      is_error: true,
    }),
  );
  await run();
  expect(await said()).toEqual([
    ["message", "user", "/review only the parser"],
    ["message", "user", "Why is <system-reminder> here?"],
    ["message", "user", "<div>fix this</div>"],
    ["tool-call", "user", "Bash\ncommand: ls"],
    ["tool-result", "tool", "a.ts"],
    ["message", "agent", "<task-notification>done</task-notification>"],
    ["summary", "system", "What came before"],
    ["message", "user", "and the linter"],
    ["tool-result", "tool", expect.stringContaining("doesn't want")],
    ["message", "user", "use tabs"],
  ]);
});

test("keeps every line of a reply, and one clean copy of each result", async () => {
  const { write, run, texts, folder, documents } = await importing();
  const reply = (block: object) => claude("assistant", [], { message: { id: "same", content: [block] } });
  mkdirSync(join(folder, "s1", "tool-results"), { recursive: true });
  writeFileSync(join(folder, "s1", "tool-results", "big.txt"), "the whole output");
  const preview = (name: string) => `<persisted-output>\nSaved to: /elsewhere/tool-results/${name}\n\nPreview`;
  const path = write(
    "s1.jsonl",
    reply({ type: "thinking", thinking: "" }),
    reply({ type: "thinking", thinking: "Hmm" }),
    reply(text("Reading it \ud83d")),
    claudeCall("a", "Edit", { file_path: "/a.ts", edits: [{ new_string: 'say("hi")\nend' }] }),
    {
      ...claudeResult("a", "    12→one\n    13→\ttwo\n\n<system-reminder>\nBeware\n</system-reminder>\n"),
      toolUseResult: "copy",
      cwd: "/tmp",
    },
    claudeResult("b", [text("\x1b[31mred\x1b[0m"), { type: "image", source: { data: "AAAA" } }]),
    claudeResult("c", "183\tsrc\n227\ttest"),
    claudeResult("d", preview("big.txt")),
    claudeResult("e", preview("gone.txt")),
  );
  await run();
  expect(await texts()).toEqual([
    "Hmm",
    "Reading it \ufffd",
    'Edit\nfile_path: /a.ts\nnew_string: say("hi")\nend',
    "one\n\ttwo",
    "red\n[image]",
    "183\tsrc\n227\ttest",
    "the whole output",
    preview("gone.txt"),
  ]);
  expect((await documents())[3]).toMatchObject({
    project: CWD,
    sources: [{ path, line: 5 }],
    metadata: { firstLine: 12, callId: "a" },
  });
});

test("makes a subagent a session of its own, in its own file or in its parent's", async () => {
  const { write, run, documents, archive } = await importing();
  const side = (agentId: string) => ({ isSidechain: true, agentId });
  write(
    "s1.jsonl",
    claude("user", "Is it slow?"),
    claude("user", "Is it inline?", side("x")),
    claude("assistant", "Yes"),
  );
  write("s1/subagents/agent-y.jsonl", claude("user", "Warmup", side("y")), claude("user", "Where is it?", side("y")));
  await run();
  expect(
    (await documents()).map(({ text, role, session, parentSession }) => [text, role, session, parentSession]),
  ).toEqual([
    ["Where is it?", "agent", "s1/agent-y", "s1"],
    ["Is it slow?", "user", "s1", undefined],
    ["Is it inline?", "agent", "s1/agent-x", "s1"],
    ["Yes", "assistant", "s1", undefined],
  ]);
  const { hits } = await archive.latest({ relation: "latest-question", session: "s1/agent-y" });
  expect(hits[0].snippet).toBe("Is it slow?");
});

test.each([
  ["keeps the old session's id", () => ({})],
  ["rewrites the session's id", () => ({ sessionId: "s2" })],
  [
    "says what it was forked from",
    ({ uuid }) => ({ sessionId: "s2", uuid: `new ${uuid}`, forkedFrom: { sessionId: "s1", messageUuid: uuid } }),
  ],
])("stores history once, with lineage, when a later session %s", async (_, change) => {
  const { write, run, documents, archive } = await importing();
  const history = [claude("user", "Which queue?"), claude("assistant", "The small one")];
  write("a.jsonl", ...history);
  write(
    "b.jsonl",
    ...history.map((record) => ({ ...record, ...change(record) })),
    claude("user", "Go on", { sessionId: "s2" }),
  );
  expect(await run()).toMatchObject({ documents: 3, duplicates: 2 });
  expect((await documents()).map(({ session, parentSession }) => [session, parentSession])).toEqual([
    ["s1", undefined],
    ["s1", undefined],
    ["s2", "s1"],
  ]);
  expect((await archive.latest({ relation: "latest-question", session: "s2" })).hits[0].snippet).toBe("Which queue?");
});

test("counts unknown types wherever they stand, and stores a repeated title once", async () => {
  const { write, run, texts } = await importing();
  const title = { type: "ai-title", aiTitle: "Queues", sessionId: "s1" };
  write(
    "s1.jsonl",
    { type: "hologram" },
    claude("user", "Hello"),
    title,
    { type: "hologram" },
    title,
    claude("user", 7),
    { type: "user" },
  );
  expect(await run()).toMatchObject({ unknownTypes: { "claude-code/hologram": 2 }, skipped: [], duplicates: 0 });
  expect(await texts()).toEqual(["Hello", "Queues"]);
});

test("stores a prompt that a running turn absorbed once, wherever an import falls", async () => {
  const queue = (operation: string, content?: string) => ({
    type: "queue-operation",
    operation,
    content,
    timestamp: nextTime(),
  });
  const records = [
    claude("user", "Start"),
    queue("enqueue", "taken back"),
    queue("popAll", "taken back"),
    queue("enqueue", "<task-notification>done</task-notification>"),
    queue("enqueue", "only in the queue"),
    queue("remove"),
    claude("assistant", "One"),
    queue("enqueue", "also attached"),
    queue("remove"),
    claude("assistant", "Written late", { timestamp: "2026-01-01T00:00:00Z" }),
    { ...claude("attachment", ""), attachment: { type: "queued_command", prompt: "also attached" } },
    queue("enqueue", "the next turn"),
    queue("dequeue"),
    claude("user", "the next turn"),
  ];
  const { write, run, texts } = await importing();
  for (let count = 5; count <= records.length; count++) {
    write("s1.jsonl", ...records.slice(0, count));
    await run();
  }
  expect(await texts()).toEqual([
    "Start",
    "only in the queue",
    "One",
    "Written late",
    "also attached",
    "the next turn",
  ]);
});

test("marks a rewind, and tells the user's choices from a hook's and a harness's words", async () => {
  const { write, run, said, documents } = await importing();
  const undone = claude("user", "Use red", { parentUuid: "reply" });
  write(
    "s1.jsonl",
    undone,
    claude("user", "Use blue", { parentUuid: "reply" }),
    claudeResult("t", 'User has answered your questions: "Which?"="Navy, dark", "Now?"="Yes". You can now continue.'),
    claude("user", "Operation stopped by hook: busy"),
    claude("user", "Report", { origin: { kind: "coordinator" } }),
  );
  await run();
  expect((await said()).filter(([kind]) => kind !== "tool-result")).toEqual([
    ["message", "user", "Use red"],
    ["rollback", "system", "[rolled back]"],
    ["message", "user", "Use blue"],
    ["message", "user", "Which? Navy, dark\nNow? Yes"],
    ["message", "system", "Operation stopped by hook: busy"],
    ["message", "agent", "Report"],
  ]);
  expect((await documents())[1].metadata.since).toBe(Date.parse(undone.timestamp));
});
