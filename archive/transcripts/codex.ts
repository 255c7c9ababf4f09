/**
 * Codex's rollouts. Only response items are read, since events and a compaction's history repeat them. A fork replays
 * its parent with new times, and messages have no ids, so a message is known by its turn and the messages before it.
 */

import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  blocksOf,
  type Entries,
  type Fields,
  type Format,
  fieldsOf,
  inside,
  keyOf,
  listOf,
  parseFields,
  type RecordReader,
  stringOf,
  type TranscriptEntry,
  textOf,
  type Unknown,
  unknownType,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";
import { choice, rollback } from "./turns.js";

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
const OPAQUE_ITEMS = new Set<unknown>([
  "compaction",
  "context_compaction",
  "ghost_snapshot",
  "tool_search_call",
  "tool_search_output",
  "image_generation_call",
]);
/** Injected blocks that play no part in a key. This list must never change, or stored messages would get new ids. */
const UNKEYED =
  /^(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|user_action|recommended_plugins|skill|hook_prompt|image|\/image)[ >])/;
/** The other blocks that Codex writes under the role `user`. */
const INJECTED =
  /^(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|skill|goal_context|codex_internal_context|external_\w+|agent_message_board_notification|subagent_notification|user_shell_command|in-app-browser-context|heartbeat)[ >]|Warning: (?:The maximum number of unified exec processes|apply_patch was requested via|Your account was flagged for))/i;
/** Later versions name the kind of each block. */
const USERS_KIND = /^(?:user\.|images\.|audio\.|unknown$|$)/;
const COMPACTED = "Another language model started to solve this problem";
const IDE_REQUEST = /^# (?:Context from my IDE setup|Files mentioned by the user)[\s\S]*?^## My request for Codex:\n/m;
/** A fork has this in place of the result of the call that made it. */
const FORK_NOTICE = /^You are the newly spawned agent\./;
/** Ids of this version start with their time, and so sort by it. */
const UUID_7 = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;
const UNIQUE_ID_LENGTH = 20;

/** The first header is the file's own. Those of its ancestors follow, and its own may come again later. */
const readHeader = (header: Fields, memo: Memo): void => {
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

const message = (memo: Memo, role: TranscriptEntry["role"], text: string, metadata: Fields = {}): Entries => {
  if (text.trim() === "") return [];
  memo.chain = keyOf(memo.chain ?? memo.session, text);
  // A fork may be given a turn's final answer without the commentary before it.
  const isFinal = metadata.phase === "final_answer" && UUID_7.test(memo.turn ?? "");
  return [{ kind: "message", role, text, key: isFinal ? keyOf(memo.turn, text) : memo.chain, metadata }];
};

const withoutEditorContext = (text: string): string => (text.startsWith("# ") ? text.replace(IDE_REQUEST, "") : text);

/** What a record under the role `user` is, given its blocks and those of them that nothing marks as injected. */
const spoken = (memo: Memo, whole: string, typed: string): Pick<TranscriptEntry, "kind" | "role" | "text"> => {
  if (whole.startsWith("<user_shell_command>")) {
    const output = inside(whole, "result")?.replace(/^\s*Exit code.*\n(?:.*\n)?Output:\n/, "") ?? "";
    const command = inside(whole, "command") ?? inside(whole, "user_shell_command") ?? "";
    return { kind: "tool-result", role: "tool", text: `$ ${command.trim()}\n${output}`.trim() };
  }
  if (whole.startsWith(COMPACTED)) return { kind: "summary", role: "system", text: whole };
  const goal = /^<codex_internal_context source="user_goal">\s*(User set the goal: .*)/.exec(whole)?.[1];
  if (goal !== undefined) return { kind: "message", role: "system", text: goal };
  // The voice model words this request.
  if (whole.startsWith("<realtime_delegation>"))
    return { kind: "message", role: "agent", text: inside(whole, "input") ?? "" };
  return {
    kind: "message",
    role: memo.delegated && !memo.replaying ? "agent" : "user",
    text: withoutEditorContext(typed),
  };
};

const fromUser = (memo: Memo, { content, internal_chat_message_metadata_passthrough: notes }: Fields): Entries => {
  const { content_item_kinds: kinds } = fieldsOf(notes);
  const all = blocksOf(content);
  const blocks = all.flatMap(({ text: given }, at) => {
    const text = stringOf(given)?.trim();
    const kind = Array.isArray(kinds) && kinds.length === all.length ? String(kinds[at]) : "";
    return text === undefined || UNKEYED.test(text)
      ? []
      : [{ text, isTyped: USERS_KIND.test(kind) && !INJECTED.test(text) }];
  });
  const joined = (some: typeof blocks): string => some.map(({ text }) => text).join("\n\n");
  const whole = joined(blocks);
  const notice = whole.startsWith("<subagent_notification>") && inside(whole, "subagent_notification");
  if (notice) {
    const status = Object.values(fieldsOf(parseFields(notice)?.status));
    return message(memo, "agent", textOf(status) || notice);
  }
  // An image alone is a turn too, and a rollback counts turns.
  if (whole.trim() === "" && all.some(({ type }) => type === "input_image"))
    return [{ ...spoken(memo, "", "[image]"), key: keyOf("image", memo.chain) }];
  const said = spoken(memo, whole, joined(blocks.filter(({ isTyped }) => isTyped)));
  return message(memo, "user", withoutEditorContext(whole)).map((entry) => ({ ...entry, ...said }));
};

const fromItem = (item: Fields, memo: Memo): Entries | Unknown => {
  // Some providers number their calls from zero in every turn.
  const call = { id: item.call_id, place: (stringOf(item.call_id)?.length ?? 0) < UNIQUE_ID_LENGTH && memo.chain };
  switch (item.type) {
    case "message":
      if (item.role === "user") return fromUser(memo, item);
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

const fromEvent = ({ type, thread_id, thread_name, num_turns: turns }: Fields, memo: Memo): Entries => {
  if (type === "thread_rolled_back" && typeof turns === "number" && turns > 0) {
    memo.rollbacks = (memo.rollbacks ?? 0) + 1;
    return [rollback(keyOf("rollback", memo.chain, memo.rollbacks, turns), { turns })];
  }
  const text = type === "thread_name_updated" ? textOf(thread_name) : "";
  return text ? [{ kind: "title", role: "system", text, key: keyOf("title", thread_id, text) }] : [];
};

const entriesOf = (record: Fields, memo: Memo): Entries | Unknown => {
  const payload = fieldsOf(record.payload);
  if (record.type === "session_meta" || isBareHeader(record)) readHeader({ ...record, ...payload }, memo);
  else if (record.type === "turn_context" || payload.type === "task_started")
    enterTurn(stringOf(payload.turn_id), memo);
  else if (record.type === "response_item") return fromItem(payload, memo);
  else if (record.type === "event_msg") return fromEvent(payload, memo);
  else if (record.type === "compacted") {
    const text = textOf(payload.message);
    return [{ kind: "summary", role: "system", text, key: keyOf("summary", memo.chain, text) }];
  } else if (!BOOKKEEPING.has(record.type) && !("record_type" in record)) {
    return "payload" in record ? unknownType(record.type) : fromItem(record, memo);
  }
  return [];
};

/** The answers to `request_user_input` name their questions by ids, so the call is kept until they come. */
const open = (memo: Memo): RecordReader => {
  let asked: Fields | undefined;
  return {
    read: (record) => {
      const [entries, item] = [entriesOf(record, memo), fieldsOf(record.payload)];
      if (record.type !== "response_item" || "unknown" in entries) return entries;
      if (item.name === "request_user_input") asked = item;
      else if (item.role === "user") asked = undefined;
      else if (asked !== undefined && item.call_id === asked.call_id) {
        const questions = listOf(parseFields(textOf(asked.arguments))?.questions).filter(({ isSecret }) => !isSecret);
        const answers = fieldsOf(parseFields(unwrapOutput(item.output).text)?.answers);
        asked = undefined;
        const given = questions.map(({ id, question }) => [question, fieldsOf(answers[String(id)]).answers] as const);
        return [...entries, ...choice([memo.chain, item.call_id], given)];
      }
      return entries;
    },
    repositoryOf: (record) => {
      if (record.type !== "session_meta" && !isBareHeader(record)) return undefined;
      // A fork repeats the headers of its ancestors, which may have worked elsewhere.
      if ((stringOf(fieldsOf(record.payload).id) ?? memo.session) !== memo.session) return undefined;
      const { repository_url: remote, commit_hash: commit } = fieldsOf(fieldsOf(record.payload).git ?? record.git);
      return { remote, commit };
    },
    isWaiting: () => asked !== undefined,
  };
};

export const codex: Format = {
  agent: "codex",
  recognises: (record) => (typeof record.type === "string" && "payload" in record) || isBareHeader(record),
  folderOf: ({ type, payload, content }) => {
    if (type === "session_meta" || type === "turn_context") return stringOf(fieldsOf(payload).cwd);
    return type === "message" ? inside(inside(textOf(content), "environment_context") ?? "", "cwd") : undefined;
  },
  open,
};
