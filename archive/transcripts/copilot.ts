/**
 * Copilot CLI's event logs: `<session>/events.jsonl`, with the session's title and folder in `workspace.yaml` beside it.
 * A subagent's events stand among its parent's.
 */
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Option, Predicate } from "effect";
import { parse } from "yaml";
import type { Memo } from "../../schemas/archive/checkpoint.js";
import {
  type Entries,
  type Fields,
  type Format,
  type FormatFile,
  fieldsOf,
  keyOf,
  listOf,
  type RecordReader,
  stringOf,
  type TranscriptEntry,
  textOf,
  type Unknown,
  unknownType,
  withoutElements,
  withoutLineNumbers,
} from "./format.js";
import { toolCall, toolResult } from "./tools.js";
import { choice, notePrompt, returnTo } from "./turns.js";

const isInOwnFolder = (path: string): boolean => basename(path).startsWith("events.");

const workspaceOf = (path: string): Fields => {
  const read = (): unknown => parse(readFileSync(join(dirname(path), "workspace.yaml"), "utf8"), { logLevel: "error" });
  return fieldsOf(isInOwnFolder(path) && Option.getOrUndefined(Option.liftThrowable(read)()));
};

/** The families of events that say nothing of the conversation, apart from the few that are read below. */
const BOOKKEEPING =
  /^(?:abort$|(?:session|assistant|tool|tool_search|skill|subagent|hook|system|permission|external_tool|model|pending_messages|user_input|elicitation|exit_plan_mode|sampling|command|mcp)\.)/;
const INJECTED_ELEMENTS = ["current_datetime", "reminder", "system_reminder", "system-reminder", "system_notification"];
const ANSWER = /^User (?:selected|responded): /;
const EXIT = /\n?<(?:exited|shellId: \S+ completed) with exit code (-?\d+)>\s*$/;
const LINE_NUMBER = /^(\d+)\.(?: |$)/;

/** Undefined for what the program injects. Any other source is a sender that is not the user. */
const senderOf = ({ source = "user", isAutopilotContinuation }: Fields): "user" | "agent" | undefined => {
  if (isAutopilotContinuation === true || /^(?:system|skill|instruction|autopilot|hook)/.test(String(source)))
    return undefined;
  return source === "user" || !source ? "user" : "agent";
};

const open = (memo: Memo, { path }: FormatFile): RecordReader => {
  if (isInOwnFolder(path) && memo.session === "events") memo.session = basename(dirname(path));
  /** A call is announced with the reply, and again when it starts. */
  const calls = new Map<unknown, Fields>();
  let thought = "";
  let question: { readonly id: unknown; readonly text: unknown } | undefined;

  const follow = (agent: string | undefined): void => {
    const session = memo.delegated ? memo.parent : memo.session;
    memo.delegated = agent !== undefined;
    memo.parent = agent && session;
    memo.session = agent ? `${session}/agent-${agent}` : session;
  };

  const call = (request: Fields, role?: "user"): Entries => {
    const { toolCallId: id, toolName, name = toolName, arguments: input } = request;
    if (calls.has(id)) return [];
    calls.set(id, { name });
    if (name === "ask_user") question = { id, text: fieldsOf(input).question };
    return toolCall(memo, { id, name, input, place: memo.turn, ...(role && { role }) });
  };

  const result = ({ toolCallId: id, success, result: given, error }: Fields, place: unknown): Entries => {
    const { content, detailedContent, contents } = fieldsOf(given);
    const raw =
      textOf(content) || textOf(detailedContent) || textOf(contents) || textOf(fieldsOf(error).message ?? error);
    const code = EXIT.exec(raw.slice(-200))?.[1];
    const { text, firstLine }: { text: string; firstLine?: number } = (calls.get(id)?.name === "view" &&
      withoutLineNumbers(raw, LINE_NUMBER)) || { text: code ? raw.replace(EXIT, "") : raw };
    const metadata = {
      isError: success === false || Number(code ?? 0) !== 0 || undefined,
      exitCode: code && Number(code),
      firstLine,
    };
    const asked = question?.id === id ? question : undefined;
    if (asked) question = undefined;
    calls.delete(id);
    return [
      ...toolResult(memo, { id, place, raw, text, metadata }),
      ...(asked && ANSWER.test(raw) ? choice(place, [[asked.text, raw.replace(ANSWER, "")]]) : []),
    ];
  };

  const entriesOf = ({ type, id }: Fields, data: Fields): Entries | Unknown => {
    const place = [id, memo.time];
    const said = (kind: TranscriptEntry["kind"], role: TranscriptEntry["role"], text: string): TranscriptEntry => ({
      kind,
      role,
      text,
      key: keyOf(kind, place, text),
      metadata: { model: stringOf(data.model) },
    });
    /** Reasoning may be an event of its own and a field of the reply. */
    const thinking = (text: string): Entries => {
      if (text === "" || text === thought) return [];
      thought = text;
      return [{ ...said("thinking", "assistant", text), key: keyOf("thinking", memo.turn, text) }];
    };
    switch (type) {
      case "session.start":
        memo.session = stringOf(data.sessionId) ?? memo.session;
        return [];
      case "user.message": {
        const sender = senderOf(data);
        const text = INJECTED_ELEMENTS.reduce(withoutElements, textOf(data.content)).trim();
        if (sender === undefined || text.startsWith("<skill-context")) return [];
        if (memo.delegated) return [said("message", "agent", text)];
        memo.turn = keyOf(place);
        calls.clear();
        question = undefined;
        notePrompt(memo, String(id));
        return [said("message", sender, text)];
      }
      case "assistant.reasoning":
        return thinking(textOf(data.content));
      case "assistant.message":
        return [
          ...thinking(textOf(data.reasoningText)),
          said("message", "assistant", textOf(data.content)),
          ...listOf(data.toolRequests).flatMap((request) => call(request)),
        ];
      case "tool.user_requested":
        return call(data, "user");
      case "tool.execution_start":
        return call(data);
      case "tool.execution_complete":
        return result(data, place);
      case "session.compaction_complete":
        return [said("summary", "system", textOf(data.summaryContent))];
      case "session.task_complete":
        return [said("message", "assistant", textOf(data.summary))];
      case "session.title_changed":
        return [titleOf(data.title)];
      case "session.snapshot_rewind":
        return returnTo(memo, String(data.upToEventId));
      default:
        return BOOKKEEPING.test(String(type)) ? [] : unknownType(type);
    }
  };

  const titleOf = (title: unknown): TranscriptEntry => ({
    kind: "title",
    role: "system",
    text: textOf(title),
    key: keyOf("title", memo.session, title),
  });

  return {
    read: (record) => {
      const data = fieldsOf(record.data);
      follow(stringOf(record.agentId ?? data.parentToolCallId));
      return entriesOf(record, data);
    },
    repositoryOf: ({ type, data }) => {
      if (type !== "session.start") return undefined;
      const { repository, repositoryHost, hostType, headCommit } = fieldsOf(fieldsOf(data).context);
      const host = stringOf(repositoryHost) ?? (hostType === "ado" ? "dev.azure.com" : "github.com");
      return { remote: stringOf(repository) && `https://${host}/${repository}`, commit: headCommit };
    },
    isWaiting: () => calls.size > 0,
    end: () => {
      follow(undefined);
      const { name, summary } = workspaceOf(path);
      return [titleOf(stringOf(name) ?? summary)];
    },
  };
};

export const copilot: Format = {
  agent: "copilot",
  recognises: ({ type, data }) =>
    Predicate.isRecord(data) && /^(?:session\.(?:start|resume)|(?:user|assistant)\.message)$/.test(String(type)),
  folderOf: ({ type, data }, { path }) => {
    if (type === "session.context_changed") return stringOf(fieldsOf(data).cwd);
    if (type !== "session.start" && type !== "session.resume") return undefined;
    return stringOf(fieldsOf(fieldsOf(data).context).cwd) ?? stringOf(workspaceOf(path).cwd);
  },
  open,
};
