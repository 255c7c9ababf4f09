/**
 * The hook's process. Exit code 2 would erase the user's prompt and any other shows an error, so whatever happens it
 * ends with 0, by its deadline, and prints either one whole answer or nothing.
 */

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { parse, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { defaultStore } from "../../api/settings.js";
import { quickCall } from "../../archive/daemon/socket.js";
import { HINT_FLAGS, settingsOfFlags } from "../../schemas/archive/hint-settings.js";
import { messageOf } from "../../schemas/message.js";
import { safeFor } from "../../text/printable.js";
import { projectName } from "../project-name.js";

// Turns the `UserPromptSubmit` event of Claude Code or Codex into a hint request. Effect's schemas would take too long to load.

const fieldOf = (value: unknown, name: string): unknown =>
  typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;

const textOf = (value: unknown, name: string): string | undefined => {
  const field = fieldOf(value, name);
  return typeof field === "string" && field !== "" ? field : undefined;
};

const EVENT = "UserPromptSubmit";

/** A context holds far less text than this, so a compaction that matters lies within it. */
const TAIL_BYTES = 16 * 1024 * 1024;
/** A forked or resumed transcript opens with the records that it inherits. */
const OPENING_BYTES = 256 * 1024;
/** Claude Code's and Codex's. Quotes inside a JSON string are escaped, so no message can hold these. */
const BOUNDARIES = ['"subtype":"compact_boundary"', '"type":"compacted"'];
const SESSION_ID = /"sessionId":"([\w-]{1,64})"/g;
const TIMESTAMP = /"timestamp":"([^"]+)"/;
/** The event also fires for reports of background work, which nobody typed. */
const NOT_TYPED = /^\s*<task-notification>/;

interface Context {
  readonly size: number;
  readonly contextStart: number;
  readonly inheritedSessions: ReadonlyArray<string>;
}

/** The model sees its session since the last compaction, or all of it. */
const contextOf = async (transcript: string): Promise<Context | undefined> => {
  const entry = await stat(transcript);
  if (!entry.isFile()) return undefined;
  const { size } = entry;
  const file = await open(transcript);
  const length = Math.min(size, TAIL_BYTES);
  const { buffer, bytesRead } = await file
    .read(Buffer.allocUnsafe(length), 0, length, size - length)
    .finally(() => file.close());
  const tail = buffer.subarray(0, bytesRead);
  const boundary = Math.max(...BOUNDARIES.map((marker) => tail.lastIndexOf(marker)));
  const start = boundary < 0 ? 0 : tail.lastIndexOf("\n", boundary) + 1;
  const opening = tail.toString("latin1", start, start + OPENING_BYTES);
  return {
    size,
    contextStart: (boundary >= 0 && Date.parse(TIMESTAMP.exec(opening)?.[1] ?? "")) || 0,
    inheritedSessions: [...new Set(Array.from(opening.matchAll(SESSION_ID), ([, id = ""]) => id))],
  };
};

interface PromptRequest {
  readonly message: string;
  readonly session: string;
  readonly project: string;
  readonly messageId: string | null;
  readonly contextStart: number;
  readonly inheritedSessions: ReadonlyArray<string>;
}

/** Undefined for an event that wants no hint. Throws if it is no such event. */
const requestOf = async (event: unknown): Promise<PromptRequest | undefined> => {
  const [message, session] = [fieldOf(event, "prompt"), textOf(event, "session_id")];
  if ((textOf(event, "hook_event_name") ?? EVENT) !== EVENT) return undefined;
  if (typeof message !== "string" || session === undefined) throw new Error("the event lacks prompt or session_id");
  if (NOT_TYPED.test(message)) return undefined;
  // The transcript of a new session is not there yet.
  const context = await contextOf(textOf(event, "transcript_path") ?? "").catch(() => undefined);
  return {
    message,
    session,
    project: textOf(event, "cwd") ?? process.cwd(),
    // Older versions send no id, and the prompts of one Codex turn share theirs. The transcript's length then tells a
    // repeated prompt from a repeated call.
    messageId: textOf(event, "prompt_id") ?? (context ? `${session}@${context.size}` : null),
    contextStart: context?.contextStart ?? 0,
    inheritedSessions: context?.inheritedSessions ?? [],
  };
};

/** Long enough to start a daemon that has gone idle. */
export const DEADLINE_MS = 2000;
/** How long a hint waits for an import to be indexed. */
const INDEX_WAIT_MS = 200;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const SWITCHES = { "no-import": { type: "boolean" }, "no-redact": { type: "boolean" } } as const;
const FLAGS = ["store", "project", "deadline-ms", ...HINT_FLAGS.map(([, flag]) => flag)];

const end = (stream: NodeJS.WriteStream, text: string): void => {
  stream.on("error", () => process.exit(0)).write(safeFor(stream, text), () => process.exit(0));
};

const giveUp = (why: unknown): void => end(process.stderr, `recallgate hook: no hint: ${messageOf(why)}\n`);

const decisionFor = async (store: string, request: object): Promise<unknown> => {
  const reply = await quickCall(store, "hint", request).catch(() => undefined);
  // The full client starts a daemon, replaces an older one, or says what is wrong.
  return fieldOf(reply, "result") ?? (await import("./full-client.js")).askFully(store, request);
};

/** Starts as the hook exits, however that comes about, so that it takes no time from the hint or from the prompt. */
const importAfterwards = (store: string, args: ReadonlyArray<string>): void => {
  const script = fileURLToPath(new URL("dist/hook-import.js", import.meta.resolve("recallgate/package.json")));
  process.once("exit", () =>
    spawn(process.execPath, [script, ...args], {
      cwd: parse(store).root,
      detached: true,
      stdio: "ignore",
      windowsHide: true,
    }),
  );
};

const answer = async (args: ReadonlyArray<string>): Promise<string> => {
  const options = Object.fromEntries(FLAGS.map((flag) => [flag, { type: "string" } as const]));
  const { values: switches } = parseArgs({ args: [...args], options: { ...options, ...SWITCHES } });
  const values = Object.fromEntries(FLAGS.map((flag) => [flag, textOf(switches, flag)]));
  const deadline = Math.min(Number(values["deadline-ms"] ?? DEADLINE_MS), LONGEST_TIMER_MS);
  if (!(deadline > 0)) throw new Error("--deadline-ms needs a number of milliseconds");
  setTimeout(giveUp, deadline, `no answer in ${deadline} ms`);

  const store = values.store === undefined ? defaultStore() : resolve(values.store);
  const event = await json(process.stdin);
  const request = await requestOf(event);
  if (request === undefined) return "";
  const project = projectName(values.project ?? request.project);
  if (!switches["no-import"]) {
    const transcript = textOf(event, "transcript_path");
    const paths = [store, project, ...(transcript ? [resolve(transcript)] : [])];
    importAfterwards(store, [...(switches["no-redact"] ? ["--no-redact"] : []), "--", ...paths]);
  }
  if (!existsSync(store)) return "";
  const decision = await decisionFor(store, {
    ...request,
    project,
    waitMs: INDEX_WAIT_MS,
    settings: settingsOfFlags((flag) => values[flag]),
  });
  const additionalContext = fieldOf(fieldOf(decision, "hint"), "text");
  if (typeof additionalContext !== "string") return "";
  return `${JSON.stringify({ hookSpecificOutput: { hookEventName: EVENT, additionalContext } })}\n`;
};

export const runHook = (args: ReadonlyArray<string>): Promise<void> =>
  answer(args).then((output) => end(process.stdout, output), giveUp);
