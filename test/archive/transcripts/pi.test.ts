import { expect, test } from "vitest";
import { CWD, importing, nextTime } from "../../support/transcripts.js";

const entry = (type: string, rest: object) => ({ type, timestamp: nextTime(), ...rest });
const message = (role: string, rest: object) => entry("message", { message: { role, ...rest } });

test("reads every role, and adds nothing when Pi upgrades the file or branches it", async () => {
  const { write, run, said, documents } = await importing();
  const header = entry("session", { id: "p1", cwd: CWD });
  const entries = [
    message("user", { content: "List it" }),
    message("assistant", { content: [], stopReason: "aborted" }),
    message("assistant", {
      content: [
        { type: "text", text: "Sure" },
        { type: "toolCall", id: "t", name: "ls", arguments: { path: "." } },
      ],
    }),
    message("toolResult", { toolCallId: "t", content: [{ type: "text", text: "a.ts" }] }),
    message("bashExecution", { command: "pwd", output: "/work", exitCode: 0 }),
    entry("custom_message", { content: "From an extension" }),
    entry("compaction", { summary: "So far" }),
  ];
  const path = write("1_p1.jsonl", header, ...entries);
  expect((await run()).unknownTypes).toEqual({});
  expect(await said()).toEqual([
    ["message", "user", "List it"],
    ["message", "assistant", "Sure"],
    ["tool-call", "assistant", "ls\npath: ."],
    ["tool-result", "tool", "a.ts"],
    ["tool-call", "user", "bash\ncommand: pwd"],
    ["tool-result", "tool", "/work"],
    ["summary", "system", "So far"],
  ]);

  const upgraded = entries.map((one, at) => ({ ...one, id: `e${at}`, parentId: `e${at - 1}` }));
  write("1_p1.jsonl", { ...header, version: 3 }, ...upgraded);
  write(
    "2_p2.jsonl",
    entry("session", { version: 3, id: "p2", cwd: CWD, parentSession: path }),
    ...upgraded,
    message("user", { content: "List it" }),
  );
  expect(await run()).toMatchObject({ documents: 1, duplicates: 14 });
  expect((await documents()).at(-1)).toMatchObject({ session: "p2", parentSession: "p1" });
});

test("marks the branch that was left, and keeps a skill's or a file's text out of the user's words", async () => {
  const { write, run, texts } = await importing();
  const prompt = (content: string) => ({
    type: "message",
    parentId: "reply",
    timestamp: nextTime(),
    message: { role: "user", content },
  });
  write(
    "s.jsonl",
    prompt('<file name="a.css">\np {}\n</file>\nUse red'),
    prompt('<skill name="paint" location="/s">\nHow to\n</skill>\n\nin blue'),
  );
  await run();
  expect(await texts()).toEqual(["@a.css Use red", "[rolled back]", "/skill:paint in blue"]);
});
