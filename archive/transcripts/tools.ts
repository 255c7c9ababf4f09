/** Tool calls and results as entries. Those of recallgate itself are left out: the archive holds their text already. */
import { Predicate } from "effect";
import type { Memo } from "../../schemas/archive/checkpoint.js";
import { stripDelimited } from "../../text/delimit.js";
import { touchedFiles } from "./files.js";
import { type Fields, fieldsOf, keyOf, parseFields, stringOf, type TranscriptEntry } from "./format.js";

const OWN_TOOL = /(?:^|[_.-])recallgate[_.-]/i;
/** A command that does nothing but read the archive, and perhaps filter what it gets. */
const OWN_COMMAND =
  /^\s*(?:cd \S+ && )?(?:\w+=\S* )*(?:npx (?:-\S+ )*)?(?:\S*\/)?recallgate (?:search|recall|hint|export|compile|show|sessions)\b(?:"[^"]*"|'[^']*'|>&|[^;&\n"'])*$/;
const LONGEST_COMMAND = 4096;
const MOST_OWN_CALLS = 64;
const DEEPEST = 16;

const isOwn = (name: string, input: unknown): boolean => {
  const { command, cmd = command } = fieldsOf(input);
  const line = stringOf(Array.isArray(cmd) ? cmd.at(-1) : cmd) ?? "";
  return OWN_TOOL.test(name) || (line.length <= LONGEST_COMMAND && OWN_COMMAND.test(line));
};

/** Strings stand unescaped, so that code and commands are found as they were written. */
const linesOf = (value: unknown, label: string, depth: number): ReadonlyArray<string> => {
  if (value === undefined || value === null || depth > DEEPEST) return [];
  if (Array.isArray(value) && value.every(Predicate.isString)) return [`${label}${value.join(" ")}`];
  if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, label, depth + 1));
  if (!Predicate.isRecord(value)) return [`${label}${String(value)}`];
  return Object.entries(value).flatMap(([key, member]) => linesOf(member, `${key}: `, depth + 1));
};

/** The arguments that name a call's files, in the words of any agent. */
const PATH_ARGUMENTS = ["file_path", "filePath", "absolute_path", "notebook_path", "path", "paths"];

const filesOf = (tool: string, input: unknown, text: string): Fields => {
  const paths = PATH_ARGUMENTS.flatMap((name) => fieldsOf(input)[name]);
  const { edited, read } = touchedFiles({ kind: "tool-call", metadata: { tool, paths } }, text);
  return edited.length + read.length > 0 ? { paths: [...edited, ...read], edited } : {};
};

export interface ToolCall {
  readonly id: unknown;
  readonly name: unknown;
  readonly input: unknown;
  /** Tells this call from others where its id may not. */
  readonly place?: unknown;
  /** `user` for a shell command that the user typed. */
  readonly role?: "user" | "assistant";
}

export const toolCall = (memo: Memo, { id, name, input, place, role }: ToolCall): ReadonlyArray<TranscriptEntry> => {
  const tool = stringOf(name) ?? "tool";
  if (isOwn(tool, input)) {
    memo.ownCalls = [...(memo.ownCalls ?? []), keyOf(id)].slice(-MOST_OWN_CALLS);
    return [];
  }
  const text = [tool, ...linesOf(input, "", 0)].join("\n");
  const metadata = { tool, callId: stringOf(id), ...filesOf(tool, input, text) };
  return [{ kind: "tool-call", role: role ?? "assistant", text, key: keyOf("call", id, place, text), metadata }];
};

export interface ToolOutput {
  readonly id: unknown;
  readonly place?: unknown;
  /** As the transcript has it. */
  readonly raw: string;
  /** Without the agent's own wrapping. */
  readonly text?: string;
  readonly metadata?: Fields;
  readonly spilledTo?: string | undefined;
}

const OWN_JSON =
  /^\{\s*"(?:hits":\s*\[\s*\{\s*"locator":\s*"rg|status":\s*"resolved",\s*"text":|turns":\s*\[\s*\{\s*"documentId":|sessions":\s*\[\s*\{\s*"session":)/;

/** An answer of the MCP server or of a command with `--json`, whatever name the user runs them under. */
const isOwnAnswer = (text: string): boolean =>
  (OWN_JSON.test(text) || (/^[{[]/.test(text) && stripDelimited(text) !== text)) &&
  parseFields(`{"value":${text}}`) !== undefined;

export const toolResult = (
  memo: Memo,
  { id, place, raw, text = raw, metadata, spilledTo }: ToolOutput,
): ReadonlyArray<TranscriptEntry> => {
  const own = memo.ownCalls?.length ? memo.ownCalls.indexOf(keyOf(id)) : -1;
  if (own >= 0) memo.ownCalls = memo.ownCalls?.toSpliced(own, 1);
  if (own >= 0 || isOwnAnswer(text)) return [];
  const key = keyOf("result", id, place, raw);
  return [{ kind: "tool-result", role: "tool", text, key, metadata: { callId: stringOf(id), ...metadata }, spilledTo }];
};
