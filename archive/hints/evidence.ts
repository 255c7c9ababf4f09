/**
 * How well the archive answers a message. Search always has a best hit; this asks how much of the message's weight the
 * excerpt that would be shown accounts for, and how far it stands above the next source.
 */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import { relationsOf } from "../../text/relations.js";
import { termsOf } from "../../text/words.js";
import type { Address } from "../index/view.js";
import { placeOf, type Searched, scoreOf } from "../search/candidate.js";
import { neighboursOf } from "../search/context.js";
import { occurrencesIn } from "../search/passage.js";
import { parseQuery } from "../search/query.js";
import { rank } from "../search/rank.js";
import { type WindowText, WindowTexts } from "../search/window-texts.js";
import type { Records } from "../store/records.js";
import type { Rocks } from "../store/rocks.js";
import { excerptOf, sentencesOf } from "./excerpt.js";
import { type Asked, isEcho, isToolOutput } from "./standing.js";
import { type Subject, strangersIn, weightsOf, withoutFraming } from "./subject.js";
import { edgesOf, type Wording } from "./wording.js";

export interface Evidence {
  readonly source: WindowText;
  /** What would be shown of it. */
  readonly excerpt: string;
  /** From 0 to 1. */
  readonly confidence: number;
}

const CANDIDATES = 8;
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

/** The likeliest source first. `turns` is the same view, with only the conversation's messages in scope. */
export const evidenceFor = (
  searched: Searched,
  turns: Searched,
  asked: Asked,
  wording: Wording,
  subject: Subject,
): Effect.Effect<ReadonlyArray<Evidence>, StoreError, Rocks | Records> =>
  Effect.gen(function* () {
    const message = edgesOf(asked.message);
    const { terms, words } = parseQuery(withoutFraming(message));
    const hits = yield* rank(searched, { ...parseQuery(message), terms, words }, CANDIDATES);
    const turnBefore = (address: Address): Address | undefined =>
      neighboursOf(turns, address).find((one) => one < address);
    const turnAfter = (address: Address): Address | undefined =>
      neighboursOf(turns, address).find((one) => one > address);

    const scores = new Map(hits.map(({ candidate }) => [candidate.address, scoreOf(candidate)]));
    // A reply need not share a word with the message, if the question that it answers does.
    for (const { candidate, record } of hits) {
      const reply = record.fields.role === "user" ? turnAfter(candidate.address) : undefined;
      if (reply !== undefined) scores.set(reply, Math.max(scores.get(reply) ?? 0, 0.9 * scoreOf(candidate)));
    }
    const befores = new Map([...scores.keys()].map((address) => [address, turnBefore(address)]));
    const texts = new WindowTexts();
    const addresses = new Set([...befores].flat().filter((address) => address !== undefined));
    yield* texts.read([...addresses].map((address) => placeOf(searched.view, address)));

    const weights = weightsOf(subject);
    const found = [...scores].flatMap(([address, score]) => {
      const source = texts.get(address);
      if (source === undefined || isEcho(asked, source)) return [];
      const { start, end } = excerptOf(source.text, weights, EXCERPT_TOKENS);
      const excerpt = source.text.slice(start, end);
      const { fields } = source.record;
      const onlyAsks = sentencesOf(excerpt).every((sentence) => asksOrOrders(sentence, fields.role));
      if (onlyAsks || addsNothing(excerpt, subject)) return [];
      const credits = creditsOf(source, excerpt, texts.get(befores.get(address) ?? -1), weights);
      const kindShare = isToolOutput(fields) || fields.kind === "thinking" ? UNSPOKEN : 1;
      return [
        { source, excerpt, score, coverage: kindShare * coverageOf(subject, credits, DOUBT[wording.past ?? "none"]) },
      ];
    });

    const topScore = Math.max(...found.map(({ score }) => score));
    const ordered = found
      .map((one) => ({ ...one, merit: one.coverage + (RANK_SHARE * one.score) / topScore }))
      .sort((one, other) => other.merit - one.merit);
    const margin = Math.min(0.5, (ordered[0]?.merit ?? 0) - (ordered[1]?.merit ?? 0));
    const trust = PER_STRANGER ** strangersIn(subject) * (1 + MARGIN_SHARE * margin);
    return ordered.map(({ source, excerpt, coverage }) => ({
      source,
      excerpt,
      confidence: Math.min(1, trust * coverage),
    }));
  });
