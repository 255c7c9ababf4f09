/**
 * What a message is after, from its wording alone: logistic models over its common words, their classes and their pairs.
 * The intent decides whether to search, and counts as evidence. No wording brings a hint about by itself.
 */
import { chanceOf, type Features, scoreOf, type Weights } from "../../text/linear-model.js";
import { baseForm } from "../../text/words.js";

/** What each model says, as log odds. */
export interface IntentScores {
  /** It asks something that the project's history could answer. */
  readonly history: number;
  /** All that it asks is what was said or done, so the answer needs no warning that it may be outdated. */
  readonly onlyPast: number;
  /** It is only about how things stand now, which no history tells. */
  readonly onlyPresent: number;
  /** It is new work, for which earlier talk of its names may matter. */
  readonly work: number;
  /** Of one clause among several: it checks or doubts that the past still holds. */
  readonly checks: number;
}

export interface Intent extends Omit<IntentScores, "checks"> {
  /** Whether a disclosure, and a marker, are likely enough to be looked for. Most messages are worth neither. */
  readonly mayAsk: boolean;
  readonly mayBeWork: boolean;
  /** Each with how much it says of what to look for: 1 for the one that says most. */
  readonly clauses: ReadonlyArray<{ readonly text: string; readonly focus: number }>;
}

/** The words that the models know are those that have a weight of their own in `history`. */
export type IntentModel = Readonly<Record<keyof IntentScores, Weights>>;

/** What is asked stands near the ends of a long message. Between them is a pasted log, if anything. */
const EDGE = 600;

export const edgesOf = (message: string): string =>
  message.length <= 2 * EDGE ? message : `${message.slice(0, EDGE)}\n${message.slice(-EDGE)}`;

const CLAUSE_END = /(?<=[.!?;:])\s+|(?<=[。？！])|\n|\s[—–-]\s|, (?=(?:and|but|or|so|then) )/;

export const clausesOf = (message: string): ReadonlyArray<string> =>
  edgesOf(message)
    .split(CLAUSE_END)
    .filter((clause) => clause.trim() !== "");

/** People leave out apostrophes, so none is kept. */
export const wordsOf = (clause: string): ReadonlyArray<string> =>
  clause.replace(/['’]/g, "").match(/[\p{L}\p{N}_]+(?:[./-][\p{L}\p{N}_]+)*|[?？,]/gu) ?? [];

const CLOSED_CLASSES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "<was>": "did was were had didnt wasnt werent hadnt",
    "<is>": "is are am does do has have isnt arent doesnt dont hasnt havent whats im",
    "<would>": "can could should would will shall might may must",
    "<wh>": "what which why how who whom whose when where",
    "<we>": "we you i",
    "<the>": "the a an our my your",
    "<in>": "in on at for to of from with by about",
    "<mark>": "? ？ ,",
  }).flatMap(([name, words]) => words.split(" ").map((word): [string, string] => [word, name])),
);

/** A class carries what was learnt of some words over to all the others. */
export const classOf = (word: string): string => {
  const lower = word.toLowerCase();
  const closed = CLOSED_CLASSES.get(lower);
  if (closed !== undefined) return closed;
  if (/\p{Ll}\p{Lu}|[_./\d]/u.test(word)) return "<code>";
  if (lower.endsWith("ed") || baseForm(lower) !== lower) return "<ed>";
  return lower.endsWith("ing") ? "<ing>" : "<word>";
};

const TENSES = ["<was>", "<is>", "<would>"];

type IsKnown = (word: string) => boolean;

/** `isLast` is the clause's place in its message. */
export const clauseFeatures = (clause: string, isLast: boolean, isKnown: IsKnown): Features => {
  const words = wordsOf(clause);
  const classes = words.map(classOf);
  const tense = classes.find((one) => TENSES.includes(one)) ?? classes.find((one) => one === "<ed>") ?? "<none>";
  const form = `<${classes[0]} ${tense}>`;
  const features: Record<string, number> = { "<bias>": 1, [form]: 1, [`<last ${isLast}> ${form}`]: 1 };
  let [previous, previousClass, lastWord] = ["^", "^", "^"];
  for (const [at, word] of words.entries()) {
    const [lower, wordClass = ""] = [word.toLowerCase().replace("？", "?"), classes[at]];
    const token = isKnown(lower) ? lower : wordClass;
    features[token] = 1;
    features[`${previous} ${token}`] = 1;
    features[`${previous} ${wordClass}`] = 1;
    features[`${previousClass} ${wordClass}`] = 1;
    if (wordClass !== "<mark>") lastWord = token;
    [previous, previousClass] = [token, wordClass];
  }
  features[`${previous} $`] = 1;
  features[`${lastWord} <end>`] = 1;
  features[`${form} ${classes.findLast((one) => one !== "<mark>")} <end>`] = 1;
  return features;
};

export const clauseRowsOf = (clauses: ReadonlyArray<string>, isKnown: IsKnown): ReadonlyArray<Features> =>
  clauses.map((clause, at) => clauseFeatures(clause, at === clauses.length - 1, isKnown));

/** A message has the features of all its clauses. */
export const messageFeatures = (rows: ReadonlyArray<Features>): Features =>
  Object.assign({ "<bias>": 1, [`<clauses ${Math.min(4, rows.length)}>`]: 1 }, ...rows);

/** Of the words of an English message, at least this share is known. */
const LEAST_KNOWN = 0.25;

const LEAST_CHANCE = { asks: 0.03, isWork: 0.02 };
const OPENING = { words: 6, sure: 0.9 };
/** No clause is ignored: this is added to its chance of being about history, and a check keeps this share. */
const LEAST_FOCUS = 0.2;

export const intentOf = (message: string, model: IntentModel): Intent => {
  const isKnown: IsKnown = (word) => Object.hasOwn(model.history, word);
  const clauses = clausesOf(message);
  const rows = clauseRowsOf(clauses, isKnown);
  const features = messageFeatures(rows);
  const checks = rows.map((row) => (rows.length > 1 ? scoreOf(model.checks, row) : Number.NEGATIVE_INFINITY));
  const focus = rows.map(
    (row, at) =>
      (LEAST_FOCUS + chanceOf(scoreOf(model.history, messageFeatures([row])))) *
      Math.max(LEAST_FOCUS, chanceOf(-(checks[at] ?? 0))),
  );
  const words = wordsOf(edgesOf(message).toLowerCase()).filter((word) => /\p{L}/u.test(word));
  // In another language the models know next to no word, and a question mark leaves it to the evidence.
  const isForeignQuestion = /[?？]/.test(message) && words.filter(isKnown).length < LEAST_KNOWN * words.length;
  // A question that plainly opens by looking back is searched for, whatever words it goes on to quote.
  const opening = messageFeatures(clauseRowsOf([`${words.slice(0, OPENING.words).join(" ")}?`], isKnown));
  const opensLookingBack =
    /[?？]\s*$/.test(message.slice(-EDGE)) && chanceOf(scoreOf(model.history, opening)) > OPENING.sure;
  const history = Math.max(scoreOf(model.history, features), isForeignQuestion ? 0 : Number.NEGATIVE_INFINITY);
  const [onlyPresent, work] = [scoreOf(model.onlyPresent, features), scoreOf(model.work, features)];
  return {
    history,
    onlyPresent,
    work,
    mayAsk: opensLookingBack || chanceOf(history) * chanceOf(-onlyPresent) >= LEAST_CHANCE.asks,
    mayBeWork: chanceOf(work) >= LEAST_CHANCE.isWork,
    // One clause about the present is enough, however plainly the others look back.
    onlyPast: Math.min(scoreOf(model.onlyPast, features), -Math.max(...checks)),
    clauses: clauses.map((text, at) => ({ text, focus: (focus[at] ?? 0) / Math.max(...focus) })),
  };
};
