/** Which of several sources that answer equally well has the last word. */
import { termsOf } from "../../text/words.js";
import { isEverydayTerm } from "./everyday-words.js";
import type { Evidence } from "./evidence.js";
import { sentencesOf } from "./excerpt.js";
import { isToolOutput } from "./standing.js";
import { type Subject, withoutFraming } from "./subject.js";

const REVISES =
  /\b(?:instead|no longer|from now on|correction|scratch that|update:|(?:chang|rais|lower|switch|mov|bump|revert|increas|reduc|replac)ed\b[^.]* (?:to|from|with))\b/i;
/** The share of their terms that two sentences have in common when one restates the other. */
const RESTATED = 0.6;
/** A revision may lack the question that lent weight to what it revises, so this share of that confidence is enough. */
const COMPARABLE = 0.6;

const timeOf = ({ source }: Evidence): number => source.record.fields.createdAt;

/** Of its sentences, the one that holds most of the subject. */
const statementOf = ({ excerpt }: Evidence, subject: Subject): ReadonlySet<string> => {
  const weightOf = (terms: ReadonlySet<string>): number =>
    [...terms].reduce((sum, term) => sum + (subject.get(term)?.weight ?? 0), 0);
  return sentencesOf(excerpt)
    .map((sentence): ReadonlySet<string> => new Set(termsOf(withoutFraming(sentence))))
    .reduce((best, terms) => (weightOf(terms) > weightOf(best) ? terms : best), new Set());
};

/** It is about all that the earlier one is about, and either says that it changes it or says it again with another value. */
const overrides = (later: Evidence, earlier: Evidence, subject: Subject): boolean => {
  if (timeOf(later) <= timeOf(earlier) || isToolOutput(later.source.record.fields)) return false;
  if (later.confidence < COMPARABLE * earlier.confidence) return false;
  const [now, before] = [statementOf(later, subject), statementOf(earlier, subject)];
  const lost = [...before].filter((term) => !now.has(term));
  if (lost.some((term) => subject.has(term) && !isEverydayTerm(term))) return false;
  const isRestated = before.size - lost.length >= RESTATED * Math.max(now.size, before.size);
  return isRestated || REVISES.test(later.excerpt);
};

/** Few writers mark what they supersede, so the texts must tell. */
export const standingWord = (best: Evidence, all: ReadonlyArray<Evidence>, subject: Subject): Evidence =>
  all.reduce((held, other) => (overrides(other, held, subject) ? other : held), best);
