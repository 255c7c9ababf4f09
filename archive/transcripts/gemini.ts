/**
 * Gemini CLI's chats: a header, and messages that are written again whenever they change. Earlier versions kept all of it
 * in one JSON object. Only a message's last state counts, so the entries come at the end of the file.
 */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Option } from "effect";
import type { Memo } from "../../schemas/archive/checkpoint.js";
import { geminiProject } from "./agents.js";
import {
  blocksOf,
  type Entries,
  type Fields,
  type Format,
  type FormatFile,
  fieldsOf,
  inside,
  keyOf,
  listOf,
  parseFields,
  type RecordReader,
  stringOf,
  type TranscriptEntry,
  textOf,
  timeOf,
  unknownType,
  withoutElements,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";
import { choice, rollback } from "./turns.js";

const textIn = (path: string): string =>
  Option.getOrElse(Option.liftThrowable(() => readFileSync(path, "utf8"))(), () => "").trim();

const isHeader = ({ sessionId, projectHash }: Fields): boolean =>
  typeof sessionId === "string" && typeof projectHash === "string";

/**
 * A chat names its folder by a SHA-256 only. The path is in the project's `.project_root` or in `projects.json`, which
 * earlier versions did not write. The hash then stands for the project, until a folder with that hash is asked about.
 */
const folderOf = (header: Fields, { path, project }: FormatFile): string | undefined => {
  if (!isHeader(header)) return undefined;
  const chats = [dirname(path), dirname(dirname(path))].find((folder) => basename(folder) === "chats");
  if (chats === undefined) return project;
  const root = stringOf(textIn(join(chats, "..", ".project_root")));
  if (root !== undefined) return root;
  const registry = fieldsOf(parseFields(textIn(join(chats, "..", "..", "..", "projects.json")))?.projects);
  const known = [...Object.keys(registry), project].find(
    (folder) => registry[folder] === basename(dirname(chats)) || hash("sha256", folder) === header.projectHash,
  );
  return (
    known ?? (/^[0-9a-f]{64}$/.test(String(header.projectHash)) ? geminiProject(String(header.projectHash)) : project)
  );
};

const INJECTED =
  /^(?:<session_context>|This is the Gemini CLI\. We are setting up|Here is (?:the user's editor context|a summary of changes in the user's editor context)|\[?System: |Please continue\.$|Background execution update:)/;
const ACKNOWLEDGED = /^Got it\. Thanks for the (?:additional )?context!$/;
/** The text of the files that a prompt names with `@` follows this. */
const REFERENCED = /\n?--- Content from referenced (?:files|context) ---[\s\S]*/;
const SHELL =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```\n\nThis produced the following result:\n```\n([\s\S]*)\n```$/;
const STEERING = "User steering update";

const partsOf = (content: unknown): ReadonlyArray<string> =>
  blocksOf(content).flatMap(({ text, thought }) => (thought ? [] : (stringOf(text) ?? [])));

const typedIn = (content: unknown): string => {
  const parts = partsOf(content).filter((part) => !INJECTED.test(part.trim()));
  const text = withoutElements(parts.join("\n").replace(REFERENCED, ""), "hook_context").trim();
  return text.startsWith(STEERING) ? (inside(text, "user_input")?.trim() ?? text) : text;
};

const wordsOf = ({ type, content }: Fields): string =>
  type === "user" ? typedIn(content) : partsOf(content).join("").trim();

const isSummary = (message: Fields): boolean =>
  message.type === "user" && wordsOf(message).includes("</state_snapshot>");

/** A result may hold the responses to all the calls of its turn. */
const outputOf = ({ id, result, resultDisplay }: Fields): string => {
  const responses = blocksOf(result).flatMap(({ functionResponse }) =>
    functionResponse ? [fieldsOf(functionResponse)] : [],
  );
  const own = responses.find((one) => one.id === id) ?? responses[0];
  const { output, error = output, content = error } = fieldsOf(own?.response);
  const whole = own && content === undefined ? JSON.stringify(own.response ?? "") : textOf(content);
  const text = whole || textOf(result) || (stringOf(resultDisplay) ?? "");
  return text.replace(/^<untrusted_context>\n([\s\S]*)\n<\/untrusted_context>$/, "$1");
};

const ENDED = new Set<unknown>(["success", "error", "cancelled"]);

const fromCall = (memo: Memo, call: Fields, place: unknown): Entries => {
  const { id, name, args, status, result } = call;
  const asked = toolCall(memo, { id, name, input: args, place });
  if (!ENDED.has(status) && !result) return asked;
  const text = outputOf(call);
  const code = name === "run_shell_command" ? /^Exit Code: (-?\d+)$/m.exec(text)?.[1] : undefined;
  const isError = status === "error" || Number(code ?? 0) !== 0 || undefined;
  const answers = name === "ask_user" ? fieldsOf(parseFields(text)?.answers) : {};
  const questions = listOf(fieldsOf(args).questions);
  return [
    ...asked,
    // Gemini CLI later masks long outputs in the file, so a result's key leaves its text out.
    ...toolResult(memo, {
      id,
      place: [place, name, args],
      raw: "",
      text,
      metadata: { isError, exitCode: code && Number(code) },
    }),
    ...choice(
      [place, id],
      questions.map(({ question }, at) => [question, answers[at]]),
    ),
  ];
};

const fromMessage = (memo: Memo, message: Fields): Entries => {
  const place = [message.id, message.timestamp];
  const said = (kind: TranscriptEntry["kind"], role: TranscriptEntry["role"], text: string): TranscriptEntry => ({
    kind,
    role,
    text,
    key: keyOf(kind, place, text),
    metadata: { model: stringOf(message.model) },
  });
  const words = wordsOf(message);
  if (message.type === "gemini") {
    const thoughts = listOf(message.thoughts).map(({ subject, description }) =>
      [subject, description].filter(stringOf).join("\n"),
    );
    return [
      said("thinking", "assistant", thoughts.join("\n\n")),
      said("message", "assistant", ACKNOWLEDGED.test(words) ? "" : words),
      ...listOf(message.toolCalls).flatMap((call) => fromCall(memo, call, place)),
    ];
  }
  if (isSummary(message)) return [said("summary", "system", words)];
  const [, command, output = ""] = SHELL.exec(words) ?? [];
  if (command === undefined)
    return [said("message", memo.delegated ? "agent" : "user", typedIn(message.displayContent) || words)];
  return [
    ...toolCall(memo, { id: undefined, place, name: "run_shell_command", input: { command }, role: "user" }),
    ...toolResult(memo, { id: undefined, place, raw: output }),
  ];
};

/** What the program tells the user. */
const NOTICES = new Set<unknown>(["info", "error", "warning"]);

interface Held {
  /** A message, or the marker of a rewind. */
  readonly said: { readonly message: Fields } | { readonly marker: TranscriptEntry };
  readonly line: number;
  readonly time: number | undefined;
}

const open = (memo: Memo, { path }: FormatFile): RecordReader => {
  const held = new Map<unknown, Held>();
  const wordsSoFar = new Set<string>();
  let title: string | undefined;
  /** After a summary, the turns that it kept are written again under new ids. */
  let isRepeating = false;

  const hold = (message: Fields, line: number, isCopy: boolean): void => {
    if (message.type !== "user" && message.type !== "gemini") return;
    const id = message.id ?? {};
    const earlier = held.get(id);
    const words = keyOf(message.type, wordsOf(message));
    if (message.model !== undefined) isRepeating = false;
    if (earlier ? isCopy : (isCopy || isRepeating) && wordsSoFar.has(words) && !message.toolCalls) return;
    wordsSoFar.add(words);
    if (!isCopy && isSummary(message)) isRepeating = true;
    memo.time = timeOf(message.timestamp) ?? memo.time;
    held.set(id, { said: { message }, line: earlier?.line ?? line, time: memo.time });
  };

  const update = (fields: Fields, line: number, isCopy: boolean): void => {
    title = stringOf(fields.summary) ?? title;
    if (Array.isArray(fields.messages)) isRepeating = false;
    for (const message of listOf(fields.messages)) hold(message, line, isCopy);
  };

  const rewind = (to: unknown, line: number): void => {
    const since = held.get(to)?.time;
    const time = [...held.values()].reduce((latest, one) => Math.max(latest, one.time ?? 0), 0);
    if (since !== undefined)
      held.set({}, { said: { marker: rollback(keyOf("rollback", to, time), { since }) }, line, time });
  };

  return {
    read: (record, line) => {
      if ("$rewindTo" in record) rewind(record.$rewindTo, line);
      else if ("$set" in record) update(fieldsOf(record.$set), line, true);
      else if (isHeader(record)) {
        memo.session = stringOf(record.sessionId) ?? memo.session;
        memo.time ??= timeOf(record.startTime);
        memo.delegated = record.kind === "subagent";
        // A subagent's chat lies in a folder named after its parent.
        if (memo.delegated && basename(dirname(dirname(path))) === "chats") memo.parent = basename(dirname(path));
        update(record, line, false);
      } else if (record.type === "user" || record.type === "gemini") hold(record, line, false);
      else if (!NOTICES.has(record.type)) return unknownType(record.type);
      return [];
    },
    isWaiting: () => true,
    end: () => [
      ...[...held.values()].flatMap(({ said, line, time }) =>
        ("marker" in said ? [said.marker] : fromMessage(memo, said.message)).map((entry) => ({ ...entry, line, time })),
      ),
      { kind: "title", role: "system", text: title ?? "", key: keyOf("title", memo.session, title) },
    ],
  };
};

export const gemini: Format = {
  agent: "gemini",
  // A chat that has lost its header is still known by its messages.
  recognises: (record) =>
    isHeader(record) ||
    ((record.type === "user" || record.type === "gemini") &&
      "id" in record &&
      "content" in record &&
      "timestamp" in record),
  folderOf,
  open,
};
