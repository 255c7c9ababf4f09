/** Which of several sources that answer equally well has the last word. */
import { termsOf } from "../../text/words.js";
import { type Compound, hasCompound } from "./compounds.js";
import { isEverydayTerm } from "./everyday-words.js";
import type { Evidence } from "./evidence.js";
import { sentencesOf } from "./excerpt.js";
import { isToolOutput } from "./standing.js";
import { type Subject, withoutFraming } from "./subject.js";

const REVISES =
  /\b(?:instead|no longer|from now on|correction|scratch that|update:|(?:chang|rais|lower|switch|mov|bump|revert|increas|reduc|replac)ed\b[^.]* (?:to|from|with))\b/i;
/** The share of their terms that two sentences have in common when one restates the other. */
const RESTATED = 0.6;
/** A revision may lack the question that lent weight to what it revises, so each counts by its own words. */
const COMPARABLE = 0.6;

const timeOf = ({ source }: Evidence): number => source.record.fields.createdAt;

const termsIn = (sentence: string): ReadonlySet<string> => new Set(termsOf(withoutFraming(sentence)));

/** Of its sentences, the one that holds most of the subject. */
export const statementOf = ({ excerpt }: Evidence, subject: Subject): string => {
  const weightOf = (sentence: string): number =>
    [...termsIn(sentence)].reduce((sum, term) => sum + (subject.get(term)?.weight ?? 0), 0);
  return sentencesOf(excerpt).reduce((best, sentence) => (weightOf(sentence) > weightOf(best) ? sentence : best), "");
};

/** It is about all that the earlier one is about, and either says that it changes it or says it again with another value. */
const overrides = (
  later: Evidence,
  earlier: Evidence,
  subject: Subject,
  compounds: ReadonlyArray<Compound>,
): boolean => {
  if (timeOf(later) <= timeOf(earlier) || isToolOutput(later.source.record.fields)) return false;
  if (later.own < COMPARABLE * earlier.own) return false;
  const said = statementOf(earlier, subject);
  const [now, before] = [termsIn(statementOf(later, subject)), termsIn(said)];
  const lost = [...before].filter((term) => !now.has(term));
  // Half of a name counts, however common, where the name stood whole, and otherwise not at all.
  const tells = (term: string): boolean => {
    const names = compounds.filter((name) => name.includes(term));
    return names.length > 0
      ? names.some((name) => hasCompound(said, name))
      : subject.has(term) && !isEverydayTerm(term);
  };
  if (lost.some(tells)) return false;
  const isRestated = before.size - lost.length >= RESTATED * Math.max(now.size, before.size);
  // Where the earlier one has little more of the message than a name, a correction may be about anything else of that name.
  const isSameMatter =
    later.own >= COMPARABLE * earlier.confidence ||
    [...before].some((term) => now.has(term) && !subject.has(term) && !isEverydayTerm(term));
  return isRestated || (isSameMatter && REVISES.test(later.excerpt));
};

/** Few writers mark what they supersede, so the texts must tell. */
export const standingWord = (
  best: Evidence,
  all: ReadonlyArray<Evidence>,
  subject: Subject,
  compounds: ReadonlyArray<Compound>,
): Evidence => all.reduce((held, other) => (overrides(other, held, subject, compounds) ? other : held), best);
