import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CWD, importing, jsonLines, nextTime } from "../../support/transcripts.js";

const line = (type: string, payload: object) => ({ timestamp: nextTime(), type, payload });
const header = (id: string, rest: object = {}) => line("session_meta", { id, cwd: CWD, source: "cli", ...rest });
const item = (type: string, rest: object) => line("response_item", { type, ...rest });
const says = (role: string, ...texts: string[]) =>
  item("message", { role, content: texts.map((text) => ({ type: "input_text", text })) });
const output = (call_id: string, given: unknown) => item("function_call_output", { call_id, output: given });
const uuid7 = (time: number) => `019d0000-000${time}-7000-8000-000000000000`;
const turn = (time: number) => line("event_msg", { type: "task_started", turn_id: uuid7(time) });
const replayed = (records: object[]) => records.map((record) => ({ ...record, timestamp: nextTime() }));

test("reads each thing once, without boilerplate or encrypted content", async () => {
  const { write, run, said } = await importing();
  write(
    "rollout.jsonl",
    header("c1", { base_instructions: { text: "You are Codex" } }),
    says("developer", "Sandbox rules"),
    says("user", "# AGENTS.md instructions for /work\nBe kind", "<environment_context>zsh</environment_context>"),
    says("user", "# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nFix it"),
    line("event_msg", { type: "user_message", message: "Fix it" }),
    item("reasoning", { summary: [], encrypted_content: "opaque" }),
    item("reasoning", { summary: [{ type: "summary_text", text: "Planning" }] }),
    says("assistant", "Waiting"),
    says("assistant", "Waiting"),
    says("user", '<subagent_notification>\n{"status":{"completed":"One\\nfinding"}}\n</subagent_notification>'),
    item("agent_message", {
      content: [{ text: "Message Type: MESSAGE\nSender: /a\nPayload:\n" }, { encrypted_content: "opaque" }],
    }),
    line("compacted", { message: "", replacement_history: [says("user", "Fix it").payload] }),
    item("teleport", {}),
  );
  expect((await run()).unknownTypes).toEqual({ "codex/response_item/teleport": 1 });
  expect(await said()).toEqual([
    ["message", "user", "Fix it"],
    ["thinking", "assistant", "Planning"],
    ["message", "assistant", "Waiting"],
    ["message", "assistant", "Waiting"],
    ["message", "agent", "One\nfinding"],
  ]);
});

test("unwraps every shape of call and output", async () => {
  const { write, run, documents } = await importing();
  write(
    "rollout.jsonl",
    header("c1"),
    item("function_call", { name: "exec_command", call_id: "a", arguments: '{"cmd":"echo \\"hi\\""}' }),
    output("a", "Command: zsh\nChunk ID: 5e\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nboom"),
    output("b", "Chunk ID: 6f\nWall time: 1 seconds\nProcess running with session ID 80\nOutput:\n"),
    item("custom_tool_call", { name: "apply_patch", call_id: "c", input: "*** Update File: src/a.ts\n+x" }),
    output("c", '{"output":"Success\\n","metadata":{"exit_code":0}}'),
    output("d", [{ text: "Script failed\nWall time 0 seconds\nOutput:\n" }, { text: "no such file" }]),
  );
  await run();
  expect(await documents()).toMatchObject([
    { text: 'exec_command\ncmd: echo "hi"' },
    { text: "boom", metadata: { exitCode: 2, isError: true } },
    { text: "", metadata: { process: "80" } },
    { metadata: { paths: ["src/a.ts"] } },
    { text: "Success\n", metadata: { exitCode: 0 } },
    { text: "no such file", metadata: { isError: true } },
  ]);
});

test.each([
  ["parent", "child"],
  ["child", "parent"],
])("gives replayed history to the parent, importing the %s before the %s", async (...order) => {
  const { write, run, documents } = await importing();
  const [parent, child] = [uuid7(1), uuid7(3)];
  const history = [header(parent), turn(2), says("user", "Review it"), output("a", "diff")];
  const source = { subagent: { thread_spawn: { parent_thread_id: parent } } };
  const paths = {
    parent: write("parent.jsonl", ...history),
    child: write(
      "child.jsonl",
      header(child, { forked_from_id: parent, source }),
      ...replayed(history),
      turn(4),
      says("user", "Review it"),
    ),
  };
  for (const name of order) await run({ paths: [paths[name]] });
  const stored = (await documents()).sort((one, other) => one.createdAt - other.createdAt);
  expect(stored.map(({ role, session, parentSession }) => [role, session, parentSession])).toEqual([
    ["user", parent, undefined],
    ["tool", parent, undefined],
    ["agent", child, parent],
  ]);
  expect(stored[0].createdAt).toBe(Date.parse(history[2].timestamp));
});

test("without turn ids, tells a replay from a repetition, also across imports", async () => {
  const { write, run, documents } = await importing();
  const history = [header("p"), says("user", "Go on"), says("assistant", "Done")];
  const parent = write("1.jsonl", ...history);
  await run();
  const later = [header("p"), says("user", "Go on")];
  appendFileSync(parent, jsonLines(...later));
  write("2.jsonl", header("c", { forked_from_id: "p" }), ...replayed([...history, ...later]), says("user", "Go on"));
  write("3.jsonl", header("other"), says("user", "Go on"));
  expect(await run()).toMatchObject({ resumed: 1, documents: 3, duplicates: 3 });
  expect((await documents()).map(({ session }) => session)).toEqual(["p", "p", "p", "c", "other"]);
});

test("reads the first releases' format, which has no payload", async () => {
  const { write, run, documents } = await importing();
  const context = says("user", "<environment_context><cwd>/work/old</cwd></environment_context>");
  write(
    "old.jsonl",
    { id: "c0", timestamp: nextTime(), instructions: null },
    { record_type: "state" },
    context.payload,
    says("user", "Hi").payload,
  );
  await run();
  expect(await documents()).toMatchObject([{ text: "Hi", role: "user", session: "c0", project: "/work/old" }]);
});

test("keeps the ids of version 0.1 after an injected message and a glued record, which that version misread", async () => {
  const { write, run, documents } = await importing();
  const path = write(
    "r.jsonl",
    header("s1"),
    says("user", "Fix it"),
    says("user", "<goal_context>\nGo on\n</goal_context>"),
  );
  appendFileSync(
    path,
    JSON.stringify(says("assistant", "Glued")) + jsonLines(says("assistant", "Last"), says("assistant", "Done")),
  );
  await run();
  expect((await documents()).map(({ id, text }) => [text, id])).toEqual([
    ["Fix it", "codex:887d72a29bd7ae8523de2608"],
    ["Glued", expect.any(String)],
    ["Last", "codex:09c5e42a9c2b1be9db06978a"],
    ["Done", "codex:3ddf79021b2cef74f9512df1"],
  ]);
});

test("reads choices, shell commands and rollbacks, and no other block as the user's", async () => {
  const { write, run, said, documents } = await importing();
  const questions = [{ id: "db", question: "Which?" }];
  const kinds = { content_item_kinds: ["plugins.notice", "user.text"] };
  const back = () => line("event_msg", { type: "thread_rolled_back", num_turns: 1 });
  write(
    "r.jsonl",
    header("s1"),
    item("message", { role: "user", content: ["A notice", "Go"], internal_chat_message_metadata_passthrough: kinds }),
    says("user", "<external_browser>a tab</external_browser>", "Warning: apply_patch was requested via shell."),
    says(
      "user",
      "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nDuration: 1\nOutput:\na\n</result>",
    ),
    item("function_call", { name: "request_user_input", call_id: "q", arguments: JSON.stringify({ questions }) }),
    output("q", '{"answers":{"db":{"answers":["Postgres"]}}}'),
    back(),
    back(),
  );
  await run();
  expect((await said()).filter(([, , text]) => !text.includes("db"))).toEqual([
    ["message", "user", "Go"],
    ["tool-result", "tool", "$ ls\na"],
    ["message", "user", "Which? Postgres"],
    ["rollback", "system", "[rolled back]"],
    ["rollback", "system", "[rolled back]"],
  ]);
  expect((await documents()).at(-1).metadata.turns).toBe(1);
});
