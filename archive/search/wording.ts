/** Rerankers that read how a window is worded: like the query, or like an answer to it. */
import { Effect } from "effect";
import { RAW_WORD } from "../../text/words.js";
import type { Occurrence } from "./occurrences.js";
import type { Candidates, RankingContext, Reranker } from "./steps.js";
import { HEAD } from "./weights.js";

/** Once the query is answered outright, the order of the rest is not worth this cost. */
const headOf = ({ answers }: RankingContext, shortlist: Candidates): Candidates =>
  answers() > 0 ? [] : shortlist.slice(0, HEAD);

/** In characters. The wording of a longer query, such as a pasted issue, is mostly that of its template. */
const LONGEST_QUESTION = 400;

/** Gives the share of the query's pairs of neighbouring words, function words too, that a text has as they were typed. */
const pairsOf = (query: string): ((text: string) => number) => {
  const words = (query.length <= LONGEST_QUESTION && query.match(RAW_WORD)) || [];
  if (words.length < 2) return () => 0;
  const pairs = words.slice(1).map((word, at) => `(${words[at]})(?=\\W{1,4}${word}(?!\\w))`);
  // A raw word has no character that is special in a pattern.
  const pattern = new RegExp(`(?<!\\w)(?:${pairs.join("|")})`, "gi");
  return (text) =>
    new Set(Array.from(text.matchAll(pattern), (match) => match.lastIndexOf(match[0]))).size / words.length;
};

/** In words: a term that first stands here counts half. */
const OPENING = 20;

const earlyWeightOf = (occurrences: ReadonlyArray<Occurrence>): number => {
  const seen = new Set<string>();
  let sum = 0;
  for (const { term, weight, position } of occurrences)
    if (!seen.has(term) && seen.add(term)) sum += weight / (1 + position / OPENING);
  return sum;
};

export const proximityReranker: Reranker = {
  name: "proximity",
  measure: (context, shortlist, { unit }) =>
    Effect.sync(() => {
      const pairsIn = pairsOf(context.query.text);
      return headOf(context, shortlist).map(({ address }) => ({
        pairs: pairsIn(context.texts.get(address)?.text ?? ""),
        early: earlyWeightOf(context.occurrencesAt(address)) / unit,
      }));
    }),
};

/** English questions that ask for a kind of answer, and the signs of such an answer. */
const ANSWER_KINDS = Object.entries({
  number: [/\bhow (?:many|much|long|often|old)\b/i, /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten)\b/i],
  time: [
    /^when\b|\bhow long\b|\bwhat (?:day|date|time|year)\b/i,
    /\b(?:yesterday|today|tomorrow|ago|last|next|week|weekend|month|year|recently)s?\b/i,
  ],
  reason: [/\bwhy\b/i, /\b(?:because|since|cause|reason)/i],
} as const);

export const answerReranker: Reranker = {
  name: "answer",
  measure: (context, shortlist) =>
    Effect.sync(() => {
      const { text: query } = context.query;
      const asked = query.length > LONGEST_QUESTION ? [] : ANSWER_KINDS.filter(([, [asks]]) => asks.test(query));
      return headOf(context, shortlist).map(({ address }) => {
        const text = context.texts.get(address)?.text ?? "";
        return Object.fromEntries(asked.map(([kind, [, sign]]) => [kind, Number(sign.test(text))]));
      });
    }),
};
