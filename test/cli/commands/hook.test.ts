import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { stop } from "../../../api/promises.js";
import { daemonArchive, doc, exported, tempStore } from "../../support/archive.js";
import { recallgate } from "../../support/cli.js";
import { tempFolder } from "../../support/files.js";
import { processesNaming } from "../../support/processes.js";
import { claude, jsonLines } from "../../support/transcripts.js";

const [store, cwd] = [tempStore(), tempFolder()];
const archive = await daemonArchive(store);
const SAID_AT = Date.now() - 60_000;
await archive.put([
  doc("queue", "We dropped the retry queue because it reordered invoices.", {
    project: cwd,
    session: "old",
    createdAt: SAID_AT,
  }),
  doc("zone", "We pinned the ledger timezone because totals moved at midnight.", {
    project: cwd,
    session: "codex",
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
  recallgate(["hook", "--no-import", ...flags], { input, env: { RECALLGATE_STORE: store } });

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
  const inCodex = { timestamp: compaction.timestamp, type: "compacted", payload: {} };
  const prompt = "Why did we pin the ledger timezone?";
  const afterCodex = await hook(eventOf({ session_id: "codex", prompt, transcript_path: transcriptOf(inCodex) }));
  expect(afterCodex.stdout).toContain("midnight");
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
  expect(await recallgate(["hook", "--store", absent], { input: eventOf() })).toMatchObject({ code: 0, stdout: "" });
  await vi.waitFor(() => expect(processesNaming(absent)).toEqual([]), 30_000);
  expect(existsSync(absent)).toBe(false);
});

it("imports the prompt's transcript and the agents' folders afterwards, into a new store too", async () => {
  const [fresh, home] = [join(tempFolder(), "store"), tempFolder()];
  mkdirSync(join(home, ".claude/projects/shop"), { recursive: true });
  writeFileSync(join(home, ".claude/projects/shop/s1.jsonl"), jsonLines(claude("user", "Said yesterday")));
  const transcript = transcriptOf(claude("user", "Said just now", { sessionId: "s2" }));
  const input = eventOf({ transcript_path: transcript });
  expect(await recallgate(["hook", "--store", fresh], { input, env: { HOME: home } })).toMatchObject({ code: 0 });
  await vi.waitFor(() => expect(processesNaming(transcript)).toEqual([]), 30_000);
  const documents = await exported(await daemonArchive(fresh, { start: false })).finally(() => stop(fresh));
  expect(documents.map(({ text }) => text)).toEqual(["Said yesterday", "Said just now"]);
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
