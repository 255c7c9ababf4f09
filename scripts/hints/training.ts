/** All that hints are fitted on: the histories with their trials, and the wordings that teach intent. */
import { Array as Arrays, Effect, Schema } from "effect";
import { classOf, clausesOf, wordsOf } from "../../archive/hints/intent.js";
import { FROZEN_HINTS } from "../../corpus-gen/hints/suite.js";
import { Random } from "../../corpus-gen/random.js";
import { RESERVES, readReserve } from "../../corpus-gen/reserves.js";
import type { InputError } from "../../schemas/input-error.js";
import { archivesOfNotes, type Suite, suiteOf, youngArchiveOf } from "./generated.js";
import {
  ASKS_BOTH,
  ASKS_PAST,
  ASKS_PRESENT,
  codingHistory,
  FOLDS,
  foldOf,
  furtherLabels,
  type History,
  locomo,
  NEEDS_NOTHING,
  NEW_WORK,
  type Wording,
  withStrangers,
} from "./histories.js";

const WHOLE_MESSAGES = {
  past: ASKS_PAST,
  both: ASKS_BOTH,
  work: NEW_WORK,
  present: ASKS_PRESENT,
  nothing: NEEDS_NOTHING,
};

/**
 * Besides whole messages there are parts. A `lead-in` may come before a question and changes nothing, a `report` states
 * what was once settled, and a `check` stands around `<q>` and asks whether that still holds.
 */
const Written = Schema.Struct({
  intent: Schema.Literal("past", "both", "work", "present", "nothing", "lead-in", "report", "check"),
  message: Schema.String,
});

/** How many messages are made of each part. */
const USES_OF_PART = 4;

/** The clauses that a check adds to its question. */
const clausesOfCheck = (check: string, from: Pick<Wording, "origin" | "fold">): ReadonlyArray<Wording> =>
  clausesOf(check.replace(/<q>,?/, "\n<q>\n")).flatMap((clause, at, { length }) =>
    clause === "<q>" ? [] : [{ ...from, message: clause, intent: { checks: true }, isLast: at === length - 1 }],
  );

/** No clause of a question about the past is a check, wherever it stands, and a question about the present is one. */
const clausesOfWhole = (one: Wording): ReadonlyArray<Wording> => {
  const clauses = clausesOf(one.message);
  const checks = one.intent.onlyPresent === true;
  if (clauses.length === 1 && (checks || one.intent.onlyPast))
    return [true, false].map((isLast) => ({ ...one, intent: { checks }, isLast }));
  if (!one.intent.onlyPast) return [];
  return clauses.map((message, at) => ({ ...one, message, intent: { checks }, isLast: at === clauses.length - 1 }));
};

/** Real questions are labelled only as needing history. One that asks in the past tense and no other is about the past. */
const withTense = (one: Wording): Wording => {
  const classes = wordsOf(one.message).map(classOf);
  const isPast =
    classes[0] === "<wh>" &&
    classes.includes("<was>") &&
    !classes.some((name) => name === "<is>" || name === "<would>");
  const isOpen =
    one.intent.history === true && one.intent.onlyPast === undefined && clausesOf(one.message).length === 1;
  return isPast && isOpen ? { ...one, intent: { ...one.intent, onlyPast: true } } : one;
};

const writtenWordings = (lines: ReadonlyArray<typeof Written.Type>): ReadonlyArray<Wording> => {
  const random = new Random(1, "hint-wordings");
  const all = (kind: string): ReadonlyArray<string> =>
    lines.flatMap(({ intent, message }) => (intent === kind ? [message] : []));
  const some = (texts: ReadonlyArray<string>): ReadonlyArray<string> => random.shuffled(texts).slice(0, USES_OF_PART);
  const written = (message: string, intent: Wording["intent"]): Wording => ({
    message,
    intent,
    origin: "written",
    fold: foldOf(message),
  });
  const questions = all("past").filter((one) => /^\p{Lu}[^.]*\?$/u.test(one));
  const followUps = all("check").filter((one) => /^<q> \p{Lu}.*\?$/u.test(one));
  return [
    ...Object.entries(WHOLE_MESSAGES).flatMap(([kind, intent]) => all(kind).map((one) => written(one, intent))),
    ...all("lead-in").flatMap((leadIn) => some(all("past")).map((one) => written(`${leadIn} ${one}`, ASKS_PAST))),
    ...all("report").flatMap((report) => some(followUps).map((one) => written(one.replace("<q>", report), ASKS_BOTH))),
    ...all("check").flatMap((check) => [
      ...clausesOfCheck(check, { origin: "written", fold: foldOf(check) }),
      ...some(questions)
        .slice(USES_OF_PART / 2)
        .map((one) => written(check.replace("<q>", one).replace(/\?(?=,| \p{Ll})/u, ""), ASKS_BOTH)),
    ]),
  ];
};

export interface TrainingData {
  /** The coding history first. */
  readonly histories: Arrays.NonEmptyReadonlyArray<History>;
  /** Those of the histories that are whole generated suites. */
  readonly suites: ReadonlyArray<Suite>;
  readonly wordings: ReadonlyArray<Wording>;
}

/** How many remarks a young archive has about each service. */
const REMARKS = [0, 6];

/** Of the reserves only those marked for fitting are taken, which are regression cases. */
export const trainingData: Effect.Effect<TrainingData, InputError> = Effect.gen(function* () {
  const [coding, chats] = [yield* codingHistory, yield* locomo];
  const reserves = RESERVES.filter(({ isFitted }) => isFitted).map(({ name, seed }) => ({
    name,
    seed,
    wordings: readReserve(name).hints,
  }));
  const suites = [...Object.values(FROZEN_HINTS), ...reserves].map((recipe, at) => suiteOf(recipe, at % FOLDS));
  const young = suites.flatMap((suite) => REMARKS.map((remarks) => youngArchiveOf(suite, remarks)));
  const ofSuites = suites.flatMap(({ wordings }) => wordings);
  const messages = [
    ...coding.trials,
    ...coding.prompts,
    ...chats.trials,
    ...ofSuites,
    ...writtenWordings(yield* furtherLabels("intents", Written)),
  ];
  return {
    histories: Arrays.prepend(
      [withStrangers(chats, coding.prompts), ...suites, ...young, ...(yield* archivesOfNotes)],
      withStrangers(coding, ofSuites),
    ),
    suites,
    wordings: [
      ...messages.filter(({ intent }) => Object.keys(intent).length > 0).map(withTense),
      ...messages.flatMap(clausesOfWhole),
      ...suites.flatMap(({ recipe, fold }) =>
        recipe.wordings.presentChecks.flatMap((check) => clausesOfCheck(check, { origin: "generated", fold })),
      ),
    ],
  };
});
