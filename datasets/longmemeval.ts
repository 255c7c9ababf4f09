/** LongMemEval (Wu et al., ICLR 2025): each question has a history of its own, so each is a project. */
import { Array as Arrays, Either, Schema, Stream } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { SuiteDocument } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { decodeRecord, fieldFault, type JsonRecord, readJsonRecords } from "./json-records.js";
import {
  type Dataset,
  type DatasetLine,
  expand,
  type FileFormat,
  headerLine,
  LooseId,
  leftOut,
  nameOfFile,
  spelledDate,
} from "./reader.js";

const LongMemEvalDate = spelledDate("2023/05/25 (Thu) 20:21", (text) => {
  const [, day, time] = /^(\d{4}\/\d\d\/\d\d)(?: \(\w+\))? (\d\d:\d\d)$/.exec(text) ?? [];
  return day && `${day.replaceAll("/", "-")}T${time}`;
});

const Turn = Schema.Struct({
  role: Schema.String,
  content: Schema.String,
  has_answer: optional(Schema.Boolean),
}).annotations({ identifier: "a turn" });

const Question = Schema.Struct({
  question_id: LooseId,
  question_type: optional(Schema.String),
  question: Schema.String,
  haystack_session_ids: Schema.Array(LooseId),
  haystack_dates: Schema.Array(LongMemEvalDate),
  haystack_sessions: Schema.Array(Schema.Array(Turn).annotations({ identifier: "a list of turns" })),
  answer_session_ids: optional(Schema.Array(LooseId)),
});
type Question = typeof Question.Type;

const toLines = (question: Question): Array<DatasetLine> => {
  const id = question.question_id;
  const project = ProjectId.make(id);
  const documents: Array<SuiteDocument> = [];
  const evidence: Array<SuiteDocument> = [];
  // A history may list one session id twice. Its turns are then numbered on, so that no id is used again.
  const turnCounts = new Map<string, number>();
  const datedSessions = Arrays.zip(question.haystack_session_ids, question.haystack_dates);
  for (const [[session, createdAt], turns] of Arrays.zip(datedSessions, question.haystack_sessions)) {
    for (const turn of turns) {
      const number = (turnCounts.get(session) ?? 0) + 1;
      turnCounts.set(session, number);
      const document: SuiteDocument = {
        type: "document",
        id: DocumentId.make(`${session}:${number}`),
        project,
        session: SessionId.make(session),
        kind: "message",
        role: turn.role,
        createdAt,
        text: turn.content,
      };
      documents.push(document);
      if (turn.has_answer) evidence.push(document);
    }
  }
  if (!Arrays.isNonEmptyArray(evidence)) return [leftOut(id, "no turn of its history is marked has_answer")];

  const answerSessions = (question.answer_session_ids ?? []).filter((session) => turnCounts.has(session));
  const goldSessions = new Set([...answerSessions, ...evidence.map((turn) => turn.session)]);
  return [
    ...documents,
    {
      type: "case",
      id,
      project,
      // No `before`: evidence is sometimes dated after its question.
      query: question.question,
      gold: Arrays.map(evidence, (turn) => ({ documentId: turn.id })),
      goldSessions: Array.from(goldSessions, (session) => SessionId.make(session)),
      tags: [...Arrays.fromNullable(question.question_type), ...(id.endsWith("_abs") ? ["abstention"] : [])],
    },
  ];
};

const readQuestion = (record: JsonRecord, ids: Set<string>): Either.Either<Array<DatasetLine>, InputError> =>
  Either.flatMap(decodeRecord(Question, record), (question) => {
    const { question_id: id, haystack_sessions: sessions } = question;
    if (ids.has(id)) return Either.left(fieldFault(record, ["question_id"], `an earlier question is also "${id}"`));
    ids.add(id);
    for (const field of ["haystack_session_ids", "haystack_dates"] as const) {
      if (question[field].length !== sessions.length) {
        const reason = `has ${question[field].length} entries for ${sessions.length} sessions`;
        return Either.left(fieldFault(record, [field], reason));
      }
    }
    return Either.right(toLines(question));
  });

const open = (path: string): Dataset => {
  const name = nameOfFile(path);
  const lines = Stream.suspend(() => {
    const ids = new Set<string>();
    return Stream.concat(
      headerLine(name, "LongMemEval's authors (Wu et al., ICLR 2025)"),
      expand(readJsonRecords(path), (record) => readQuestion(record, ids)),
    );
  });
  return { name, format: "longmemeval", files: [path], lines };
};

export const LONGMEMEVAL: FileFormat = { title: "LongMemEval", fields: ["haystack_sessions", "question_id"], open };
