/** What the reader of one agent's transcripts takes and gives. */
import { hash } from "node:crypto";
import type { Memo } from "../../schemas/archive/checkpoint.js";
import type { Fields } from "./fields.js";

/** One thing that was said or done. */
export interface Entry {
  readonly kind: "message" | "thinking" | "tool-call" | "tool-result" | "summary" | "title";
  /** `agent`: one agent's words to another. */
  readonly role: "user" | "assistant" | "agent" | "tool" | "system";
  readonly text: string;
  /** The same wherever the entry is replayed, and different for every other entry. */
  readonly key: string;
  readonly metadata?: Fields;
  /** The name of a file beside the transcript that holds the whole of a text that is only previewed. */
  readonly spilledTo?: string | undefined;
}

/** A record of a type that this version does not know. */
export interface Unknown {
  readonly unknown: string;
}

export interface Format {
  readonly agent: "claude-code" | "codex" | "pi";
  readonly recognises: (record: Fields) => boolean;
  /** The working folder, if the record names it. */
  readonly folderOf: (record: Fields) => string | undefined;
  /** Updates the memo, whose session, parent and time are then those of the entries. */
  readonly read: (record: Fields, memo: Memo) => ReadonlyArray<Entry> | Unknown;
}

/** Ids are made of these, and the store knows documents by their ids: what goes into a key must never change. */
export const keyOf = (...parts: ReadonlyArray<unknown>): string =>
  hash(
    "sha256",
    parts.map((part) => `${typeof part === "string" ? part : JSON.stringify(part ?? null)}\0`).join(""),
  ).slice(0, 24);

/** Undefined unless the id has the form of those that are made of an agent's name and a key. */
export const agentInId = (id: string): string | undefined => /^(claude-code|codex|pi):[0-9a-f]{24}$/.exec(id)?.[1];

export const unknownType = (...names: ReadonlyArray<unknown>): Unknown => ({
  unknown: names.map((name) => (typeof name === "string" ? name : "(none)")).join("/"),
});
