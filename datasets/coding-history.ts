/**
 * The coding history: real sessions of a coding agent, with questions about them, prompts that need no history, and
 * labels of what the users' messages are. `datasets get` and `datasets add` lay out its folder.
 */
import { join } from "node:path";
import { Effect, Schema, Stream } from "effect";
import { type Document, optional, type ProjectId, SessionId } from "../schemas/document.js";
import type { InputError } from "../schemas/input-error.js";
import { Timestamp } from "../schemas/time.js";
import { decodeRecords } from "./json-records.js";
import { type Dataset, type DatasetLine, headerLine, leftOut } from "./reader.js";
import { listTranscripts, TRANSCRIPTS, transcriptDocuments } from "./transcripts.js";

export const LABEL_FILES = {
  questions: "questions.jsonl",
  negatives: "negatives.jsonl",
  relations: "relations.jsonl",
} as const;

export const CodingQuestion = Schema.Struct({
  id: Schema.NonEmptyString,
  /** Such as `literal`, `keyword`, `paraphrase`, `temporal` or `decision`. */
  kind: Schema.String,
  question: Schema.String,
  /** Any of them counts. */
  answers: Schema.Array(Schema.NonEmptyString),
  /** The session that the question was written from. */
  session: optional(SessionId),
  /** Whose words hold the answer: `assistant`, `user` or `tool`. */
  answerIn: optional(Schema.String),
  /** When it is asked. */
  now: optional(Timestamp),
}).annotations({ identifier: "a question" });
export type CodingQuestion = typeof CodingQuestion.Type;

/** A prompt that should get no hint. Its kind is `general`, `current` or `near-miss`. */
export const CodingNegative = Schema.Struct({ id: Schema.NonEmptyString, kind: Schema.String, prompt: Schema.String });
export type CodingNegative = typeof CodingNegative.Type;

export const RelationLabel = Schema.Struct({
  session: SessionId,
  createdAt: Timestamp,
  /** The first 12 digits of the SHA-256 of a user's message. */
  sha256: Schema.String,
  relations: Schema.Array(Schema.String),
  unsure: optional(Schema.Boolean),
});
export type RelationLabel = typeof RelationLabel.Type;

export interface CodingLabels {
  readonly questions: ReadonlyArray<CodingQuestion>;
  readonly negatives: ReadonlyArray<CodingNegative>;
  readonly relations: ReadonlyArray<RelationLabel>;
}

const readAll = <A, I>(path: string, schema: Schema.Schema<A, I>): Effect.Effect<ReadonlyArray<A>, InputError> =>
  Effect.map(Stream.runCollect(decodeRecords(path, schema)), (records) => [...records]);

export const readCodingLabels = (folder: string): Effect.Effect<CodingLabels, InputError> =>
  Effect.all({
    questions: readAll(join(folder, LABEL_FILES.questions), CodingQuestion),
    negatives: readAll(join(folder, LABEL_FILES.negatives), CodingNegative),
    relations: readAll(join(folder, LABEL_FILES.relations), RelationLabel),
  });

/** Of every project. */
export const codingDocuments = (folder: string): Stream.Stream<Document, InputError> =>
  Stream.unwrap(Effect.map(listTranscripts(join(folder, TRANSCRIPTS)), transcriptDocuments)).pipe(
    Stream.map(({ document }) => document),
  );

const toCase = ({ id, kind, question, answers, answerIn, now }: CodingQuestion, project: ProjectId): DatasetLine =>
  answers.length === 0
    ? leftOut(id, "the sessions hold none of its answers")
    : {
        type: "case",
        id,
        project,
        query: question,
        gold: [],
        answers,
        ...(now !== undefined && { now, before: now }),
        tags: [kind, ...(answerIn === undefined ? [] : [`answer-in-${answerIn}`])],
      };

/** The questions are asked of the project with the most documents. */
const readLines = (folder: string): Stream.Stream<DatasetLine, InputError> => {
  const sizes = new Map<ProjectId, number>();
  const documents = Stream.map(codingDocuments(folder), (document): DatasetLine => {
    sizes.set(document.project, (sizes.get(document.project) ?? 0) + 1);
    return { type: "document", ...document };
  });
  const cases = Effect.map(readCodingLabels(folder), ({ questions }) => {
    const [project] = [...sizes].sort(([, one], [, other]) => other - one)[0] ?? [];
    return project === undefined ? [] : questions.map((question) => toCase(question, project));
  });
  return Stream.concat(documents, Stream.fromIterableEffect(cases));
};

export const codingHistoryDataset = (folder: string): Effect.Effect<Dataset, InputError> =>
  Effect.map(listTranscripts(join(folder, TRANSCRIPTS)), (transcripts) => ({
    name: "coding-history",
    format: "coding-history",
    files: [...Object.values(LABEL_FILES).map((name) => join(folder, name)), ...transcripts.map(({ path }) => path)],
    lines: Stream.concat(
      headerLine("coding-history", "Model-written and model-labelled, by reading the sessions"),
      Stream.suspend(() => readLines(folder)),
    ),
  }));
