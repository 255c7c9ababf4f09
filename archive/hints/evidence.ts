/**
 * How well the archive answers a message. Search always has a best hit; this asks how much of the message's weight the
 * excerpt that would be shown accounts for, and how far it stands above the next source.
 */
import { relationsOf } from "../../text/relations.js";
import { termsOf } from "../../text/words.js";
import { occurrencesIn } from "../search/passage.js";
import type { WindowText } from "../search/window-texts.js";
import { excerptOf, sentencesOf } from "./excerpt.js";
import type { Source } from "./sources.js";
import { type Asked, isEcho, isToolOutput } from "./standing.js";
import { type Subject, strangersIn, weightsOf, withoutFraming } from "./subject.js";
import type { Wording } from "./wording.js";

export interface Evidence {
  readonly source: WindowText;
  /** What would be shown of it. */
  readonly excerpt: string;
  /** From 0 to 1. */
  readonly confidence: number;
}

/** What a default budget leaves for an excerpt. Evidence is weighed on that much, whatever the budget. */
const EXCERPT_TOKENS = 92;

/** What a term counts for, by where it is found. In the excerpt's statements, its author or its date it counts 1. */
const CREDIT = { inOwnQuestion: 0.4, inQuestionAnswered: 0.85, inTurnBefore: 0.5, inRestOfWindow: 0.4 };
/** What a missing term costs outside the clauses that history could answer. */
const ASIDE = 0.2;
/** Weight that no source can cover, so that one or two chance words prove little. */
const DOUBT = { shared: 0.15, tense: 0.4, none: 0.7 };
/** How much the search's own order counts beside coverage. */
const RANK_SHARE = 0.5;
const MARGIN_SHARE = 0.3;
const PER_STRANGER = 0.6;
/** Tool output and reasoning hold many words by chance, and seldom a conclusion. */
const UNSPOKEN = 0.85;
/** A reply that covers this share of what its prompt does, in its own words, is the outcome and replaces the prompt. */
const TAKEN_UP = 0.7;

const MONTH_AND_YEAR = new Intl.DateTimeFormat("en", { dateStyle: "long", timeZone: "UTC" });

const asksOrOrders = (sentence: string, role: string | undefined): boolean =>
  /[?？]$/.test(sentence) || (role === "user" && relationsOf(role, sentence).includes("question"));

const creditsOf = (
  source: WindowText,
  excerpt: string,
  before: WindowText | undefined,
  weights: ReadonlyMap<string, number>,
): ReadonlyMap<string, number> => {
  const credits = new Map<string, number>();
  const credit = (text: string, share: number): void => {
    for (const { term } of occurrencesIn(text, weights)) credits.set(term, Math.max(share, credits.get(term) ?? 0));
  };
  const { author = "", role, createdAt } = source.record.fields;
  credit(`${author} ${MONTH_AND_YEAR.format(createdAt).replace(/ \d+,/, "")}`, 1);
  credit(source.text, CREDIT.inRestOfWindow);
  for (const sentence of sentencesOf(excerpt))
    credit(sentence, asksOrOrders(sentence, role) ? CREDIT.inOwnQuestion : 1);
  if (before === undefined || isToolOutput(source.record.fields)) return credits;
  const isReply = before.record.fields.role === "user" && role === "assistant" && before.text.length < 400;
  for (const sentence of sentencesOf(before.text).slice(-4))
    credit(sentence, isReply || asksOrOrders(sentence, undefined) ? CREDIT.inQuestionAnswered : CREDIT.inTurnBefore);
  return credits;
};

const coverageOf = (subject: Subject, credits: ReadonlyMap<string, number>, doubt: number): number => {
  let [covered, whole] = [0, doubt];
  for (const [term, { weight, inFocus }] of subject) {
    const credit = credits.get(term) ?? 0;
    covered += weight * credit;
    whole += weight * (inFocus ? 1 : Math.max(credit, ASIDE));
  }
  return covered / whole;
};

/** An excerpt that only repeats the message's words tells the model nothing. */
const addsNothing = (excerpt: string, subject: Subject): boolean =>
  termsOf(withoutFraming(excerpt)).every((term) => subject.has(term));

/** The likeliest source first. */
export const evidenceIn = (
  sources: ReadonlyArray<Source>,
  asked: Asked,
  wording: Wording,
  subject: Subject,
): ReadonlyArray<Evidence> => {
  const weights = weightsOf(subject);
  const weighed = sources.flatMap(({ source, before, rank }) => {
    if (isEcho(asked, source)) return [];
    const { start, end } = excerptOf(source.text, weights, EXCERPT_TOKENS);
    const excerpt = source.text.slice(start, end);
    const { fields } = source.record;
    const onlyAsks = sentencesOf(excerpt).every((sentence) => asksOrOrders(sentence, fields.role));
    if (onlyAsks || addsNothing(excerpt, subject)) return [];
    const covered = (lender: WindowText | undefined): number =>
      (isToolOutput(fields) || fields.kind === "thinking" ? UNSPOKEN : 1) *
      coverageOf(subject, creditsOf(source, excerpt, lender, weights), DOUBT[wording.past ?? "none"]);
    const coverage = covered(before);
    return [{ source, before, excerpt, coverage, own: covered(undefined), merit: coverage + RANK_SHARE * rank }];
  });
  const isTakenUp = ({ source, own }: (typeof weighed)[number]): boolean =>
    source.record.fields.role === "user" &&
    weighed.some(
      (reply) =>
        reply.before === source && reply.source.record.fields.role === "assistant" && reply.own >= TAKEN_UP * own,
    );
  const ordered = weighed.filter((one) => !isTakenUp(one)).sort((one, other) => other.merit - one.merit);
  const margin = Math.min(0.5, (ordered[0]?.merit ?? 0) - (ordered[1]?.merit ?? 0));
  const trust = PER_STRANGER ** strangersIn(subject) * (1 + MARGIN_SHARE * margin);
  return ordered.map(({ source, excerpt, coverage }) => ({
    source,
    excerpt,
    confidence: Math.min(1, trust * coverage),
  }));
};
