/**
 * Lays out the coding history. Its sessions are the transcripts that entireio/cli keeps on a branch, and its labels
 * ship with this package. The shipped answers are no text of those sessions, only a byte range and a hash.
 */
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Effect, Option, Schema, Stream } from "effect";
import { listFiles } from "../../api/import/files.js";
import { parseFields, stringOf } from "../../archive/transcripts/format.js";
import { formatOf } from "../../archive/transcripts/transcript.js";
import { findCommit, type Repository } from "../../compiler/repository/git.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { comparable } from "../../text/answers.js";
import { hashText, makeFolder, onDisk, writeJsonLines } from "../../text/files.js";
import { CodingNegative, CodingQuestion, LABEL_FILES, RelationLabel } from "../coding-history.js";
import { decodeRecords, peekRecord } from "../json-records.js";
import { kindOf } from "../packed.js";
import { TRANSCRIPTS } from "../transcripts.js";
import { type CommittedFile, cloneAt, contentOf, filesAt } from "./clones.js";
import { copyUnpacked, lackingClones, type Prepare, type PrepareError, type Supplies } from "./preparation.js";

const REPO = "entireio/cli";
const BRANCH = "entire/checkpoints/v1";
/** The labels were made from this commit, and from the copies of its sessions up to this size. */
const LABELLED_COMMIT = "394f81fab87f71aa8938d91ff7a067c524ff344b";
const LARGEST_COPY = 4 * 1024 * 1024;

/** It becomes a file's name. */
const SESSION = /^\w[\w.-]{0,199}$/;

/** A range of a transcript's bytes, within a JSON string, and the SHA-256 of that text as answers are compared. */
export const SealedAnswer = Schema.Struct({
  session: Schema.String.pipe(Schema.pattern(SESSION)),
  start: Schema.NonNegativeInt,
  end: Schema.NonNegativeInt,
  sha256: Schema.String,
});
export type SealedAnswer = typeof SealedAnswer.Type;

const LabelledQuestion = Schema.Struct({
  ...CodingQuestion.fields,
  answers: Schema.Array(Schema.Union(Schema.NonEmptyString, SealedAnswer)),
}).annotations({ identifier: "a question" });

const decodeString = Schema.decodeOption(Schema.parseJson(Schema.String));

/** Undefined if the transcript has other text there. */
export const unseal = (transcript: Buffer, { start, end, sha256 }: SealedAnswer): string | undefined =>
  decodeString(`"${transcript.toString("utf8", start, end)}"`).pipe(
    Option.map(comparable),
    Option.filter((text) => hashText(text) === sha256),
    Option.getOrUndefined,
  );

const isLarger = (one: CommittedFile, other: CommittedFile): boolean =>
  one.bytes === other.bytes ? one.blob > other.blob : one.bytes > other.bytes;

/** A session is checkpointed many times as it grows, so its largest copy is taken. */
const layOutCheckpoints = (clone: Repository, commit: string, folder: string): Effect.Effect<void, PrepareError> =>
  Effect.gen(function* () {
    const files = new Map((yield* filesAt(clone, commit)).map((file) => [file.path, file]));
    const copies = [...files.values()].filter(
      ({ path, bytes }) => path.endsWith("/full.jsonl") && bytes <= LARGEST_COPY,
    );
    const largest = new Map<string, CommittedFile>();
    for (const copy of copies) {
      const metadata = files.get(copy.path.replace(/full\.jsonl$/, "metadata.json"));
      const session = metadata && stringOf(parseFields(String(yield* contentOf(clone, metadata)))?.session_id);
      if (session === undefined || !SESSION.test(session)) continue;
      if (!isLarger(largest.get(session) ?? copy, copy)) largest.set(session, copy);
    }
    for (const [session, copy] of largest) {
      const content = yield* contentOf(clone, copy);
      // Without a working folder it is another agent's file, and belongs to no project.
      if (content.includes('"cwd":"')) yield* onDisk(() => writeFile(join(folder, `${session}.jsonl`), content));
    }
  });

const checkpointsIn = (clone: Repository): Effect.Effect<string | undefined, PrepareError> =>
  Effect.map(
    Effect.forEach([LABELLED_COMMIT, BRANCH, `origin/${BRANCH}`], (revision) => findCommit(clone, revision)),
    (commits) => commits.find((commit) => commit !== undefined),
  );

/** The transcripts at any depth of a folder, such as a home folder. */
const transcriptsUnder = (folder: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.filter(
    listFiles([folder]).files.map(({ path }) => path),
    (path) => Effect.map(peekRecord(path), (first) => first !== undefined && ("type" in first || !!formatOf(first))),
  );

const layOutSessions = (
  supplies: Supplies,
  given: string | undefined,
  folder: string,
): Effect.Effect<void, PrepareError> =>
  Effect.gen(function* () {
    const named = given === undefined ? undefined : yield* cloneAt(given);
    const laidOut = given === undefined || named ? [] : yield* transcriptsUnder(given);
    for (const path of laidOut) yield* copyUnpacked(path, join(folder, basename(path)));
    if (laidOut.length > 0) return;
    const clone = named ?? (yield* supplies.clone(REPO, BRANCH));
    if (clone === undefined) return yield* lackingClones(supplies, [REPO]);
    const commit = yield* checkpointsIn(clone);
    if (commit === undefined) {
      const reason = `has no branch ${BRANCH}; get it with: git fetch origin ${BRANCH}:${BRANCH}`;
      return yield* new InputError({ path: clone.root, reason });
    }
    yield* layOutCheckpoints(clone, commit, folder);
  });

/** Labels are written in one form, so that the shipped ones and the plain ones make the same data set. */
const copyLabels = (labels: string, folder: string): Effect.Effect<void, PrepareError> =>
  Effect.gen(function* () {
    const textOf = (answer: string | SealedAnswer): Effect.Effect<string | undefined> =>
      typeof answer === "string"
        ? Effect.succeed(comparable(answer))
        : onDisk(() => readFile(join(folder, TRANSCRIPTS, `${answer.session}.jsonl`))).pipe(
            Effect.match({ onFailure: () => undefined, onSuccess: (transcript) => unseal(transcript, answer) }),
          );
    const questions = Stream.mapEffect(
      decodeRecords(join(labels, LABEL_FILES.questions), LabelledQuestion),
      (question) =>
        Effect.map(Effect.forEach(question.answers, textOf), (texts) => ({
          ...question,
          answers: texts.filter(Boolean),
        })),
    );
    const optionally = <A, I>(name: string, schema: Schema.Schema<A, I>): Effect.Effect<unknown, PrepareError> =>
      writeJsonLines(
        join(folder, name),
        existsSync(join(labels, name)) ? decodeRecords(join(labels, name), schema) : Stream.empty,
      );
    yield* writeJsonLines(join(folder, LABEL_FILES.questions), questions);
    yield* optionally(LABEL_FILES.negatives, CodingNegative);
    yield* optionally(LABEL_FILES.relations, RelationLabel);
  });

/** The path may hold the labels, the sessions (as a clone or as transcripts), or both. */
export const prepareCodingHistory: Prepare = (supplies, folder) =>
  Effect.gen(function* () {
    const [path] = supplies.paths;
    const isFile = path !== undefined && (yield* kindOf(path)) !== "folder";
    if (isFile && basename(path) !== LABEL_FILES.questions) {
      const reason = `is not the coding history; name the folder with its ${LABEL_FILES.questions}, or a clone of ${REPO}`;
      return yield* new InputError({ path, reason });
    }
    const given = isFile ? dirname(path) : path;
    const hasLabels = given !== undefined && existsSync(join(given, LABEL_FILES.questions));
    if (given !== undefined && !hasLabels)
      yield* supplies.note(
        `${supplies.name}: ${given} has no ${LABEL_FILES.questions}, so the packaged labels are taken`,
      );
    yield* makeFolder(join(folder, TRANSCRIPTS));
    yield* layOutSessions(supplies, given, join(folder, TRANSCRIPTS));
    yield* copyLabels(hasLabels ? given : packagePath("fixtures", "coding-history"), folder);
    return "";
  });
