/**
 * Claude Code's transcripts. Records form a tree, and every branch of it was said, so they are read in the order of the
 * file. A record keeps its `uuid` when a resumed or forked session replays it.
 */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import { promptEntries } from "./claude-prompts.js";
import { resultEntries } from "./claude-results.js";
import { blocksOf, type Fields, fieldsOf, stringOf } from "./fields.js";
import { type Entry, type Format, keyOf, unknownType } from "./format.js";
import { textOf } from "./plain-text.js";
import { toolCall } from "./tools.js";

/** A `summary` is the title of another session, and a queued prompt is recorded again when it is delivered. */
const BOOKKEEPING = new Set<unknown>([
  "summary",
  "queue-operation",
  "last-prompt",
  "file-history-snapshot",
  "file-history-delta",
  "permission-mode",
  "mode",
  "bridge-session",
  "progress",
  "pr-link",
]);

/** A subagent's records carry their parent's `sessionId`. A resumed file opens with records of the session before. */
const follow = (record: Fields, memo: Memo): void => {
  const id = stringOf(record.sessionId) ?? memo.session;
  const forkedFrom = stringOf(fieldsOf(record.forkedFrom).sessionId);
  const wasDelegated = memo.delegated;
  memo.delegated = record.isSidechain === true;
  memo.replaying = forkedFrom !== undefined;
  if (memo.delegated) memo.parent = id;
  else if (forkedFrom !== undefined) memo.parent = forkedFrom;
  else if (id !== memo.session) memo.parent = wasDelegated === false ? memo.session : undefined;
  memo.session = memo.delegated ? `${id}/agent-${stringOf(record.agentId) ?? "sidechain"}` : id;
};

/** One record's text blocks are one message. */
const joined = (entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> => {
  const said = entries.filter(({ kind, role, text }) => kind === "message" && role === "user" && text !== "");
  const [first] = said;
  if (first === undefined || said.length === 1) return entries;
  const whole = { ...first, text: said.map(({ text }) => text).join("\n\n") };
  return entries.flatMap((entry) => (entry === first ? [whole] : said.includes(entry) ? [] : [entry]));
};

const fromUser = (record: Fields, memo: Memo, id: unknown, content: unknown): ReadonlyArray<Entry> => {
  if (record.isCompactSummary === true) {
    return [{ kind: "summary", role: "system", text: textOf(content), key: keyOf("summary", id) }];
  }
  return joined(
    blocksOf(content).flatMap((block) => {
      if (block.type === "tool_result") return resultEntries(memo, id, block);
      return record.isMeta !== true && typeof block.text === "string" ? promptEntries(memo, id, block.text) : [];
    }),
  );
};

/** One reply is spread over several records, each with its own blocks. */
const fromAssistant = (memo: Memo, id: unknown, { content, model }: Fields): ReadonlyArray<Entry> =>
  // The program itself writes these, such as "No response requested."
  model === "<synthetic>"
    ? []
    : blocksOf(content).flatMap((block): ReadonlyArray<Entry> => {
        if (block.type === "tool_use" || block.type === "server_tool_use") {
          return toolCall(memo, { id: block.id, name: block.name, input: block.input, place: id });
        }
        const kind = block.type === "thinking" ? "thinking" : "message";
        const text = stringOf(block.text ?? block.thinking) ?? "";
        return [{ kind, role: "assistant", text, key: keyOf(kind, id, text), metadata: { model: stringOf(model) } }];
      });

const entriesOf = (record: Fields, memo: Memo): ReturnType<Format["read"]> => {
  const id = fieldsOf(record.forkedFrom).messageUuid ?? record.uuid ?? [memo.session, memo.time];
  switch (record.type) {
    case "user":
      return fromUser(record, memo, id, fieldsOf(record.message).content);
    case "assistant":
      return fromAssistant(memo, id, fieldsOf(record.message));
    case "attachment": {
      const { type, prompt, commandMode = "prompt" } = fieldsOf(record.attachment);
      return type === "queued_command" && commandMode === "prompt" ? fromUser(record, memo, id, prompt) : [];
    }
    case "system":
      return record.subtype === "away_summary"
        ? [{ kind: "summary", role: "system", text: textOf(record.content), key: keyOf("summary", id) }]
        : [];
    case "ai-title":
    case "custom-title": {
      const text = textOf(record.aiTitle ?? record.customTitle);
      return [{ kind: "title", role: "system", text, key: keyOf("title", memo.session, text) }];
    }
    default:
      return BOOKKEEPING.has(record.type) ? [] : unknownType(record.type);
  }
};

export const claudeCode: Format = {
  agent: "claude-code",
  recognises: ({ type, sessionId, message }) =>
    BOOKKEEPING.has(type) ||
    (typeof type === "string" && typeof sessionId === "string") ||
    ((type === "user" || type === "assistant") && message !== undefined),
  // A worktree that Claude Code made is usually gone by the time of an import, and git can no longer say whose it was.
  folderOf: ({ cwd }) => stringOf(cwd)?.replace(/[/\\]\.claude[/\\]worktrees[/\\].*$/, ""),
  read: (record, memo) => {
    if (record.type === "user" || record.type === "assistant") follow(record, memo);
    const entries = entriesOf(record, memo);
    const branch = stringOf(record.gitBranch);
    if ("unknown" in entries || branch === undefined) return entries;
    return entries.map((entry) => ({ ...entry, metadata: { ...entry.metadata, branch } }));
  },
};
