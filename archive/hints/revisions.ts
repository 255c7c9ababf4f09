/** Whether a later source revises an earlier one. Few writers mark what they supersede, so the texts must tell. */
import { termsOf } from "../../text/words.js";
import type { ChosenExcerpt, WindowText } from "../search/search.js";
import { overlapOf } from "./evidence.js";
import { isToolOutput } from "./policy.js";
import { type MessageSubject, withoutFraming } from "./subject.js";

export interface Statement {
  readonly window: WindowText;
  readonly excerpt: ChosenExcerpt;
}

const REVISES =
  /\b(?:no longer|from now on|correction|scratch that|(?:chang|rais|lower|switch|mov|bump|revert|increas|reduc)ed\b[^.]* to)\b/i;
/** A heading or an item of a list. Summaries repeat earlier sentences in this form, and change nothing. */
const LISTED = /^(?:[-*#]|\d+\. )/;
/** The share of their terms that two sentences have in common when one restates the other. */
const RESTATED = 0.6;

const sentenceOf = ({ window, excerpt: { core } }: Statement): string => window.text.slice(core.start, core.end);

const isWord = (term: string): boolean => !/^\d+$/.test(term);

export const termsIn = (statement: Statement): ReadonlySet<string> =>
  new Set(termsOf(withoutFraming(sentenceOf(statement))));

const MARKS = 2;

/**
 * Two lists of terms, of which a restatement has at least one whole: what the statement has of the message, with its
 * first other words and with its last. The value that changes stands in only one place.
 */
export const marksOf = (subject: MessageSubject, statement: Statement): ReadonlyArray<ReadonlyArray<string>> => {
  const terms = [...termsIn(statement)].filter(isWord);
  const [asked, own] = [terms.filter((term) => subject.has(term)), terms.filter((term) => !subject.has(term))];
  return own.length === 0 ? [] : [own.slice(0, MARKS), own.slice(-MARKS)].map((marks) => [...asked, ...marks]);
};

/** It has all that the earlier one has of the message, and restates it with another value or says that it changes it. */
const revises = (subject: MessageSubject, later: Statement, earlier: Statement): boolean => {
  const [{ fields }, { fields: earlierFields }] = [later.window.record, earlier.window.record];
  if (fields.createdAt <= earlierFields.createdAt || isToolOutput(fields)) return false;
  if (fields.kind === "thinking" || LISTED.test(sentenceOf(later))) return false;
  const [now, before] = [termsIn(later), termsIn(earlier)];
  // In "Is the limit still 4?", the number is what may have been revised.
  const asked = [...before].filter((term) => subject.has(term) && isWord(term));
  if (!asked.every((term) => now.has(term))) return false;
  const weightOf = (terms: Iterable<string>): number =>
    [...terms].flatMap((term) => subject.get(term) ?? []).reduce((sum, one) => sum + (one.isKnown ? one.weight : 0), 0);
  // A later source that shares only a name with the message may correct something else about that name.
  const isSameMatter = weightOf(asked) >= RESTATED * weightOf([...subject.keys()].filter(isWord));
  return overlapOf(now, before) >= RESTATED || (isSameMatter && REVISES.test(sentenceOf(later)));
};

export const latestRevision = (subject: MessageSubject, best: Statement, others: ReadonlyArray<Statement>): Statement =>
  others.reduce((held, other) => (revises(subject, other, held) ? other : held), best);
