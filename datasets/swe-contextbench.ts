/**
 * SWE-ContextBench (arXiv 2602.08316): given an issue, find the past session that solved a related one. All sessions
 * are in one project. `datasets get` and `datasets add` lay out its folder.
 */
import { join } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { ProjectId, type SessionId } from "../schemas/document.js";
import type { InputError } from "../schemas/input-error.js";
import { decodeRecords } from "./json-records.js";
import type { FolderEntry } from "./packed.js";
import { type Dataset, type DatasetLine, headerLine, leftOut } from "./reader.js";
import { listTranscripts, TRANSCRIPTS, transcriptDocuments } from "./transcripts.js";

export const ISSUES_FILE = "issues.jsonl";

export const RelatedIssue = Schema.Struct({
  id: Schema.NonEmptyString,
  repo: Schema.String,
  problem_statement: Schema.String,
  /** The transcripts of the sessions that solved a related issue. */
  gold_files: Schema.Array(Schema.String),
});
export type RelatedIssue = typeof RelatedIssue.Type;

const PROJECT = ProjectId.make("past-experience");
const QUERY_CHARACTERS = 4000;

const readLines = (issues: string, transcripts: ReadonlyArray<FolderEntry>): Stream.Stream<DatasetLine, InputError> => {
  const sessions = new Map<string, SessionId>();
  const documents = Stream.map(transcriptDocuments(transcripts), ({ file, document }): DatasetLine => {
    if (!sessions.has(file)) sessions.set(file, document.session);
    return { type: "document", ...document, project: PROJECT };
  });
  const cases = Stream.map(decodeRecords(issues, RelatedIssue), (issue): DatasetLine => {
    const goldSessions = [...new Set(issue.gold_files.flatMap((file) => sessions.get(file) ?? []))];
    if (goldSessions.length === 0) return leftOut(issue.id, "none of its related sessions is among the transcripts");
    const query = [...issue.problem_statement].slice(0, QUERY_CHARACTERS).join("");
    return { type: "case", id: issue.id, project: PROJECT, query, gold: [], goldSessions, tags: [issue.repo] };
  });
  return Stream.concat(documents, cases);
};

export const contextBenchDataset = (folder: string): Effect.Effect<Dataset, InputError> =>
  Effect.map(listTranscripts(join(folder, TRANSCRIPTS)), (transcripts) => ({
    name: "swe-contextbench",
    format: "swe-contextbench",
    files: [join(folder, ISSUES_FILE), ...transcripts.map(({ path }) => path)],
    lines: Stream.concat(
      headerLine("swe-contextbench", "SWE-ContextBench's authors (arXiv 2602.08316), from references between issues"),
      Stream.suspend(() => readLines(join(folder, ISSUES_FILE), transcripts)),
    ),
  }));
