/** Turns Claude Code's `UserPromptSubmit` event into a hint request. Effect's schemas would take too long to load. */
import { open, stat } from "node:fs/promises";

export const fieldOf = (value: unknown, name: string): unknown =>
  typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;

const textOf = (value: unknown, name: string): string | undefined => {
  const field = fieldOf(value, name);
  return typeof field === "string" && field !== "" ? field : undefined;
};

export const EVENT = "UserPromptSubmit";

/** A context holds far less text than this, so a compaction that matters lies within it. */
const TAIL_BYTES = 16 * 1024 * 1024;
/** A forked or resumed transcript opens with the records that it inherits. */
const OPENING_BYTES = 256 * 1024;
/** Quotes inside a JSON string are escaped, so no message can hold these. */
const BOUNDARY = '"subtype":"compact_boundary"';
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
  const boundary = tail.lastIndexOf(BOUNDARY);
  const start = boundary < 0 ? 0 : tail.lastIndexOf("\n", boundary) + 1;
  const opening = tail.toString("latin1", start, start + OPENING_BYTES);
  return {
    size,
    contextStart: (boundary >= 0 && Date.parse(TIMESTAMP.exec(opening)?.[1] ?? "")) || 0,
    inheritedSessions: [...new Set(Array.from(opening.matchAll(SESSION_ID), ([, id = ""]) => id))],
  };
};

export interface PromptRequest {
  readonly message: string;
  readonly session: string;
  readonly project: string;
  readonly messageId: string | null;
  readonly contextStart: number;
  readonly inheritedSessions: ReadonlyArray<string>;
}

/** Undefined for an event that wants no hint. Throws if it is no such event. */
export const requestOf = async (event: unknown): Promise<PromptRequest | undefined> => {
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
    // Older versions send no id. The transcript's length then tells a repeated prompt from a repeated call.
    messageId: textOf(event, "prompt_id") ?? (context ? `${session}@${context.size}` : null),
    contextStart: context?.contextStart ?? 0,
    inheritedSessions: context?.inheritedSessions ?? [],
  };
};
