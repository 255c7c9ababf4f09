/**
 * How well the archive answers a message. Search always has a best hit; this asks how much of the message's weight the
 * excerpt that would be shown accounts for (its coverage), and how far it stands above the next source. Of sources that
 * answer alike, it finds the one that revises the others.
 */
import type { DocumentFields } from "../../schemas/document.js";
import { relationsOf } from "../../text/relations.js";
import { RAW_WORD, termsOf } from "../../text/words.js";
import { occurrencesIn, type WindowText } from "../search/search.js";
import { isEverydayTerm, isFraming } from "./everyday-words.js";
import { discountFor, hasCompound } from "./names.js";
import { isEcho, isToolOutput } from "./policy.js";
import { excerptOf, sentencesOf } from "./render.js";
import type { Inquiry, RetrievedWindow } from "./retrieval.js";
import { type MessageSubject, unknownNameCount, weightsOf, withoutFraming } from "./subject.js";

export interface HintEvidence {
  readonly source: WindowText;
  /** What would be shown of it. */
  readonly excerpt: string;
  /** The message's terms that count for it. */
  readonly covers: ReadonlySet<string>;
  /** Its coverage without what the turn before lends. */
  readonly own: number;
  /** From 0 to 1. */
  readonly confidence: number;
}

/** What a default budget leaves for an excerpt. HintEvidence is weighed on that much, whatever the budget. */
const EXCERPT_TOKENS = 92;

/** What a term counts for, by where it is found. In the excerpt's statements, its author or its date it counts 1. */
const CREDIT = { inOwnQuestion: 0.4, inQuestionAnswered: 0.85, inTurnBefore: 0.5, inRestOfWindow: 0.4 };
/** What a missing term costs outside the clauses that history could answer. */
const ASIDE = 0.2;
/**
 * A source is close once it holds this many of the message's terms, an everyday one counting half. A word that history
 * lacks is then probably the asker's synonym, and only this share of its weight counts as missing.
 */
const CLOSE = { terms: 3, unknown: 0.4 };
/** Weight that no source can cover, so that one or two chance words prove little. */
const DOUBT = { shared: 0.15, tense: 0.2, none: 0.45 };
/** How much the search's own order counts beside coverage. */
const RANK_SHARE = 0.5;
/** How much a lead over the next source adds to the confidence. */
const MARGIN_SHARE = 0.3;
/** The confidence is multiplied by this for each name that the project has never used. */
const PER_UNKNOWN_NAME = 0.6;
/** Tool output and reasoning hold many words by chance, and seldom a conclusion. */
const UNSPOKEN = 0.85;
/** A reply that covers this share of what its prompt does, in its own words, is the outcome and replaces the prompt. */
const TAKEN_UP = 0.7;

/** Of two sources with the same words, one that says how things are goes before one that lists work done on them. */
const WORK_REPORT = 0.2;

const VALUE = /\w*[\d_]\w*|(?<=[\p{L},] |[`"/])\p{Lu}\w+|(?<=[`"/])\w+|\b[a-z]+[A-Z]\w+/gu;
const SHORT_PROMPT = 400;
const LENDING_SENTENCES = 4;

const MONTH_AND_YEAR = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

const asks = (sentence: string, role: string | undefined): boolean =>
  /[?？]$/.test(sentence) || (role === "user" && relationsOf(role, sentence).includes("question"));

type Credits = ReadonlyMap<string, number>;
type CreditedTexts = ReadonlyArray<readonly [text: string, credit: number]>;

/** Each term's best share among the texts, or what it has already. */
const credited = (texts: CreditedTexts, weights: Credits, already: Credits = new Map()): Credits => {
  const credits = new Map(already);
  for (const [text, share] of texts)
    for (const { term } of occurrencesIn(text, weights)) credits.set(term, Math.max(share, credits.get(term) ?? 0));
  return credits;
};

/** The last sentences of the turn before, each with the credit that its terms lend to the source. */
const lentBy = (before: WindowText | undefined, fields: DocumentFields): CreditedTexts => {
  if (before === undefined || isToolOutput(fields)) return [];
  const isReply =
    before.record.fields.role === "user" && fields.role === "assistant" && before.text.length < SHORT_PROMPT;
  return sentencesOf(before.text)
    .slice(-LENDING_SENTENCES)
    .map((one) => [one, isReply || asks(one, undefined) ? CREDIT.inQuestionAnswered : CREDIT.inTurnBefore]);
};

const coverageOf = (subject: MessageSubject, credits: ReadonlyMap<string, number>, doubt: number): number => {
  const held = [...credits].flatMap(([term, credit]) => (credit === 1 ? [term] : []));
  const isClose = held.length - held.filter(isEverydayTerm).length / 2 >= CLOSE.terms;
  let [covered, whole] = [0, doubt];
  for (const [term, { weight, inFocus, isKnown, isName }] of subject) {
    const credit = credits.get(term) ?? 0;
    covered += weight * credit;
    const isOwnWord = isClose && !isKnown && !isName;
    whole += weight * (inFocus ? 1 : Math.max(credit, ASIDE)) * (isOwnWord ? CLOSE.unknown : 1);
  }
  return covered / whole;
};

const isWorkReport = (excerpt: string, { role }: DocumentFields, weights: Credits): boolean => {
  const [closest = ""] = sentencesOf(excerpt).toSorted(
    (one, other) => occurrencesIn(other, weights).length - occurrencesIn(one, weights).length,
  );
  return role === "assistant" && /^\s*I(?:'ve| have)? (?!decided|settled|picked|agreed)\w+ed\b/.test(closest);
};

/** The words of an excerpt that the message lacks. Without any, it tells the model nothing. */
const newWordsIn = (excerpt: string, subject: MessageSubject): ReadonlyArray<string> =>
  (excerpt.match(RAW_WORD) ?? []).filter(
    (word) => !isFraming(word) && !termsOf(word).every((term) => subject.has(term)),
  );

/** A user's remark that orders, decides and names nothing, such as "the export is slow". The reply has the outcome. */
const onlyRaises = (excerpt: string, newWords: ReadonlyArray<string>): boolean =>
  excerpt.length < SHORT_PROMPT &&
  relationsOf("user", excerpt).every((relation) => relation === "question") &&
  !(excerpt.match(VALUE) ?? []).some((value) => newWords.includes(value));

/** The likeliest source first. */
export const evidenceIn = (inquiry: Inquiry, sources: ReadonlyArray<RetrievedWindow>): ReadonlyArray<HintEvidence> => {
  const { asked, wording, subject, compounds } = inquiry;
  const weights = weightsOf(subject);
  const weighed = sources.flatMap(({ source, before, rank }) => {
    if (isEcho(asked, source)) return [];
    const { start, end } = excerptOf(source.text, weights, EXCERPT_TOKENS);
    const excerpt = source.text.slice(start, end);
    const { fields } = source.record;
    const sentences = sentencesOf(excerpt).map(
      (sentence) => [sentence, asks(sentence, fields.role) ? CREDIT.inOwnQuestion : 1] as const,
    );
    const newWords = newWordsIn(excerpt, subject);
    if (sentences.every(([, share]) => share < 1) || newWords.length === 0) return [];
    const label = `${fields.author ?? ""} ${MONTH_AND_YEAR.format(fields.createdAt)}`;
    const rest = `${source.text.slice(0, start)} ${source.text.slice(end)}`;
    const own = credited([...sentences, [label, 1], [rest, CREDIT.inRestOfWindow]], weights);
    const covered = (credits: Credits): number =>
      (isToolOutput(fields) || fields.kind === "thinking" ? UNSPOKEN : 1) *
      discountFor(compounds, excerpt, before?.text.slice(-SHORT_PROMPT) ?? "", new Set(credits.keys()), subject) *
      coverageOf(subject, credits, DOUBT[wording.past ?? "none"]);
    const credits = credited(lentBy(before, fields), weights, own);
    const [coverage, covers] = [covered(credits), new Set(credits.keys())];
    const merit = coverage + RANK_SHARE * rank - (isWorkReport(excerpt, fields, weights) ? WORK_REPORT : 0);
    return [{ source, before, excerpt, newWords, covers, coverage, own: covered(own), merit }];
  });
  const isTakenUp = ({ source, excerpt, newWords, own }: (typeof weighed)[number]): boolean =>
    source.record.fields.role === "user" &&
    weighed.some(
      (reply) =>
        reply.before === source &&
        reply.source.record.fields.role === "assistant" &&
        (reply.own >= TAKEN_UP * own ||
          (reply.own > 0 && reply.newWords.length > newWords.length && onlyRaises(excerpt, newWords))),
    );
  const ordered = weighed.filter((one) => !isTakenUp(one)).sort((one, other) => other.merit - one.merit);
  const margin = Math.min(0.5, (ordered[0]?.merit ?? 0) - (ordered[1]?.merit ?? 0));
  const trust = PER_UNKNOWN_NAME ** unknownNameCount(subject) * (1 + MARGIN_SHARE * margin);
  return ordered.map((one) => ({ ...one, confidence: Math.min(1, trust * one.coverage) }));
};

const REVISES =
  /\b(?:instead|no longer|from now on|correction|scratch that|update:|(?:chang|rais|lower|switch|mov|bump|revert|increas|reduc|replac)ed\b[^.]* (?:to|from|with))\b/i;
/** The share of their terms that two sentences have in common when one restates the other. */
const RESTATED = 0.6;
/** A revision may lack the question that lent weight to what it revises, so each counts by its own words. */
const COMPARABLE = 0.6;

const timeOf = ({ source }: HintEvidence): number => source.record.fields.createdAt;

const termsIn = (sentence: string): ReadonlySet<string> => new Set(termsOf(withoutFraming(sentence)));

/** Of its sentences, the one that holds most of the subject. */
export const statementOf = ({ excerpt }: HintEvidence, subject: MessageSubject): string => {
  const weightOf = (sentence: string): number =>
    [...termsIn(sentence)].reduce((sum, term) => sum + (subject.get(term)?.weight ?? 0), 0);
  return sentencesOf(excerpt).reduce((best, sentence) => (weightOf(sentence) > weightOf(best) ? sentence : best), "");
};

/** The later source covers the same matter, and either says that it changes it or restates it with another value. */
const overrides = ({ subject, compounds }: Inquiry, later: HintEvidence, earlier: HintEvidence): boolean => {
  if (timeOf(later) <= timeOf(earlier) || isToolOutput(later.source.record.fields)) return false;
  if (later.own < COMPARABLE * earlier.own) return false;
  const said = statementOf(earlier, subject);
  const [now, before] = [termsIn(statementOf(later, subject)), termsIn(said)];
  const lost = [...before].filter((term) => !now.has(term));
  // A term of a compound matters, however common it is, if the earlier statement has the whole compound; else never.
  const matters = (term: string): boolean => {
    const names = compounds.filter((name) => name.includes(term));
    return names.length > 0
      ? names.some((name) => hasCompound(said, name))
      : subject.has(term) && !isEverydayTerm(term);
  };
  if (lost.some(matters)) return false;
  const isRestated = before.size - lost.length >= RESTATED * Math.max(now.size, before.size);
  // A later source that shares little more than a name with the message may correct something else about that name.
  const isSameMatter =
    later.own >= COMPARABLE * earlier.confidence ||
    [...before].some((term) => now.has(term) && !subject.has(term) && !isEverydayTerm(term));
  return isRestated || (isSameMatter && REVISES.test(later.excerpt));
};

/** The best source, or whatever revises it. Few writers mark what they supersede, so the texts must tell. */
export const latestRevision = (inquiry: Inquiry, best: HintEvidence, all: ReadonlyArray<HintEvidence>): HintEvidence =>
  all.reduce((held, other) => (overrides(inquiry, other, held) ? other : held), best);
