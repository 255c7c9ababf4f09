import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CWD, importing, jsonLines, nextTime } from "../../support/transcripts.js";

let ids = 0;
const event = (type: string, data: object, rest = {}) => ({
  type,
  data,
  id: `e${++ids}`,
  timestamp: nextTime(),
  ...rest,
});

test("reads each thing once, and a subagent as a session, wherever an import falls", async () => {
  const { write, run, documents, folder } = await importing();
  const view = { toolCallId: "t1", arguments: { path: "a.ts" } };
  const events = [
    event("session.start", { sessionId: "c1" }),
    event("user.message", { content: "Fix it", transformedContent: "<current_datetime>now</current_datetime>Fix it" }),
    event("user.message", { content: "A skill's text", source: "skill-pdf" }),
    event("user.message", { content: "Go on", isAutopilotContinuation: true }),
    event("assistant.reasoning", { content: "Hmm" }),
    event("assistant.message", { content: "Looking", reasoningText: "Hmm", toolRequests: [{ ...view, name: "view" }] }),
    event("tool.execution_start", { ...view, toolName: "view" }),
    event("tool.execution_complete", { toolCallId: "t1", success: true, result: { content: "1. let a\n2. let b" } }),
    event("user.message", { content: "Explore" }, { agentId: "x" }),
    event("tool.execution_start", { toolCallId: "t2", toolName: "ask_user", arguments: { question: "Which?" } }),
    event("tool.execution_complete", { toolCallId: "t2", success: true, result: { content: "User selected: Red" } }),
    event("tool.execution_complete", { toolCallId: "t3", success: false, error: { message: "denied" } }),
    event("assistant.turn_end", {}),
  ];
  const path = write("c1/events.jsonl");
  for (const one of events) {
    appendFileSync(path, jsonLines(one));
    const title = one === events.at(-1) ? "summary: 'Fixing: a'\n" : "";
    writeFileSync(join(folder, "c1/workspace.yaml"), `cwd: ${CWD}\n${title}`);
    expect(await run()).toMatchObject({ skipped: [], unknownTypes: {} });
  }
  const all = await documents();
  expect(all.map(({ session, kind, role, text }) => [session, kind, role, text])).toEqual([
    ["c1", "message", "user", "Fix it"],
    ["c1", "thinking", "assistant", "Hmm"],
    ["c1", "message", "assistant", "Looking"],
    ["c1", "tool-call", "assistant", "view\npath: a.ts"],
    ["c1", "tool-result", "tool", "let a\nlet b"],
    ["c1/agent-x", "message", "agent", "Explore"],
    ["c1", "tool-call", "assistant", "ask_user\nquestion: Which?"],
    ["c1", "tool-result", "tool", "User selected: Red"],
    ["c1", "message", "user", "Which? Red"],
    ["c1", "tool-result", "tool", "denied"],
    ["c1", "title", "system", "Fixing: a"],
  ]);
  expect(new Set(all.map(({ project }) => project))).toEqual(new Set([CWD]));
});
