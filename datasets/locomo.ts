/**
 * LoCoMo (Maharana et al., ACL 2024): one project per conversation, one document per turn. Answers, observations and
 * summaries are never read, since storing them would leak what is asked.
 */
import { Array as Arrays, Either, Schema, Stream } from "effect";
import { DocumentId, JsonObject, optional, ProjectId, SessionId } from "../schemas/document.js";
import type { SuiteDocument } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { decodeField, decodeRecord, fieldFault, type JsonRecord, readJsonRecords } from "./json-records.js";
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

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const twoDigits = (value: string | number): string => String(value).padStart(2, "0");

const LocomoDate = spelledDate("1:56 pm on 8 May, 2023", (text) => {
  const [, hour, minute, half, day, month, year] =
    /^(0?\d|1[0-2]):(\d\d)\s*([ap])m on (\d\d?) ([a-z]{3})[a-z]*,? (\d{4})$/.exec(text.toLowerCase()) ?? [];
  if (day === undefined || month === undefined) return undefined;
  const hours = (Number(hour) % 12) + (half === "p" ? 12 : 0);
  return `${year}-${twoDigits(MONTHS.indexOf(month) + 1)}-${twoDigits(day)}T${twoDigits(hours)}:${minute}`;
});

const Question = Schema.Struct({
  question: Schema.String,
  evidence: optional(Schema.Union(Schema.Array(Schema.String), Schema.String)),
  category: optional(LooseId),
}).annotations({ identifier: "a question" });

const Sample = Schema.Struct({ sample_id: optional(LooseId), conversation: JsonObject, qa: Schema.Array(Question) });

const Turns = Schema.Array(
  Schema.Struct({
    dia_id: DocumentId,
    speaker: Schema.String,
    text: Schema.String,
    blip_caption: optional(Schema.String),
  }).annotations({ identifier: "a turn" }),
).annotations({ identifier: "a list of turns" });

/** By the canonical form of their ids, in the order of the conversation. */
type TurnsById = ReadonlyMap<string, SuiteDocument>;

/** `D:11:26` and `D11:026` are both `D11:26`. */
const canonical = (id: string): string => id.replace(/^D:?0*(\d+):0*(\d+)$/i, "D$1:$2");

const readTurns = (
  record: JsonRecord,
  conversation: Readonly<Record<string, unknown>>,
  project: ProjectId,
): Either.Either<TurnsById, InputError> =>
  Either.gen(function* () {
    const documents = new Map<string, SuiteDocument>();
    const sessions = Object.keys(conversation)
      .filter((key) => /^session_\d+$/.test(key))
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    for (const key of sessions) {
      const turns = yield* decodeField(Turns, record, ["conversation", key], conversation[key]);
      if (turns.length === 0) continue;
      const dateKey = `${key}_date_time`;
      const createdAt = yield* decodeField(LocomoDate, record, ["conversation", dateKey], conversation[dateKey]);
      for (const [at, { dia_id: id, speaker, text, blip_caption: caption }] of turns.entries()) {
        if (documents.has(canonical(id))) {
          const reason = `an earlier turn of this conversation is also "${id}"`;
          return yield* Either.left(fieldFault(record, ["conversation", key, at, "dia_id"], reason));
        }
        documents.set(canonical(id), {
          type: "document",
          id,
          project,
          session: SessionId.make(key),
          kind: "message",
          author: speaker,
          createdAt,
          text: caption ? `${text}\n${caption}` : text,
        });
      }
    }
    return documents;
  });

const toCase = (question: typeof Question.Type, id: string, project: ProjectId, turns: TurnsById): DatasetLine => {
  const named = Arrays.ensure(question.evidence ?? []).flatMap((text) => text.match(/[^\s,;()]+/g) ?? []);
  const evidence = [...new Set(named.flatMap((turn) => turns.get(canonical(turn)) ?? []))];
  if (!Arrays.isNonEmptyArray(evidence)) {
    return leftOut(id, named.length === 0 ? "it has no evidence" : "its evidence names no turn of the conversation");
  }
  return {
    type: "case",
    id,
    project,
    query: question.question,
    gold: Arrays.map(evidence, (turn) => ({ documentId: turn.id })),
    goldSessions: [...new Set(evidence.map((turn) => turn.session))],
    tags: question.category === undefined ? [] : [`category-${question.category}`],
  };
};

const readSample = (record: JsonRecord, projects: Set<string>): Either.Either<Array<DatasetLine>, InputError> =>
  Either.gen(function* () {
    const sample = yield* decodeRecord(Sample, record);
    const project = ProjectId.make(sample.sample_id ?? `conversation-${projects.size + 1}`);
    if (projects.has(project)) {
      return yield* Either.left(fieldFault(record, ["sample_id"], `an earlier conversation is also "${project}"`));
    }
    projects.add(project);
    const turns = yield* readTurns(record, sample.conversation, project);
    if (turns.size === 0) {
      const reason = 'has no turns; expected lists of them under "session_1", "session_2" and so on';
      return yield* Either.left(fieldFault(record, ["conversation"], reason));
    }
    const cases = sample.qa.map((question, at) => toCase(question, `${project}:${at + 1}`, project, turns));
    return [...turns.values(), ...cases];
  });

const open = (path: string): Dataset => {
  const name = nameOfFile(path);
  const lines = Stream.suspend(() => {
    const projects = new Set<string>();
    return Stream.concat(
      headerLine(name, "LoCoMo's authors and annotators (Maharana et al., ACL 2024)"),
      expand(readJsonRecords(path), (record) => readSample(record, projects)),
    );
  });
  return { name, format: "locomo", files: [path], lines };
};

export const LOCOMO: FileFormat = { title: "LoCoMo", fields: ["qa", "conversation"], open };
