/**
 * Pi's sessions, of format versions 1 to 3. An entry is known by its time and content, because it has no id in version
 * 1 and gets one when Pi upgrades the file. A branch copies its parent's entries with their times.
 */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  blocksOf,
  type Fields,
  type Format,
  fieldsOf,
  keyOf,
  stringOf,
  type TranscriptEntry,
  textOf,
  timeOf,
  unknownType,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";

/** `custom` entries and messages come from extensions, not from the user. */
const BOOKKEEPING = new Set<unknown>(["thinking_level_change", "model_change", "custom", "custom_message", "label"]);
const INJECTED_ROLES = new Set<unknown>(["custom", "hookMessage"]);

/** The parent is named by the path of its file, which ends in its id. */
const open = (header: Fields, memo: Memo): void => {
  memo.session = stringOf(header.id) ?? memo.session;
  memo.parent = stringOf(header.parentSession ?? header.branchedFrom)?.replace(/^.*[/\\_]|\.jsonl$/g, "");
  memo.startedAt = timeOf(header.timestamp);
};

const fromMessage = (message: Fields, memo: Memo): ReturnType<Format["read"]> => {
  const place = [memo.time, message.timestamp];
  const said = (
    kind: TranscriptEntry["kind"],
    role: TranscriptEntry["role"],
    text: string,
  ): ReadonlyArray<TranscriptEntry> => [
    { kind, role, text, key: keyOf(kind, role, place, text), metadata: { model: stringOf(message.model) } },
  ];
  switch (message.role) {
    case "user":
      return said("message", "user", textOf(message.content));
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

export const pi: Format = {
  agent: "pi",
  recognises: ({ type, cwd, message }) =>
    (type === "session" && typeof cwd === "string") || (type === "message" && "role" in fieldsOf(message)),
  folderOf: ({ type, cwd }) => (type === "session" ? stringOf(cwd) : undefined),
  read: (record, memo) => {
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
  },
};
