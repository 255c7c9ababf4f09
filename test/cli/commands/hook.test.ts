import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stop } from "../../../api/promises.js";
import { daemonArchive, doc, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";

const [store, cwd] = [tempStore(), tempFolder()];
const archive = await daemonArchive(store);
const SAID_AT = Date.now() - 60_000;
await archive.put([
  doc("queue", "We dropped the retry queue because it reordered invoices.", {
    project: cwd,
    session: "old",
    createdAt: SAID_AT,
  }),
]);
await archive.settle();

let prompts = 0;
const eventOf = (rest = {}) =>
  JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: `s${prompts++}`,
    prompt_id: `p${prompts}`,
    transcript_path: join(cwd, "not-written-yet.jsonl"),
    cwd,
    prompt: "Why did we drop the retry queue?",
    ...rest,
  });
const hook = (input, flags = ["--deadline-ms", "60000"]) =>
  recallgate(["hook", ...flags], { input, env: { RECALLGATE_STORE: store } });

const transcriptOf = (...records) => {
  const path = join(cwd, `${prompts}.jsonl`);
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return path;
};

it("answers with additional context, and starts the daemon if it has gone", async () => {
  await stop(store);
  const event = eventOf();
  const [cold, warm] = [await hook(event), await hook(`\ufeff${event}\r\n`)];
  expect(cold.json()).toEqual({
    hookSpecificOutput: {
      hookEventName: "UserPromptSubmit",
      additionalContext: expect.stringContaining("reordered invoices"),
    },
  });
  expect(warm).toMatchObject({ code: 0, stdout: cold.stdout, stderr: "" });
});

it("takes its own session and an inherited one as visible, until a compaction", async () => {
  const said = { type: "user", sessionId: "old", message: { content: '"subtype":"compact_boundary"' } };
  const compaction = { type: "system", subtype: "compact_boundary", timestamp: new Date(SAID_AT + 1000).toISOString() };
  expect((await hook(eventOf({ session_id: "old" }))).stdout).toBe("");
  expect((await hook(eventOf({ transcript_path: transcriptOf(said) }))).stdout).toBe("");
  expect(
    (await hook(eventOf({ session_id: "old", transcript_path: transcriptOf(said, compaction) }))).stdout,
  ).toContain("invoices");
});

it.each([
  ["no JSON", "{", undefined, /JSON/],
  ["no prompt", "[]", undefined, /lacks prompt/],
  ["another event", eventOf({ hook_event_name: "Stop" }), undefined, /^$/],
  ["an unknown flag", eventOf(), ["--loud"], /--loud/],
  ["a bad limit", eventOf(), ["--tool-days", "soon", "--deadline-ms", "60000"], /toolDays/],
])("exits 0 and adds nothing, given %s", async (_, input, flags, note) => {
  expect(await hook(input, flags)).toMatchObject({ code: 0, stdout: "", stderr: expect.stringMatching(note) });
});

it("makes no store", async () => {
  const absent = join(cwd, "absent");
  expect(await hook(eventOf(), ["--store", absent])).toMatchObject({ code: 0, stdout: "" });
  expect(existsSync(absent)).toBe(false);
});

it.skipIf(process.platform === "win32")("gives up on a frozen daemon", async () => {
  const { pid } = await archive.status();
  process.kill(pid, "SIGSTOP");
  try {
    expect(await hook(eventOf(), [])).toMatchObject({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("no answer in 2000 ms"),
    });
  } finally {
    process.kill(pid, "SIGCONT");
  }
});
