/**
 * What a message is after, from its wording alone: four logistic models over its common words and their pairs. The
 * intent decides whether to search, and counts as evidence. No wording brings a hint about by itself.
 */
import { type Features, scoreOf, type Weights } from "../../text/linear-model.js";

/** As log odds. */
export interface Intent {
  /** It asks something that the project's history could answer. */
  readonly history: number;
  /** All that it asks is what was said or done, so the answer needs no warning that it may be outdated. */
  readonly onlyPast: number;
  /** It is only about how things stand now, which no history tells. */
  readonly onlyPresent: number;
  /** It is new work, for which earlier talk of its names may matter. */
  readonly work: number;
}

/** The words that the models know are those that have a weight of their own in `history`. */
export type IntentModel = Readonly<Record<keyof Intent, Weights>>;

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

/** What stands for a word that the models do not know. */
const shapeOf = (word: string): string => {
  if (/\p{Ll}\p{Lu}|[_./\d]/u.test(word)) return "<code>";
  return `<${/(?:ed|ing)$/.exec(word)?.[0] ?? "word"}>`;
};

export const wordingFeatures = (message: string, isKnown: (word: string) => boolean): Features => {
  const clauses = clausesOf(message);
  const features: Record<string, number> = { "<bias>": 1, [`<clauses ${Math.min(4, clauses.length)}>`]: 1 };
  for (const [number, clause] of clauses.entries()) {
    let previous = "^";
    for (const word of wordsOf(clause)) {
      const lower = word.toLowerCase().replace("？", "?");
      const token = isKnown(lower) ? lower : shapeOf(word);
      for (const name of [token, shapeOf(word), `${previous} ${token}`]) features[name] = 1;
      // A second clause that opens with "is" or "check" turns from the past to the present.
      if (number > 0 && /^(?:\^|and|,)$/.test(previous)) features[`<later> ${token}`] = 1;
      previous = token;
    }
    features[`${previous} $`] = 1;
  }
  return features;
};

/** Of the words of an English message, at least this share is known. */
const LEAST_KNOWN = 0.25;

/** In log odds, about one in twenty. */
const LEAST_NEED = Math.log(0.05 / 0.95);
const OPENING_WORDS = 6;

export const intentOf = (message: string, model: IntentModel): Intent => {
  const isKnown = (word: string): boolean => Object.hasOwn(model.history, word);
  const featuresOf = (text: string): Features => wordingFeatures(text, isKnown);
  const [features, clauses] = [featuresOf(message), clausesOf(message)];
  // One clause about the present is enough, however plainly the others look back.
  const parts = clauses.length > 1 ? clauses.map(featuresOf) : [];
  // In another language the models know next to no word, and a question mark leaves it to the evidence.
  const words = wordsOf(edgesOf(message).toLowerCase()).filter((word) => /\p{L}/u.test(word));
  const isForeignQuestion = /[?？]/.test(message) && words.filter(isKnown).length < LEAST_KNOWN * words.length;
  // A question that opens by looking back is searched for, whatever words it goes on to quote.
  const opening = `${words.slice(0, OPENING_WORDS).join(" ")}?`;
  const opensLookingBack = /[?？]\s*$/.test(message.slice(-EDGE)) && scoreOf(model.history, featuresOf(opening)) > 0;
  const leastHistory = opensLookingBack ? LEAST_NEED : Number.NEGATIVE_INFINITY;
  return {
    history: Math.max(scoreOf(model.history, features), isForeignQuestion ? 0 : leastHistory),
    onlyPast: Math.min(...[features, ...parts].map((part) => scoreOf(model.onlyPast, part))),
    onlyPresent: scoreOf(model.onlyPresent, features),
    work: scoreOf(model.work, features),
  };
};

/** Most messages plainly neither ask about history nor are new work, and are not searched for. */
export const mayNeedHistory = ({ history, work }: Intent): boolean => Math.max(history, work) >= LEAST_NEED;
