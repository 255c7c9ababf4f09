/**
 * Codex's rollouts. Only response items are read, since events and a compaction's history repeat them. A fork replays
 * its parent with new times, and messages have no ids, so a message is known by its turn and the messages before it.
 */

import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  blocksOf,
  type Fields,
  type Format,
  fieldsOf,
  inside,
  keyOf,
  parseFields,
  stringOf,
  type TranscriptEntry,
  textOf,
  unknownType,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";

// The output of a Codex tool call, which is wrapped in one of several ways and has no error flag.

const HEADED = /^(?:Command: |Chunk ID: |Exit code: |Wall time|Script (?:completed|failed|running))/;
const HEADER_END = /^Wall time.*\n(?:.*\n){0,3}?Output:(?:\n+|$)/m;

const withExitCode = (text: string, code: unknown, metadata: Fields = {}): { text: string; metadata: Fields } => ({
  text,
  metadata: typeof code === "number" ? { exitCode: code, isError: code !== 0 || undefined, ...metadata } : metadata,
});

const unwrapOutput = (output: unknown): { readonly raw: string; readonly text: string; readonly metadata: Fields } => {
  const raw = textOf(fieldsOf(output).content ?? output);
  const wrapped = raw.startsWith('{"output":') ? parseFields(raw) : undefined;
  if (typeof wrapped?.output === "string")
    return { raw, ...withExitCode(wrapped.output, fieldsOf(wrapped.metadata).exit_code) };

  const end = HEADED.test(raw) ? HEADER_END.exec(raw) : null;
  if (end === null) return { raw, text: raw, metadata: {} };
  const header = raw.slice(0, end.index + end[0].length);
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(header)?.[1];
  // The rest of the output comes in the results of later calls, which name this process.
  const running = /^(?:Process running with session|Script running with cell) ID (\d+)$/m.exec(header)?.[1];
  const metadata = { process: running, ...(header.startsWith("Script failed") && { isError: true }) };
  return { raw, ...withExitCode(raw.slice(header.length), code && Number(code), metadata) };
};

const BOOKKEEPING = new Set<unknown>(["world_state", "inter_agent_communication_metadata"]);
const OPAQUE_ITEMS = new Set<unknown>(["compaction", "ghost_snapshot"]);
const INJECTED =
  /^(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|user_action|recommended_plugins|skill|hook_prompt|image|\/image)[ >])/;
const IDE_REQUEST = /^# (?:Context from my IDE setup|Files mentioned by the user)[\s\S]*?^## My request for Codex:\n/m;
/** A fork has this in place of the result of the call that made it. */
const FORK_NOTICE = /^You are the newly spawned agent\./;
/** Ids of this version start with their time, and so sort by it. */
const UUID_7 = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;
const UNIQUE_ID_LENGTH = 20;

/** The first header is the file's own. Those of its ancestors follow, and its own may come again later. */
const open = (header: Fields, memo: Memo): void => {
  const id = stringOf(header.id);
  if (memo.chain !== undefined) {
    if (id !== memo.session && memo.turn === undefined) memo.chain = keyOf(id);
    return;
  }
  const { subagent } = fieldsOf(header.source);
  const spawnedBy = fieldsOf(fieldsOf(subagent).thread_spawn).parent_thread_id;
  memo.session = id ?? memo.session;
  memo.parent = stringOf(header.forked_from_id ?? header.parent_thread_id ?? spawnedBy);
  memo.delegated = subagent !== undefined;
  memo.chain = keyOf(header.forked_from_id ?? id);
};

const enterTurn = (turn: string | undefined, memo: Memo): void => {
  if (turn === undefined || turn === memo.turn) return;
  const { session = "" } = memo;
  const isDated = UUID_7.test(turn) && UUID_7.test(session);
  memo.turn = turn;
  memo.chain = UUID_7.test(turn) ? keyOf(turn) : keyOf(memo.chain, turn);
  memo.replaying = memo.parent !== undefined && isDated && turn.slice(0, 13) < session.slice(0, 13);
};

const message = (
  memo: Memo,
  role: TranscriptEntry["role"],
  text: string,
  metadata: Fields = {},
): ReadonlyArray<TranscriptEntry> => {
  if (text.trim() === "") return [];
  memo.chain = keyOf(memo.chain ?? memo.session, text);
  // A fork may be given a turn's final answer without the commentary before it.
  const isFinal = metadata.phase === "final_answer" && UUID_7.test(memo.turn ?? "");
  return [{ kind: "message", role, text, key: isFinal ? keyOf(memo.turn, text) : memo.chain, metadata }];
};

const fromUser = (memo: Memo, content: unknown): ReadonlyArray<TranscriptEntry> => {
  const texts = blocksOf(content).flatMap(({ text }) => stringOf(text)?.trim() ?? []);
  const text = texts.filter((one) => !INJECTED.test(one)).join("\n\n");
  const notice = text.startsWith("<subagent_notification>") && inside(text, "subagent_notification");
  if (notice) {
    const status = Object.values(fieldsOf(parseFields(notice)?.status));
    return message(memo, "agent", textOf(status) || notice);
  }
  const role = memo.delegated && !memo.replaying ? "agent" : "user";
  return message(memo, role, text.startsWith("# ") ? text.replace(IDE_REQUEST, "") : text);
};

const fromItem = (item: Fields, memo: Memo): ReturnType<Format["read"]> => {
  // Some providers number their calls from zero in every turn.
  const call = { id: item.call_id, place: (stringOf(item.call_id)?.length ?? 0) < UNIQUE_ID_LENGTH && memo.chain };
  switch (item.type) {
    case "message":
      if (item.role === "user") return fromUser(memo, item.content);
      return item.role === "assistant"
        ? message(memo, "assistant", textOf(item.content), { phase: stringOf(item.phase) })
        : [];
    case "agent_message": {
      // Mail whose body is encrypted has only its envelope to read.
      const text = textOf(item.content).replace(/^Message Type: .*\n(?:.*\n){0,3}?Payload:\n/, "");
      return message(memo, "agent", text, { from: stringOf(item.author), to: stringOf(item.recipient) });
    }
    case "reasoning": {
      const text = [textOf(item.summary), textOf(item.content)].join("\n").trim();
      return [{ kind: "thinking", role: "assistant", text, key: keyOf("thinking", memo.chain, text) }];
    }
    case "function_call":
    case "custom_tool_call": {
      const input = typeof item.arguments === "string" ? (parseFields(item.arguments) ?? item.arguments) : item.input;
      const name = [item.namespace, item.name].filter(stringOf).join(".");
      return toolCall(memo, { ...call, name, input: input ?? item.arguments });
    }
    case "local_shell_call":
      return toolCall(memo, { ...call, name: "shell", input: item.action });
    case "web_search_call": {
      const { type: _, ...input } = fieldsOf(item.action);
      return Object.keys(input).length > 0
        ? toolCall(memo, { id: undefined, place: memo.chain, name: "web_search", input })
        : [];
    }
    case "function_call_output":
    case "custom_tool_call_output":
      return memo.replaying && FORK_NOTICE.test(textOf(item.output))
        ? []
        : toolResult(memo, { ...call, ...unwrapOutput(item.output) });
    default:
      return OPAQUE_ITEMS.has(item.type) ? [] : unknownType("response_item", item.type);
  }
};

/** The first releases wrote the header and the items bare, without `payload`. */
const isBareHeader = (record: Fields): boolean =>
  record.type === undefined && "instructions" in record && "id" in record;

export const codex: Format = {
  agent: "codex",
  recognises: (record) => (typeof record.type === "string" && "payload" in record) || isBareHeader(record),
  folderOf: ({ type, payload, content }) => {
    if (type === "session_meta" || type === "turn_context") return stringOf(fieldsOf(payload).cwd);
    return type === "message" ? inside(inside(textOf(content), "environment_context") ?? "", "cwd") : undefined;
  },
  read: (record, memo) => {
    const payload = fieldsOf(record.payload);
    if (record.type === "session_meta" || isBareHeader(record)) open({ ...record, ...payload }, memo);
    else if (record.type === "turn_context" || payload.type === "task_started")
      enterTurn(stringOf(payload.turn_id), memo);
    else if (record.type === "response_item") return fromItem(payload, memo);
    else if (record.type === "compacted") {
      const text = textOf(payload.message);
      return [{ kind: "summary", role: "system", text, key: keyOf("summary", memo.chain, text) }];
    } else if (record.type === "event_msg") {
      const text = payload.type === "thread_name_updated" ? textOf(payload.thread_name) : "";
      return text ? [{ kind: "title", role: "system", text, key: keyOf("title", payload.thread_id, text) }] : [];
    } else if (!BOOKKEEPING.has(record.type) && !("record_type" in record)) {
      return "payload" in record ? unknownType(record.type) : fromItem(record, memo);
    }
    return [];
  },
};
