/**
 * What the reader of one agent's transcripts takes and gives, and how it reads their fields. The agents publish no
 * schema and change theirs often, so a field of an unexpected type counts as absent and the rest of its record is still
 * read.
 */
import { hash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { Predicate } from "effect";
import type { Memo } from "../../schemas/archive/checkpoint.js";
import { stripDelimited } from "../../text/delimit.js";
import { AGENT_NAMES, type Agent } from "./agents.js";

export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (Predicate.isRecord(value) ? value : {});

export const listOf = (value: unknown): ReadonlyArray<Fields> => (Array.isArray(value) ? value.map(fieldsOf) : []);

export const stringOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** Content is a string or a list of blocks. */
export const blocksOf = (content: unknown): ReadonlyArray<Fields> =>
  (Array.isArray(content) ? content : [content]).map((block) =>
    typeof block === "string" ? { type: "text", text: block } : fieldsOf(block),
  );

/** Undefined unless the text is a JSON object. */
export const parseFields = (text: string): Fields | undefined => {
  try {
    const value: unknown = JSON.parse(text);
    return Predicate.isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
};

export const timeOf = (value: unknown): number | undefined => {
  const time = typeof value === "string" || typeof value === "number" ? new Date(value).getTime() : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
};

/** One thing that was said or done. */
export interface TranscriptEntry {
  readonly kind: "message" | "thinking" | "tool-call" | "tool-result" | "summary" | "title" | "rollback";
  /** `agent`: one agent's words to another. */
  readonly role: "user" | "assistant" | "agent" | "tool" | "system";
  readonly text: string;
  /** The same wherever the entry is replayed, and different for every other entry. */
  readonly key: string;
  readonly metadata?: Fields;
  /** The name of a file beside the transcript that holds the whole of a text that is only previewed. */
  readonly spilledTo?: string | undefined;
  /** These two are those of the record being read, unless given. */
  readonly time?: number | undefined;
  readonly line?: number | undefined;
  /** The key of an entry that an earlier import may have stored in this one's place. */
  readonly replaces?: string | undefined;
}

export type Entries = ReadonlyArray<TranscriptEntry>;

/** A record of a type that this version does not know. */
export interface Unknown {
  readonly unknown: string;
}

/** Reads the records of one file, in order. */
export interface RecordReader {
  /** Updates the memo, whose session, parent and time are then those of the entries. */
  readonly read: (record: Fields, line: number) => Entries | Unknown;
  /** What the record says of the working folder's repository. */
  readonly repositoryOf?: (record: Fields) => { readonly remote?: unknown; readonly commit?: unknown } | undefined;
  /** Whether it holds text that a later record decides about. A memo holds no text, so no import can resume here. */
  readonly isWaiting?: () => boolean;
  /** What is left to store at the end of the file. */
  readonly end?: () => Entries;
}

export interface FormatFile {
  /** Absolute. */
  readonly path: string;
  /** The project of the import, for a transcript that names no folder. */
  readonly project: string;
}

export interface Format {
  readonly agent: Agent;
  readonly recognises: (record: Fields) => boolean;
  /** The working folder, if the record names it. */
  readonly folderOf: (record: Fields, file: FormatFile) => string | undefined;
  readonly open: (memo: Memo, file: FormatFile) => RecordReader;
}

/** Ids are made of these, and the store knows documents by their ids: what goes into a key must never change. */
export const keyOf = (...parts: ReadonlyArray<unknown>): string =>
  hash(
    "sha256",
    parts.map((part) => `${typeof part === "string" ? part : JSON.stringify(part ?? null)}\0`).join(""),
  ).slice(0, 24);

const AGENTS_ID = new RegExp(`^(${AGENT_NAMES.join("|")}):[0-9a-f]{24}$`);

/** Undefined unless the id has the form of those that are made of an agent's name and a key. */
export const agentInId = (id: string): string | undefined => AGENTS_ID.exec(id)?.[1];

export const unknownType = (...names: ReadonlyArray<unknown>): Unknown => ({
  unknown: names.map((name) => (typeof name === "string" ? name : "(none)")).join("/"),
});

const DATA_URL = /\bdata:([\w+.-]{1,40}\/[\w+.-]{1,60});base64,[A-Za-z0-9+/=]{200,}/g;

/** Without terminal escapes, encoded files, and whatever recallgate itself had handed to the agent. */
export const plainText = (text: string): string => {
  const visible = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
  return stripDelimited(visible.includes(";base64,") ? visible.replace(DATA_URL, "[$1]") : visible).toWellFormed();
};

/** The text of a string or a list of blocks. An image leaves a marker. */
export const textOf = (content: unknown): string =>
  blocksOf(content)
    .flatMap(({ type, text, tool_name }) => {
      if (typeof text === "string") return [text];
      return typeof type === "string" && type.endsWith("image") ? ["[image]"] : (stringOf(tool_name) ?? []);
    })
    .join("\n");

/** Removes each element of this name that starts a line. One that is mentioned within a line stays. */
export const withoutElements = (text: string, name: string): string => {
  const [opening, closing] = [`<${name}>`, `</${name}>`];
  let kept = "";
  let from = 0;
  for (let at = text.indexOf(opening); at >= 0; at = text.indexOf(opening, Math.max(from, at + 1))) {
    if (at > from && text[at - 1] !== "\n") continue;
    const end = text.indexOf(closing, at);
    if (end < 0) break;
    kept += text.slice(from, at);
    from = end + closing.length;
  }
  return from === 0 ? text : (kept + text.slice(from)).trimEnd();
};

/** What the first element of this name holds. */
export const inside = (text: string, name: string): string | undefined => {
  const start = text.indexOf(`<${name}>`);
  const end = text.lastIndexOf(`</${name}>`);
  return start >= 0 && end > start ? text.slice(start + name.length + 2, end) : undefined;
};

/** A file as it was read, without the numbers of its lines. Undefined unless `numbering` counts through all of them. */
export const withoutLineNumbers = (
  text: string,
  numbering: RegExp,
): { readonly text: string; readonly firstLine: number } | undefined => {
  const firstLine = Number(numbering.exec(text)?.[1]);
  if (Number.isNaN(firstLine)) return undefined;
  const bare: Array<string> = [];
  for (const [at, line] of text.trimEnd().split("\n").entries()) {
    const [prefix = "", number] = numbering.exec(line) ?? [];
    if (Number(number) !== firstLine + at) return undefined;
    bare.push(line.slice(prefix.length));
  }
  return { text: bare.join("\n"), firstLine };
};
