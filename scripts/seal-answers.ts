/**
 * Writes fixtures/coding-history/ from labels whose answers are text, as `datasets add coding-history` has laid them out:
 *
 *   node scripts/run-source.js scripts/seal-answers.ts [QUESTIONS.jsonl SEALED.jsonl]
 *
 * With two files, it seals other questions about the same sessions instead.
 * Each answer becomes a byte range of a transcript and a hash, so the package holds no text of the sessions.
 */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, Stream } from "effect";
import { findCached } from "../datasets/catalogue/cache.js";
import { type SealedAnswer, unseal } from "../datasets/catalogue/coding-history.js";
import { CodingQuestion, LABEL_FILES } from "../datasets/coding-history.js";
import { decodeRecords } from "../datasets/json-records.js";
import { nameOfFile } from "../datasets/reader.js";
import { listTranscripts, TRANSCRIPTS } from "../datasets/transcripts.js";
import { packagePath } from "../schemas/package.js";
import { hashText, makeFolder, writeJsonLines } from "../text/files.js";

const quoted = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Matches an answer as a JSON string may spell it. */
const patternOf = (answer: string): RegExp => {
  const spellings = answer.split("").map((unit) => {
    if (unit === " ") return String.raw`(?:\s|\\[ntr])+`;
    return `(?:${quoted(JSON.stringify(unit).slice(1, -1))}|\\\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")})`;
  });
  return new RegExp(spellings.join(""), "gi");
};

const seal = (answer: string, paths: ReadonlyArray<string>): SealedAnswer => {
  for (const path of paths) {
    const transcript = readFileSync(path);
    const text = transcript.toString();
    for (const { index, 0: match } of text.matchAll(patternOf(answer))) {
      const start = Buffer.byteLength(text.slice(0, index));
      const sealed = {
        session: nameOfFile(path),
        start,
        end: start + Buffer.byteLength(match),
        sha256: hashText(answer),
      };
      if (unseal(transcript, sealed) === answer) return sealed;
    }
  }
  throw new Error(`no transcript holds the answer "${answer}"`);
};

await Effect.runPromise(
  Effect.gen(function* () {
    const { path: folder } = yield* Effect.flatMap(findCached("coding-history"), Effect.fromNullable);
    const target = packagePath("fixtures", "coding-history");
    const paths = (yield* listTranscripts(join(folder, TRANSCRIPTS))).map(({ path }) => path);
    const [plain = join(folder, LABEL_FILES.questions), sealed] = process.argv.slice(2);
    const questions = Stream.map(decodeRecords(plain, CodingQuestion), (question) => {
      const own = paths.filter((path) => path.includes(question.session ?? ""));
      return { ...question, answers: question.answers.map((answer) => seal(answer, [...own, ...paths])) };
    });
    if (sealed !== undefined) return yield* writeJsonLines(sealed, questions);
    yield* makeFolder(target);
    yield* writeJsonLines(join(target, LABEL_FILES.questions), questions);
    for (const name of [LABEL_FILES.negatives, LABEL_FILES.relations])
      copyFileSync(join(folder, name), join(target, name));
  }),
);
