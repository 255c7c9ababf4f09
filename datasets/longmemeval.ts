/**
 * LongMemEval (Wu et al., ICLR 2025): each question has a history of its own, so each is a project. The published ids
 * of evidence sessions begin with `answer_`, and those of abstention questions end in `_abs`, so backends see neither.
 *
 * Our protocol stores every turn. The official one is that of the authors' retrieval script: it stores the user's turns
 * only, and leaves out the abstention questions.
 */
import { Array as Arrays, Either, Schema, Stream } from "effect";
import { DocumentId, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { Protocol } from "../schemas/evaluation/origin.js";
import { NEWEST_SUITE_FORMAT, type SuiteDocument } from "../schemas/evaluation/suite.js";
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
  opaqueId,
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
  question_date: optional(LongMemEvalDate),
  haystack_session_ids: Schema.Array(LooseId),
  haystack_dates: Schema.Array(LongMemEvalDate),
  haystack_sessions: Schema.Array(Schema.Array(Turn).annotations({ identifier: "a list of turns" })),
  answer_session_ids: optional(Schema.Array(LooseId)),
});
type Question = typeof Question.Type;

const toLines = (question: Question, isOfficial: boolean): Array<DatasetLine> => {
  const id = question.question_id;
  const isAbstention = id.endsWith("_abs");
  if (isOfficial && isAbstention) return [leftOut(id, "the official protocol leaves out abstention questions")];

  const project = ProjectId.make(opaqueId(id));
  const sessionOf = (published: string): SessionId => SessionId.make(opaqueId(id, published));
  const documents: Array<SuiteDocument> = [];
  const evidence: Array<SuiteDocument> = [];
  // A history may list one session id twice. Its turns are then numbered on, so that no id is used again.
  const turnCounts = new Map<SessionId, number>();
  const datedSessions = Arrays.zip(question.haystack_session_ids.map(sessionOf), question.haystack_dates);
  for (const [[session, createdAt], turns] of Arrays.zip(datedSessions, question.haystack_sessions)) {
    for (const turn of turns) {
      const number = (turnCounts.get(session) ?? 0) + 1;
      turnCounts.set(session, number);
      if (isOfficial && turn.role !== "user") continue;
      const document: SuiteDocument = {
        type: "document",
        id: DocumentId.make(`${session}:${number}`),
        project,
        session,
        kind: "message",
        role: turn.role,
        createdAt,
        text: turn.content,
      };
      documents.push(document);
      if (turn.has_answer) evidence.push(document);
    }
  }
  if (!Arrays.isNonEmptyArray(evidence))
    return [leftOut(id, `no ${isOfficial ? "user's turn" : "turn"} of its history is marked has_answer`)];

  const listed = isOfficial ? [] : (question.answer_session_ids ?? []).map(sessionOf);
  const answerSessions = listed.filter((session) => turnCounts.has(session));
  return [
    ...documents,
    {
      type: "case",
      id,
      project,
      // No `before`: evidence is sometimes dated after its question.
      query: question.question,
      ...(question.question_date !== undefined && { now: question.question_date }),
      gold: Arrays.map(evidence, (turn) => ({ documentId: turn.id })),
      goldSessions: [...new Set([...answerSessions, ...evidence.map((turn) => turn.session)])],
      tags: [...Arrays.fromNullable(question.question_type), ...(isAbstention ? ["abstention"] : [])],
    },
  ];
};

const readQuestion = (record: JsonRecord, ids: Set<string>): Either.Either<Question, InputError> =>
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
    return Either.right(question);
  });

/** What the authors' script reports, beside `hit@k` and `session-hit@k`, which are its `recall_any`. */
const OFFICIAL_METRICS = [
  ...[5, 10, 50].flatMap((k) => [`recall-all@${k}`, `ndcg-any@${k}`]),
  ...[5, 10].map((k) => `session-ndcg-any@${k}`),
];

const hiddenId = (question: string, published: string): string =>
  published.replace(/^.*(?=:\d+$)/s, (session) => opaqueId(question, session));

const open = (path: string, protocol?: Protocol): Dataset => {
  const name = nameOfFile(path);
  const isOfficial = protocol === "official";
  const header = Stream.map(
    headerLine(name, "LongMemEval's authors (Wu et al., ICLR 2025)"),
    (line): DatasetLine => ({ ...line, format: NEWEST_SUITE_FORMAT, ...(isOfficial && { metrics: OFFICIAL_METRICS }) }),
  );
  const lines = Stream.suspend(() => {
    const ids = new Set<string>();
    const questions = expand(readJsonRecords(path), (record) =>
      Either.map(readQuestion(record, ids), (question) => toLines(question, isOfficial)),
    );
    return Stream.concat(header, questions);
  });
  return { name, format: "longmemeval", files: [path], lines, hiddenId, ...(protocol && { protocol }) };
};

export const LONGMEMEVAL: FileFormat = { title: "LongMemEval", fields: ["haystack_sessions", "question_id"], open };
