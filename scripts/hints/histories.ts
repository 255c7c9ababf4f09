/** The real histories that hints are fitted on, and the messages that are put to each, with what each should get. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Array as Arrays, Effect, Schema, Stream } from "effect";
import type { IntentScores } from "../../archive/hints/intent.js";
import { findCached } from "../../datasets/catalogue/cache.js";
import { SealedAnswer, unseal } from "../../datasets/catalogue/coding-history.js";
import { CodingNegative, CodingQuestion, codingDocuments, readCodingLabels } from "../../datasets/coding-history.js";
import { openDataset } from "../../datasets/dataset.js";
import { decodeRecords } from "../../datasets/json-records.js";
import { TRANSCRIPTS } from "../../datasets/transcripts.js";
import type { DocumentInput } from "../../schemas/document.js";
import { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { hashText } from "../../text/files.js";

export const FOLDS = 5;

/** A message, and what is known of its intent. */
export interface Wording {
  readonly message: string;
  readonly intent: Partial<Record<keyof IntentScores, boolean>>;
  /** Who wrote it. A word that only one origin uses belongs to that origin's subject, and gets no weight. */
  readonly origin: "coding" | "prompts" | "locomo" | "generated" | "written";
  /** Messages of one session, conversation or set of wordings are held out together. */
  readonly fold: number;
  /** Present for a single clause, of which only `checks` is known: whether it ends its message. */
  readonly isLast?: boolean;
}

export interface Trial extends Wording {
  /** The row of the report. */
  readonly set: string;
  readonly project: string;
  readonly now: number;
  /** A disclosure is right if it holds one of the answers and is from one of the documents. Neither: it is wrong. */
  readonly answers?: ReadonlyArray<string>;
  readonly documents?: ReadonlyArray<string>;
  /** The name that a marker should hold, or null if any marker is wrong. Absent: not known. */
  readonly marked?: string | null;
}

export interface History {
  readonly name: string;
  readonly documents: ReadonlyArray<DocumentInput>;
  readonly trials: ReadonlyArray<Trial>;
}

/** The sets of the `real.hint-*` gates begin with this. */
export const GATE_SET = "coding";

export const foldOf = (group: string): number => Number.parseInt(hashText(group).slice(0, 8), 16) % FOLDS;

/** About `count` of the items, evenly spread. */
export const spread = <A>(items: ReadonlyArray<A>, count: number): ReadonlyArray<A> =>
  items.filter((_, at) => at % Math.ceil(items.length / count) === 0);

const collected = <A, E>(stream: Stream.Stream<A, E>): Effect.Effect<ReadonlyArray<A>, E> =>
  Effect.map(Stream.runCollect(stream), (all) => [...all]);

const cached = (name: string): Effect.Effect<string, InputError> =>
  Effect.flatMap(findCached(name), (found) =>
    found
      ? Effect.succeed(found.path)
      : new InputError({ path: name, reason: `is not at hand; get it with: recallgate datasets get ${name}` }),
  );

export const ASKS_HISTORY = { history: true, onlyPresent: false, work: false };
export const NEEDS_NOTHING = { history: false, onlyPast: false, work: false };
export const ASKS_PRESENT = { ...NEEDS_NOTHING, onlyPresent: true };
export const NEW_WORK = { history: false, onlyPast: false, work: true };
export const ASKS_BOTH = { ...ASKS_HISTORY, onlyPast: false };
export const ASKS_PAST = { ...ASKS_HISTORY, onlyPast: true };

const SealedQuestion = Schema.Struct({ ...CodingQuestion.fields, answers: Schema.Array(SealedAnswer) });

export const furtherLabels = <A, I>(
  name: string,
  schema: Schema.Schema<A, I>,
): Effect.Effect<ReadonlyArray<A>, InputError> =>
  collected(decodeRecords(packagePath("fixtures", "hints", `${name}.jsonl`), schema));

const PROMPTS_ASKED = 300;

/**
 * The gates' questions and negatives are asked of the largest project, and the further ones of the others. What users
 * typed in those others is asked of the largest, where it is about a conversation that is not there.
 */
export const codingHistory: Effect.Effect<History & { readonly prompts: ReadonlyArray<Wording> }, InputError> =
  Effect.gen(function* () {
    const folder = yield* cached("coding-history");
    const documents = yield* collected(codingDocuments(folder));
    const projects = Object.entries(Arrays.groupBy(documents, ({ project }): string => project))
      .sort(([, one], [, other]) => other.length - one.length)
      .map(([project]) => project);
    const [largest = "", ...others] = projects;
    const projectOf = new Map(documents.map(({ session, project }) => [String(session), project]));
    const end = documents.reduce((last, { createdAt }) => Math.max(last, createdAt + 1), 0);
    const common = { origin: "coding", now: end, marked: null } as const;

    const question = (set: string, project: string, { question, answers, session, now }: CodingQuestion): Trial => ({
      ...common,
      set: `${set} questions`,
      message: question,
      intent: ASKS_HISTORY,
      fold: foldOf(session ?? question),
      project,
      now: now ?? end,
      answers,
    });
    const negative = (set: string, project: string, { id, kind, prompt }: CodingNegative): Trial => ({
      ...common,
      set: `${set} ${kind === "near-miss" ? "near misses" : "general and current"}`,
      message: prompt,
      intent: kind === "near-miss" ? ASKS_HISTORY : kind === "current" ? ASKS_PRESENT : NEEDS_NOTHING,
      fold: foldOf(id),
      project,
    });
    const unsealed = (answer: SealedAnswer): string | ReadonlyArray<string> =>
      unseal(readFileSync(join(folder, TRANSCRIPTS, `${answer.session}.jsonl`)), answer) ?? [];
    const prompts = Arrays.dedupeWith(
      documents.filter(({ kind, role }) => kind === "message" && role === "user"),
      (one, other) => one.text === other.text,
    ).map(({ text, session, project }) => ({
      message: text,
      intent: { history: false, onlyPast: false },
      origin: "prompts" as const,
      fold: foldOf(session),
      project,
    }));

    const { questions, negatives } = yield* readCodingLabels(folder);
    const trials = [
      ...questions.filter(({ kind }) => kind !== "keyword").map((one) => question(GATE_SET, largest, one)),
      ...negatives.map((one) => negative(GATE_SET, largest, one)),
      ...(yield* furtherLabels("questions", SealedQuestion)).map((one) =>
        question("further", projectOf.get(one.session ?? "") ?? "", { ...one, answers: one.answers.flatMap(unsealed) }),
      ),
      ...(yield* furtherLabels("negatives", CodingNegative)).map((one, at) =>
        negative("further", others[at % 6] ?? largest, one),
      ),
      ...spread(
        prompts.filter(({ project }) => project !== largest),
        PROMPTS_ASKED,
      ).map((one): Trial => ({ ...one, intent: {}, set: "prompts of other clones", project: largest, now: end })),
    ];
    return { name: "coding-history", documents, trials, prompts };
  });

/** Each question is asked of its own conversation, and of another. */
export const locomo: Effect.Effect<History, InputError> = Effect.gen(function* () {
  const lines = yield* collected((yield* openDataset(yield* cached("locomo"))).lines);
  const documents = lines.filter((line) => line.type === "document").map(({ type: _, ...document }) => document);
  const projects = [...new Set(documents.map(({ project }) => project))];
  const now = Math.max(...documents.map(({ createdAt }) => createdAt)) + 1;
  const trials = lines
    .filter((line) => line.type === "case")
    .flatMap(({ query, project, gold }, at): ReadonlyArray<Trial> => {
      const others = projects.filter((one) => one !== project);
      const common = { message: query, origin: "locomo", fold: projects.indexOf(project) % FOLDS, now } as const;
      const own = gold.map(({ documentId }) => documentId);
      return [
        { ...common, intent: ASKS_HISTORY, set: "locomo questions", project, documents: own },
        { ...common, intent: {}, set: "locomo, unrelated", project: others[at % others.length] ?? "", marked: null },
      ];
    });
  return { name: "locomo", documents, trials };
});

const STRANGERS_ASKED = 250;

/** The history, with messages of another put to it too. */
export const withStrangers = (history: History, strangers: ReadonlyArray<Wording>): History => {
  const [{ project = "", now = 0 } = {}] = history.trials;
  const set = `unrelated, asked of ${history.name}`;
  const asked = spread(strangers, STRANGERS_ASKED).map(
    ({ message, origin, fold }): Trial => ({ message, origin, fold, intent: {}, set, project, now, marked: null }),
  );
  return { ...history, trials: [...history.trials, ...asked] };
};
