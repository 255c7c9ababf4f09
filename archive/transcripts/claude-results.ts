/** A `tool_result` block of Claude Code. The record's `toolUseResult` is a second copy of it, and is never read. */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import type { Fields } from "./fields.js";
import { type Entry, keyOf } from "./format.js";
import { textOf, withoutElements } from "./plain-text.js";
import { toolResult } from "./tools.js";

const LINE_NUMBER = /^ *(\d+)(?:→|\t|$)/;
const SPILLED = /^<persisted-output>\n[^\n]{0,1024}[/\\]tool-results[/\\](\w[\w.-]*)\n/;
/** What the user typed on refusing a tool call reaches the agent only inside that call's result. */
const REFUSAL = /^The user doesn't want to [^\n]*the user said:\n/;

/** A file as it was read, without the numbers of its lines. A text that is not numbered throughout stays. */
const unnumbered = (text: string): { readonly text: string; readonly firstLine?: number } => {
  if (!/^ *\d+[→\t]/.test(text)) return { text };
  const lines = text.trimEnd().split("\n");
  const firstLine = Number.parseInt(text, 10);
  const bare: Array<string> = [];
  for (const [at, line] of lines.entries()) {
    const [prefix = "", number] = LINE_NUMBER.exec(line) ?? [];
    if (Number(number) !== firstLine + at) return { text };
    bare.push(line.slice(prefix.length));
  }
  // One line that starts with a number and a tab is as likely the output of `du` or `wc`.
  return lines.length > 1 || text.includes("→") ? { text: bare.join("\n"), firstLine } : { text };
};

export const resultEntries = (memo: Memo, place: unknown, block: Fields): ReadonlyArray<Entry> => {
  const raw = textOf(block.content);
  const { text, firstLine } = unnumbered(withoutElements(raw, "system-reminder"));
  const [refusal] = (block.is_error === true && REFUSAL.exec(text)) || [];
  const result = toolResult(memo, {
    id: block.tool_use_id,
    place,
    raw,
    text: refusal ?? text,
    metadata: { isError: block.is_error === true || undefined, firstLine },
    spilledTo: SPILLED.exec(text)?.[1],
  });
  if (refusal === undefined) return result;
  return [
    ...result,
    { kind: "message", role: "user", text: text.slice(refusal.length), key: keyOf("said", place, raw) },
  ];
};
