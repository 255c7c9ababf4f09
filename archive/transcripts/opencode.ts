/**
 * OpenCode's sessions. One record is a whole session, as `opencode export` prints it and as `opencode-database.ts` reads
 * it from the database. A fork copies its parent's messages under new ids, so a message is known by its time and content.
 */
import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  type Entries,
  type Fields,
  type Format,
  fieldsOf,
  inside,
  keyOf,
  listOf,
  stringOf,
  type TranscriptEntry,
  textOf,
  timeOf,
  withoutElements,
  withoutLineNumbers,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";
import { answersIn, choice, rollback } from "./turns.js";

const UNTITLED = /^(?:New|Child) session - \d{4}-/;
/** The prompt that stands for a shell command which the user typed. */
const USERS_COMMAND = "The following tool was executed by the user";
const LINE_NUMBER = /^0*(\d+)[:|](?: |$)/;
const READ_FOOTER = /\n\n\((?:End of file|File has more|Showing lines|Output (?:capped|truncated))[^\n]*\)\s*$/;

const unwrapped = (tool: unknown, output: string): { readonly text: string; readonly firstLine?: number } => {
  const text = withoutElements(output, "system-reminder");
  const file = tool === "read" ? (inside(text, "content") ?? inside(text, "file")) : undefined;
  return (file !== undefined && withoutLineNumbers(file.replace(READ_FOOTER, "").trim(), LINE_NUMBER)) || { text };
};

const fromTool = (memo: Memo, part: Fields, place: unknown, role: "user" | "assistant"): Entries => {
  const { callID: id, tool: name } = part;
  const { status, input, output, content, error, metadata } = fieldsOf(part.state);
  // Its arguments are still arriving.
  if (status === "pending" || status === "streaming") return [];
  const call = toolCall(memo, { id, name, input, place, role });
  if (status === "running") return call;
  const raw = textOf(status === "error" ? (fieldsOf(error).message ?? error) : (output ?? content));
  const { text, firstLine } = unwrapped(name, raw);
  const { exit, answers } = fieldsOf(metadata);
  const exitCode = typeof exit === "number" ? exit : undefined;
  const isError = status === "error" || (exitCode ?? 0) !== 0 || undefined;
  const questions = name === "question" ? listOf(fieldsOf(input).questions) : [];
  return [
    ...call,
    // OpenCode may clear an old output, so a result's key leaves its text out.
    ...toolResult(memo, { id, place, raw: "", text, metadata: { isError, exitCode, firstLine } }),
    ...choice(
      place,
      Array.isArray(answers) ? questions.map(({ question }, at) => [question, answers[at]]) : answersIn(raw),
    ),
  ];
};

/** OpenCode marks what it adds to a prompt, and what it only shows. */
const typedIn = (parts: ReadonlyArray<Fields>): string =>
  parts
    .flatMap(({ type, text, synthetic, ignored }) => (type === "text" && !synthetic && !ignored ? [textOf(text)] : []))
    .map((text) => withoutElements(text, "system-reminder").trim())
    .filter(Boolean)
    .join("\n\n");

const fromMessage = (memo: Memo, message: Fields, before: Fields | undefined, isLast: boolean): Entries => {
  const [info, parts] = [fieldsOf(message.info), listOf(message.parts)];
  const said = (
    kind: TranscriptEntry["kind"],
    role: TranscriptEntry["role"],
    text: string,
    at: number = 0,
  ): TranscriptEntry => ({
    kind,
    role,
    text,
    key: keyOf(kind, info.role, memo.time, at, text),
    metadata: { model: stringOf(info.modelID) },
  });
  if (info.role === "user") return [said("message", memo.delegated ? "agent" : "user", typedIn(parts))];
  const isUnderWay = isLast && fieldsOf(info.time).completed === undefined && info.error === undefined;
  const isUsers = listOf(before?.parts).some(({ text }) => text === USERS_COMMAND);
  return parts.flatMap((part, at): Entries => {
    if (part.type === "tool") return fromTool(memo, part, [memo.time, at], isUsers ? "user" : "assistant");
    const { start, end } = fieldsOf(part.time);
    if (part.synthetic || part.ignored || (isUnderWay && start !== undefined && end === undefined)) return [];
    const text = textOf(part.text);
    if (part.type === "reasoning") return [said("thinking", "assistant", text, at)];
    if (part.type !== "text") return [];
    return [info.summary === true ? said("summary", "system", text, at) : said("message", "assistant", text, at)];
  });
};

/** A time of ten digits is in seconds, since as milliseconds it would lie in 1970. */
const createdAt = (info: unknown): number | undefined => {
  const time = timeOf(fieldsOf(fieldsOf(info).time).created);
  return time !== undefined && time >= 1e9 && time < 1e10 ? time * 1000 : time;
};

const fromSession = (record: Fields, memo: Memo): Entries => {
  const [session, messages] = [fieldsOf(record.info), listOf(record.messages)];
  memo.session = stringOf(session.id) ?? memo.session;
  memo.parent = stringOf(session.parentID);
  memo.delegated = memo.parent !== undefined;
  memo.time = createdAt(session);
  const entries = messages.flatMap((message, at) => {
    memo.time = createdAt(message.info) ?? memo.time;
    const { time } = memo;
    return fromMessage(memo, message, messages[at - 1], at === messages.length - 1).map((entry) => ({
      ...entry,
      time,
    }));
  });
  // What the user undid stays in the session until the next prompt.
  const { messageID } = fieldsOf(session.revert);
  const since = createdAt(messageID && messages.find(({ info }) => fieldsOf(info).id === messageID)?.info);
  if (since !== undefined)
    entries.push({ ...rollback(keyOf("rollback", memo.session, since), { since }), time: memo.time });
  const text = textOf(session.title);
  const title = { kind: "title", role: "system", text, key: keyOf("title", memo.session, text) } as const;
  return UNTITLED.test(text) ? entries : [...entries, title];
};

export const openCode: Format = {
  agent: "opencode",
  recognises: ({ info, messages }) => Array.isArray(messages) && "id" in fieldsOf(info),
  folderOf: ({ info }) => stringOf(fieldsOf(info).directory),
  open: (memo) => ({
    read: (record) => fromSession(record, memo),
    // A project's id is its repository's root commit, or a hash of the same form.
    repositoryOf: ({ info }) => ({ commit: fieldsOf(info).projectID }),
  }),
};
