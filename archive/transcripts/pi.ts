/**
 * Pi's sessions, of format versions 1 to 3. An entry is known by its time and content, because it has no id in version
 * 1 and gets one when Pi upgrades the file. A branch copies its parent's entries with their times.
 */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  blocksOf,
  type Entries,
  type Fields,
  type Format,
  fieldsOf,
  keyOf,
  stringOf,
  type TranscriptEntry,
  textOf,
  timeOf,
  type Unknown,
  unknownType,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";
import { promptAfter } from "./turns.js";

/** `custom` entries and messages come from extensions, not from the user. */
const BOOKKEEPING = new Set<unknown>(["thinking_level_change", "model_change", "custom", "custom_message", "label"]);
const INJECTED_ROLES = new Set<unknown>(["custom", "hookMessage"]);

const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[\s\S]*?\n<\/skill>/;

const ATTACHED = /<file name="([^"\n]+)">(?:[^\n]*?|\n[\s\S]*?\n)<\/file>\n/gy;

/** Pi puts the text of a skill or a file in place of the words that name it. */
const typedIn = (text: string): string => {
  const [skill, name] = SKILL.exec(text) ?? [];
  return skill === undefined
    ? text.replace(ATTACHED, "@$1 ")
    : `/skill:${name} ${text.slice(skill.length).trim()}`.trim();
};

/** The parent is named by the path of its file, which ends in its id. */
const open = (header: Fields, memo: Memo): void => {
  memo.session = stringOf(header.id) ?? memo.session;
  memo.parent = stringOf(header.parentSession ?? header.branchedFrom)?.replace(/^.*[/\\_]|\.jsonl$/g, "");
  memo.startedAt = timeOf(header.timestamp);
};

const fromMessage = (message: Fields, memo: Memo): Entries | Unknown => {
  const place = [memo.time, message.timestamp];
  const said = (kind: TranscriptEntry["kind"], role: TranscriptEntry["role"], text: string): Entries => [
    { kind, role, text, key: keyOf(kind, role, place, text), metadata: { model: stringOf(message.model) } },
  ];
  switch (message.role) {
    case "user": {
      // The key is of the whole text.
      const text = textOf(message.content);
      return said("message", "user", text).map((entry) => ({ ...entry, text: typedIn(text) }));
    }
    case "assistant":
      return blocksOf(message.content).flatMap((block) => {
        if (block.type === "toolCall")
          return toolCall(memo, { id: block.id, name: block.name, input: block.arguments, place });
        return said(
          block.type === "thinking" ? "thinking" : "message",
          "assistant",
          textOf(block.text ?? block.thinking),
        );
      });
    case "toolResult": {
      const metadata = { isError: message.isError === true || undefined };
      return toolResult(memo, { id: message.toolCallId, place, raw: textOf(message.content), metadata });
    }
    case "bashExecution": {
      const { command, output, exitCode } = message;
      const metadata = typeof exitCode === "number" ? { exitCode, isError: exitCode !== 0 || undefined } : {};
      return [
        ...toolCall(memo, { id: undefined, place, name: "bash", input: { command }, role: "user" }),
        ...toolResult(memo, { id: undefined, place, raw: textOf(output), metadata }),
      ];
    }
    default:
      return INJECTED_ROLES.has(message.role) ? [] : unknownType("message", message.role);
  }
};

const entriesOf = (record: Fields, memo: Memo): Entries | Unknown => {
  if (record.type === "session") open(record, memo);
  memo.replaying = memo.parent !== undefined && (memo.time ?? 0) < (memo.startedAt ?? 0);
  if (record.type === "message") return fromMessage(fieldsOf(record.message), memo);
  if (record.type === "compaction" || record.type === "branch_summary") {
    const text = textOf(record.summary);
    return [{ kind: "summary", role: "system", text, key: keyOf("summary", memo.time, text) }];
  }
  if (record.type === "session_info") {
    const text = textOf(record.name);
    return [{ kind: "title", role: "system", text, key: keyOf("title", memo.time, text) }];
  }
  return record.type === "session" || BOOKKEEPING.has(record.type) ? [] : unknownType(record.type);
};

export const pi: Format = {
  agent: "pi",
  recognises: ({ type, cwd, message }) =>
    (type === "session" && typeof cwd === "string") || (type === "message" && "role" in fieldsOf(message)),
  folderOf: ({ type, cwd }) => (type === "session" ? stringOf(cwd) : undefined),
  open: (memo) => ({
    read: (record) => {
      const entries = entriesOf(record, memo);
      // A branch starts with a prompt, or with a summary of the branch that was left.
      const mayBranch = record.type === "branch_summary" || fieldsOf(record.message).role === "user";
      return mayBranch && !("unknown" in entries) ? [...promptAfter(memo, record.parentId), ...entries] : entries;
    },
  }),
};
