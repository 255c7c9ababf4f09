/** Turns the records of one transcript into documents, in the order of the file. */
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { LinePosition, Memo, ReadingState } from "../../schemas/archive/checkpoint.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import type { Once } from "../../schemas/archive/protocol.js";
import type { WorkingFolder } from "../../schemas/archive/repositories.js";
import { type Document, DocumentId, ProjectId, SessionId } from "../../schemas/document.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import {
  type Fields,
  type Format,
  type FormatFile,
  plainText,
  type RecordReader,
  type TranscriptEntry,
  timeOf,
  type Unknown,
} from "./format.js";
import { gemini } from "./gemini.js";
import { openCode } from "./opencode.js";
import { pi } from "./pi.js";
import { RepositoryClues } from "./repository.js";

const FORMATS = [codex, pi, copilot, gemini, openCode, claudeCode];
/** An agent makes a session's file a moment after the first record's time. */
const FIRST_WRITE_MS = 5000;
const NOT_EMPTY = { disableValidation: true };

export const formatOf = (record: Fields): Format | undefined =>
  "text" in record && "kind" in record ? undefined : FORMATS.find(({ recognises }) => recognises(record));

export const formatNamed = (agent: string): Format | undefined => FORMATS.find((format) => format.agent === agent);

export interface TranscriptFile extends FormatFile {
  /** The time of records before any that has one. */
  readonly modifiedAt: number;
  /** When the file was made; 0 where the file system does not say. */
  readonly createdAt?: number;
}

export interface TranscriptDocument {
  /** Not yet checked or redacted. */
  readonly document: Document;
  /** Whether it repeats another session's history, as far as the file tells. */
  readonly once: Once;
  readonly line: number;
}

/** Each agent's file name ends in the id of its session. */
const sessionInName = (path: string): string => {
  const name = basename(path).replace(/\.[^.]*(?:\.zst|\.gz)?$/, "");
  return /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[0] ?? name;
};

/** Only the session's own folder is looked in, whatever path the transcript gives. */
const spilledText = (transcript: string, name: string): string | undefined => {
  const folder = transcript.replace(/[/\\]subagents(?:[/\\]workflows[/\\][^/\\]+)?[/\\][^/\\]+$|\.jsonl$/, "");
  const path = join(folder, "tool-results", name);
  try {
    const found = statSync(path);
    return found.isFile() && found.size <= LIMITS.joinedTextBytes ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
};

/** Where a record stands. */
export interface RecordPlace {
  readonly line: number;
  /** The place before its line. */
  readonly before: LinePosition;
  /** It is the last of several records on its line. */
  readonly endsRun?: boolean;
}

export class Transcript {
  private readonly memo: Memo;
  private readonly reader: RecordReader;
  private readonly clues = new RepositoryClues();
  private opening: LinePosition | undefined;
  private folder: string | undefined;
  /** The agent has left the folder in which the session began. */
  private isAway = false;
  private title: string | undefined;
  private line = 0;
  private atLineStart: Pick<Memo, "chain" | "turn"> = {};

  /** To resume, give the earlier reading with the records of its opening line. */
  constructor(
    readonly format: Format,
    private readonly file: TranscriptFile,
    earlier?: { readonly reading: ReadingState; readonly opening: ReadonlyArray<Fields> },
  ) {
    this.memo = earlier ? { ...earlier.reading.memo } : { session: sessionInName(file.path) };
    this.reader = format.open(this.memo, file);
    this.opening = earlier?.reading.opening;
    this.folder = earlier?.opening.map((record) => format.folderOf(record, file)).find(Boolean);
  }

  /** Whether an import cannot resume after the records read so far. */
  get isWaiting(): boolean {
    return this.reader.isWaiting?.() ?? false;
  }

  read(record: Fields, { line, before, endsRun }: RecordPlace): ReadonlyArray<TranscriptDocument> | Unknown {
    const { memo, reader, clues } = this;
    // Of records that share a line, version 0.1 read only the last. The others must not change the ids of what follows.
    if (line !== this.line) this.atLineStart = { chain: memo.chain, turn: memo.turn };
    else if (endsRun && this.atLineStart.chain !== undefined) Object.assign(memo, this.atLineStart);
    this.line = line;

    // A session stays in the project where it began, wherever the agent goes from there.
    const folder = this.format.folderOf(record, this.file);
    if (folder !== undefined) {
      if (this.folder === undefined) this.opening = before;
      this.folder ??= folder;
      this.isAway = folder !== this.folder && !folder.startsWith(`${this.folder}/`);
    }
    memo.time = timeOf(record.timestamp) ?? memo.time;
    const entries = reader.read(record, line);
    if (!this.isAway) clues.recorded(reader.repositoryOf?.(record) ?? {});
    return "unknown" in entries ? entries : entries.flatMap((entry) => this.found(entry));
  }

  end(): ReadonlyArray<TranscriptDocument> {
    return (this.reader.end?.() ?? []).flatMap((entry) => this.found(entry));
  }

  /** What a later import needs in order to go on from `after`. */
  reading(after: LinePosition): ReadingState {
    return { agent: this.format.agent, after, opening: this.opening, memo: { ...this.memo } };
  }

  /** Undefined unless there is news of it. */
  workingFolder(): WorkingFolder | undefined {
    return this.folder === undefined ? undefined : this.clues.take(ProjectId.make(this.folder, NOT_EMPTY));
  }

  private found(entry: TranscriptEntry): ReadonlyArray<TranscriptDocument> {
    const { kind, role, key, metadata, spilledTo, replaces, text: given, line = this.line } = entry;
    const { file, memo, format } = this;
    if (kind === "title") {
      // A title is written again and again, and sometimes before the session has a folder.
      if (key === this.title || this.folder === undefined) return [];
      this.title = key;
    }
    if (!this.isAway) this.clues.observe(entry);
    const text = plainText((spilledTo && spilledText(file.path, spilledTo)) ?? given);
    // That a call gave nothing is worth knowing.
    if (kind !== "tool-result" && !/\S/.test(text)) return [];
    const idOf = (name: string): DocumentId => DocumentId.make(`${format.agent}:${name}`, NOT_EMPTY);
    // The project is the repository, but an agent resumes a session only in the folder where it began.
    const cwd = kind === "message" && role === "user" ? this.folder : undefined;
    const document: Document = {
      id: idOf(key),
      project: ProjectId.make(this.folder ?? file.project, NOT_EMPTY),
      session: SessionId.make(memo.session || file.path, NOT_EMPTY),
      kind,
      role,
      createdAt: entry.time ?? memo.time ?? file.modifiedAt,
      text,
      metadata: { agent: format.agent, ...metadata, ...(cwd && { cwd }) },
      ...(replaces && { supersedes: idOf(replaces) }),
      sources: [{ path: file.path, line }],
      ...(memo.parent && memo.parent !== memo.session && { parentSession: SessionId.make(memo.parent, NOT_EMPTY) }),
    };
    if (memo.replaying) return [{ document, line, once: "copy" }];
    const isFirsthand = file.createdAt && file.createdAt <= document.createdAt + FIRST_WRITE_MS;
    return [{ document, line, once: isFirsthand ? "firsthand" : "original" }];
  }
}
