/** The histories that hints are fitted on, and the messages that are put to each, with what each should get. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Array as Arrays, Effect, Schema, Stream } from "effect";
import type { Intent } from "../../archive/hints/intent.js";
import { NOW } from "../../corpus-gen/hints/script.js";
import { FROZEN_HINTS, type HintRecipe, hintSuite } from "../../corpus-gen/hints/suite.js";
import { RESERVES, readReserve } from "../../corpus-gen/reserves.js";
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
  readonly intent: Partial<Record<keyof Intent, boolean>>;
  /** Who wrote it. A word that only one origin uses belongs to that origin's subject, and gets no weight. */
  readonly origin: "coding" | "prompts" | "locomo" | "generated" | "written";
  /** Messages of one session, conversation or set of wordings are held out together. */
  readonly fold: number;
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

const foldOf = (group: string): number => Number.parseInt(hashText(group).slice(0, 8), 16) % FOLDS;

/** About `count` of the items, evenly spread. */
const spread = <A>(items: ReadonlyArray<A>, count: number): ReadonlyArray<A> =>
  items.filter((_, at) => at % Math.ceil(items.length / count) === 0);

const collected = <A, E>(stream: Stream.Stream<A, E>): Effect.Effect<ReadonlyArray<A>, E> =>
  Effect.map(Stream.runCollect(stream), (all) => [...all]);

const cached = (name: string): Effect.Effect<string, InputError> =>
  Effect.flatMap(findCached(name), (found) =>
    found
      ? Effect.succeed(found.path)
      : new InputError({ path: name, reason: `is not at hand; get it with: recallgate datasets get ${name}` }),
  );

const ASKS_HISTORY = { history: true, onlyPresent: false, work: false };
const NEEDS_NOTHING = { history: false, onlyPast: false, work: false };
const ASKS_PRESENT = { ...NEEDS_NOTHING, onlyPresent: true };
const NEW_WORK = { history: false, onlyPast: false, work: true };
const ASKS_BOTH = { ...ASKS_HISTORY, onlyPast: false };
const ASKS_PAST = { ...ASKS_HISTORY, onlyPast: true };

const SealedQuestion = Schema.Struct({ ...CodingQuestion.fields, answers: Schema.Array(SealedAnswer) });

const furtherLabels = <A, I>(name: string, schema: Schema.Schema<A, I>): Effect.Effect<ReadonlyArray<A>, InputError> =>
  collected(decodeRecords(packagePath("fixtures", "hints", `${name}.jsonl`), schema));

const PROMPTS_ASKED = 300;

/**
 * The gates' questions and negatives are asked of the largest project, and the further ones of the others. What users
 * typed in those others is asked of the largest, where it is about a conversation that is not there.
 */
const codingHistory: Effect.Effect<History & { readonly prompts: ReadonlyArray<Wording> }, InputError> = Effect.gen(
  function* () {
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
  },
);

/** Each question is asked of its own conversation, and of another. */
const locomo: Effect.Effect<History, InputError> = Effect.gen(function* () {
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

/** By the last tag of a generated case. Other cases test the policy, or have no label that a model could learn. */
const GENERATED_INTENTS: Readonly<Record<string, Wording["intent"]>> = {
  need: ASKS_PAST,
  tool: ASKS_PAST,
  mixed: ASKS_BOTH,
  concept: NEW_WORK,
  "current-only": ASKS_PRESENT,
  irrelevant: {},
  "near-miss": {},
};

/** A suite's projects have the same wordings, so every third case is asked, and the others only teach intent. */
const generated = (
  recipe: HintRecipe,
  fold: number,
): History & { readonly wordings: ReadonlyArray<Trial>; readonly checks: ReadonlyArray<Wording> } => {
  const { documents, cases } = hintSuite(recipe);
  const labelled = cases.flatMap(({ tags, message, project, concept }, at): ReadonlyArray<Trial> => {
    const tag = tags.at(-1) ?? "";
    const isUnrelated = recipe.wordings.irrelevant.includes(message);
    const intent = isUnrelated ? NEEDS_NOTHING : tag === "irrelevant" ? ASKS_HISTORY : GENERATED_INTENTS[tag];
    if (intent === undefined || tags.includes("stale")) return [];
    // A case of routing follows the need for the same fact.
    const gold = cases[tag === "mixed" ? at - 1 : at]?.gold;
    const truth = gold && { answers: [gold.answer], documents: [gold.source] };
    const set = `generated ${tag === "tool" ? "need" : tag}`;
    return [{ message, intent, origin: "generated", fold, set, project, now: NOW, marked: concept ?? null, ...truth }];
  });
  const trials = labelled.filter(({ set }, at) => at % 3 === 0 || set === "generated near-miss");
  const checks = recipe.wordings.presentChecks.map(
    (check): Wording => ({ message: check.replace("<q>", ""), intent: NEEDS_NOTHING, origin: "generated", fold }),
  );
  return { name: recipe.name, documents, trials, wordings: labelled, checks };
};

const SMALL = { facts: 10, unanswerable: 16, concepts: 4 };

/** A store in its first days, whose counts say little: a few of a suite's facts and names, and questions about others. */
const small = ({ name, documents, wordings }: ReturnType<typeof generated>): History => {
  const ofFirst = (set: string): ReadonlyArray<Trial> =>
    wordings.filter((one) => one.set === `generated ${set}` && one.project === wordings[0]?.project);
  const needs = ofFirst("need");
  const [told, untold] = [needs.slice(0, SMALL.facts), spread(needs.slice(SMALL.facts), SMALL.unanswerable)];
  const mixed = ofFirst("mixed").filter((one) => told.some(({ documents }) => `${documents}` === `${one.documents}`));
  const concepts = spread(ofFirst("concept"), SMALL.concepts);
  const sources = [
    ...told.map((need) => documents.find(({ id }) => need.documents?.includes(id))),
    ...concepts.map(({ marked }) => documents.find(({ text }) => marked && text.includes(marked))),
  ];
  const trials = [
    ...[...told, ...mixed, ...concepts].map((one) => ({ ...one, set: one.set.replace("generated", "small store,") })),
    ...untold.map(({ answers: _, documents: __, ...one }) => ({ ...one, set: "small store, unanswerable" })),
  ];
  const kept = documents.filter(({ session }) => sources.some((source) => source?.session === session));
  return { name: `small-${name}`, documents: kept, trials };
};

const WRITTEN_INTENTS = {
  past: ASKS_PAST,
  both: ASKS_BOTH,
  work: NEW_WORK,
  present: ASKS_PRESENT,
  nothing: NEEDS_NOTHING,
};
const WrittenMessage = Schema.Struct({
  intent: Schema.Literal("past", "both", "work", "present", "nothing"),
  message: Schema.String,
});

const STRANGERS_ASKED = 250;

/** The history, with messages of another put to it too. */
const withStrangers = (history: History, strangers: ReadonlyArray<Wording>): History => {
  const [{ project = "", now = 0 } = {}] = history.trials;
  const set = `unrelated, asked of ${history.name}`;
  const asked = spread(strangers, STRANGERS_ASKED).map(
    ({ message, origin, fold }): Trial => ({ message, origin, fold, intent: {}, set, project, now, marked: null }),
  );
  return { ...history, trials: [...history.trials, ...asked] };
};

export interface TrainingData {
  /** The coding history first. */
  readonly histories: Arrays.NonEmptyReadonlyArray<History>;
  readonly wordings: ReadonlyArray<Wording>;
}

/** Of the reserves only the spent ones are taken, which are regression cases. */
export const trainingData: Effect.Effect<TrainingData, InputError> = Effect.gen(function* () {
  const [coding, chats] = [yield* codingHistory, yield* locomo];
  const spent = RESERVES.filter(({ isSpent }) => isSpent).map(({ name, seed }) => ({
    name,
    seed,
    wordings: readReserve(name).hints,
  }));
  const suites = [...Object.values(FROZEN_HINTS), ...spent].map((recipe, at) => generated(recipe, at % FOLDS));
  const written = (yield* furtherLabels("intents", WrittenMessage)).map(
    ({ intent, message }): Wording => ({
      message,
      intent: WRITTEN_INTENTS[intent],
      origin: "written",
      fold: foldOf(message),
    }),
  );
  const ofSuites = suites.flatMap(({ wordings }) => wordings);
  return {
    histories: Arrays.prepend(
      [withStrangers(chats, coding.prompts), ...suites, ...suites.map(small)],
      withStrangers(coding, ofSuites),
    ),
    wordings: [
      ...coding.trials,
      ...coding.prompts,
      ...chats.trials,
      ...ofSuites,
      ...suites.flatMap(({ checks }) => checks),
      ...written,
    ],
  };
});
