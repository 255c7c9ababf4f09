/** What the assistant's turn before a user's message left open, and what it said that the message might contradict. */
import { isStopWord } from "../stop-words.js";
import { stemOf } from "../words.js";
import { NEGATION, QUESTION_MARK } from "./forms.js";
import { NAME, proseOf, wordsOf } from "./prose.js";

/** What a text speaks of, as stems without the function words. */
export interface Topics {
  readonly named: ReadonlySet<string>;
  /** Those that closely follow a negation. */
  readonly denied: ReadonlySet<string>;
}

const NEGATES = new RegExp(`^(?:${NEGATION})$`);
/** A negation bears on so many words after it. */
const NEGATION_REACH = 4;

const stemsOf = (words: ReadonlyArray<string>): ReadonlyArray<string> =>
  words.filter((word) => word !== NAME && !isStopWord(word) && !NEGATES.test(word)).map(stemOf);

const deniedIn = (words: ReadonlyArray<string>): ReadonlyArray<string> =>
  words.flatMap((word, at) => (NEGATES.test(word) ? stemsOf(words.slice(at + 1, at + 1 + NEGATION_REACH)) : []));

/** Of the words of each sentence or clause. */
export const topicsOf = (sentences: ReadonlyArray<ReadonlyArray<string>>): Topics => ({
  named: new Set(sentences.flatMap(stemsOf)),
  denied: new Set(sentences.flatMap(deniedIn)),
});

export interface TurnBefore extends Topics {
  /** Whether it asks for a choice, asks yes or no, was in the middle of its work, or only reports. */
  readonly kind: "choice" | "offer" | "work" | "report" | "none";
  readonly size: "none" | "short" | "long";
  /** The stems near its end, where it names its options. */
  readonly closing: ReadonlySet<string>;
}

/** An assistant puts its question last. */
const CLOSING_SENTENCES = 6;
const SHORT_TURN = 250;
const ALTERNATIVES = /\b(?:or|which|prefer\w*|options?|rather)\b/;
const SECOND_ITEM = /^[^\w\n]*(?:option\W+)?[2b]\b[.):*]/im;
const SECOND_OPTION = /\boption\W+[2b]\b/i;
const ANNOUNCES = /:$|\blet me (?!know)/;

const kindOf = (text: string, closing: ReadonlyArray<string>): TurnBefore["kind"] => {
  if (text === "") return "none";
  const questions = closing.filter((sentence) => QUESTION_MARK.test(sentence));
  if (questions.some((sentence) => ALTERNATIVES.test(sentence))) return "choice";
  if (SECOND_ITEM.test(text) && (questions.length > 1 || SECOND_OPTION.test(text))) return "choice";
  if (questions.length > 0) return "offer";
  return ANNOUNCES.test(closing.at(-1) ?? "") ? "work" : "report";
};

export const turnBefore = (text: string): TurnBefore => {
  const { sentences } = proseOf(text);
  const words = sentences.map(wordsOf);
  return {
    ...topicsOf(words),
    kind: kindOf(text, sentences.slice(-CLOSING_SENTENCES)),
    size: text === "" ? "none" : text.length > SHORT_TURN ? "long" : "short",
    closing: new Set(words.slice(-CLOSING_SENTENCES).flatMap(stemsOf)),
  };
};
