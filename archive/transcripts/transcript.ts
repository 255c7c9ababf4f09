/**
 * Turns the records of one transcript into documents, in the order of the file, and notes how far it got. It resumes
 * there only if the file has merely grown since.
 */
import { createHash } from "node:crypto";
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Option, Schema } from "effect";
import { Checkpoint, type LinePosition, type Memo, type ReadingState } from "../../schemas/archive/checkpoint.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Once } from "../../schemas/archive/protocol.js";
import { type Document, DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { type Fields, type Format, plainText, type TranscriptEntry, timeOf, type Unknown } from "./format.js";
import type { ImportNotes, ListedFile } from "./ledger.js";
import { pi } from "./pi.js";

const FORMATS = [codex, pi, claudeCode];
/** An agent makes a session's file a moment after the first record's time. */
const FIRST_WRITE_MS = 5000;
const NOT_EMPTY = { disableValidation: true };

export const formatOf = (record: Fields): Format | undefined =>
  "text" in record && "kind" in record ? undefined : FORMATS.find(({ recognises }) => recognises(record));

export const formatNamed = (agent: string): Format | undefined => FORMATS.find((format) => format.agent === agent);

export interface TranscriptFile {
  /** Absolute. */
  readonly path: string;
  /** The time of records before any that has one. */
  readonly modifiedAt: number;
  /** When the file was made; 0 where the file system does not say. */
  readonly createdAt?: number;
  /** The project, if no record names a working folder. */
  readonly project: string;
}

export interface TranscriptDocument {
  /** Not yet checked or redacted. */
  readonly document: Document;
  /** Whether it repeats another session's history, as far as the file tells. */
  readonly once: Once;
}

/** Each agent's file name ends in the id of its session. */
const sessionInName = (path: string): string => {
  const name = basename(path).replace(/\.[^.]*$/, "");
  return /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[0] ?? name;
};

/** Only the session's own folder is looked in, whatever path the transcript gives. */
const spilledText = (transcript: string, name: string): string | undefined => {
  const isSubagent = basename(dirname(transcript)) === "subagents";
  const folder = isSubagent ? dirname(dirname(transcript)) : transcript.replace(/\.jsonl$/, "");
  const path = join(folder, "tool-results", name);
  try {
    const found = statSync(path);
    return found.isFile() && found.size <= LIMITS.joinedTextBytes ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
};

export class Transcript {
  private readonly memo: Memo;
  private opening: LinePosition | undefined;
  private folder: string | undefined;
  private title: string | undefined;

  /** To resume, give the earlier reading with the record of its opening line. */
  constructor(
    readonly format: Format,
    private readonly file: TranscriptFile,
    earlier?: { readonly reading: ReadingState; readonly opening: Fields },
  ) {
    this.memo = earlier ? { ...earlier.reading.memo } : { session: sessionInName(file.path) };
    this.opening = earlier?.reading.opening;
    this.folder = earlier && format.folderOf(earlier.opening);
  }

  /** `before` is the place before the record's line. */
  read(record: Fields, line: number, before: LinePosition): ReadonlyArray<TranscriptDocument> | Unknown {
    // A session stays in the project where it began, wherever the agent goes from there.
    if (this.folder === undefined) {
      this.folder = this.format.folderOf(record);
      if (this.folder !== undefined) this.opening = before;
    }
    this.memo.time = timeOf(record.timestamp) ?? this.memo.time;
    const entries = this.format.read(record, this.memo);
    return "unknown" in entries ? entries : entries.flatMap((entry) => this.found(entry, line));
  }

  /** What a later import needs in order to go on from `after`. */
  reading(after: LinePosition): ReadingState {
    return { agent: this.format.agent, after, opening: this.opening, memo: { ...this.memo } };
  }

  private found(
    { kind, role, key, metadata, spilledTo, text: given }: TranscriptEntry,
    line: number,
  ): ReadonlyArray<TranscriptDocument> {
    const { file, memo, format } = this;
    if (kind === "title") {
      // A title is written again and again, and sometimes before the session has a folder.
      if (key === this.title || this.folder === undefined) return [];
      this.title = key;
    }
    const text = plainText((spilledTo && spilledText(file.path, spilledTo)) ?? given);
    // That a call gave nothing is worth knowing.
    if (kind !== "tool-result" && !/\S/.test(text)) return [];
    const document: Document = {
      id: DocumentId.make(`${format.agent}:${key}`, NOT_EMPTY),
      project: ProjectId.make(this.folder ?? file.project, NOT_EMPTY),
      session: SessionId.make(memo.session || file.path, NOT_EMPTY),
      kind,
      role,
      createdAt: memo.time ?? file.modifiedAt,
      text,
      metadata: { agent: format.agent, ...metadata },
      sources: [{ path: file.path, line }],
      ...(memo.parent && memo.parent !== memo.session && { parentSession: SessionId.make(memo.parent, NOT_EMPTY) }),
    };
    if (memo.replaying) return [{ document, once: "copy" }];
    const isFirsthand = file.createdAt && file.createdAt <= document.createdAt + FIRST_WRITE_MS;
    return [{ document, once: isFirsthand ? "firsthand" : "original" }];
  }
}

const EDGE_BYTES = 1024 * 1024;

/** Of a file's first `end` bytes, both edges. An edit between them that changes a length moves the second. */
const digestUpTo = (path: string, end: number): string => {
  const hash = createHash("sha256");
  const file = openSync(path, "r");
  try {
    const edge = Buffer.allocUnsafe(Math.min(end, EDGE_BYTES));
    for (const from of new Set([0, end - edge.length]))
      hash.update(edge.subarray(0, readSync(file, edge, 0, edge.length, from)));
  } finally {
    closeSync(file);
  }
  return hash.digest("base64");
};

/** Undefined if the file cannot be read, as when it has just been removed. */
const digestOf = (path: string, end: number): string | undefined =>
  Option.getOrUndefined(Option.liftThrowable(digestUpTo)(path, end));

const decode = Schema.decodeOption(Schema.parseJson(Checkpoint));

/** Takes the digest now, and gives the function that saves the checkpoint once the documents are stored. */
export const prepareCheckpoint = (
  ledger: ImportNotes,
  file: ListedFile,
  reading: ReadingState,
  complete: boolean,
): (() => void) => {
  const digest = digestOf(file.path, reading.after.end);
  return () => {
    if (digest === undefined) return;
    const size = complete ? file.stats.size : undefined;
    const checkpoint: Checkpoint = { format: 1, identity: String(file.stats.ino), digest, size, reading };
    ledger.write(file, JSON.stringify(checkpoint), complete);
  };
};

/** For a file that has changed. Undefined: read it from its start. */
export const resumable = (ledger: ImportNotes, file: ListedFile): ReadingState | undefined => {
  const checkpoint = Option.getOrUndefined(decode(ledger.read(file)));
  if (checkpoint?.identity !== String(file.stats.ino) || file.stats.size <= (checkpoint.size ?? 0)) return undefined;
  return digestOf(file.path, checkpoint.reading.after.end) === checkpoint.digest ? checkpoint.reading : undefined;
};
