/** Rerankers that read how a window is worded: like the query, or like an answer to it. */
import { Effect } from "effect";
import { isWordByte } from "../../text/windows.js";
import { RAW_WORD } from "../../text/words.js";
import type { Address } from "../index/catalog.js";
import type { Occurrence } from "./occurrences.js";
import type { Candidates, RankingContext, Reranker } from "./steps.js";
import { HEAD } from "./weights.js";

/** Once the query is answered outright, the order of the rest is not worth this cost. */
const headOf = ({ answers }: RankingContext, shortlist: Candidates): Candidates =>
  answers() > 0 ? [] : shortlist.slice(0, HEAD);

/** In characters. The wording of a longer query, such as a pasted issue, is mostly that of its template. */
const LONGEST_WORDED = 400;

/** Beyond ASCII, only signs and punctuation part words. */
const isLetter = (code: number): boolean =>
  code < 0x80 ? isWordByte(code) : code >= 0xc0 && (code < 0x2000 || code > 0x303f) && (code & 0xf800) !== 0xd800;

/** A hash of each two neighbouring words that at most `longestGap` characters part. With `among`, only those in it. */
const pairsIn = (text: string, longestGap: number, among?: ReadonlySet<number>): ReadonlySet<number> => {
  const pairs = new Set<number>();
  let previous = 0;
  let previousEnd = -1;
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let word = 0x1505;
    for (; at < text.length && isLetter(text.charCodeAt(at)); at++)
      word = Math.imul(word ^ text.charCodeAt(at), 0x01000193);
    if (at === start) continue;
    const pair = (Math.imul(previous, 0x9e3779b1) ^ word) >> 1;
    if (previousEnd >= 0 && start - previousEnd <= longestGap && (among?.has(pair) ?? true)) pairs.add(pair);
    previous = word ^ (word >>> 15);
    previousEnd = at;
  }
  return pairs;
};

const LONGEST_GAP = 4;

/** Gives the share of the query's pairs of neighbouring words, function words too, that a window has as they were typed. */
const pairShares = ({ query: { text }, texts }: RankingContext): ((address: Address) => number) => {
  const words = text.length <= LONGEST_WORDED ? (text.match(RAW_WORD)?.length ?? 0) : 0;
  if (words < 2) return () => 0;
  const asked = pairsIn(text.toLowerCase(), text.length);
  return (address) => pairsIn(texts.lowerCase(address), LONGEST_GAP, asked).size / words;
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
      const shareAt = pairShares(context);
      return headOf(context, shortlist).map(({ address }) => ({
        pairs: shareAt(address),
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
      const asked = query.length > LONGEST_WORDED ? [] : ANSWER_KINDS.filter(([, [asks]]) => asks.test(query));
      return headOf(context, shortlist).map(({ address }) => {
        const text = context.texts.get(address)?.text ?? "";
        return Object.fromEntries(asked.map(([kind, [, sign]]) => [kind, Number(sign.test(text))]));
      });
    }),
};
