/** The stretch of a window that is worth its tokens: whole sentences, from the first that matches onwards. */
import { occurrencesIn } from "../search/passage.js";
import { tokenCost } from "./token-bound.js";

/** In UTF-16 units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Unit extends Span {
  readonly cost: number;
  readonly terms: ReadonlyArray<string>;
}

/** Each takes the white space before it, as a token does. */
const SENTENCE = /\s*\S.*?(?:[.!?](?=\s)|[。！？]|$)/gmu;
const WORD = /\s*(?:[!-~]{1,24}|\S{1,4})/gu;

export const sentencesOf = (text: string): ReadonlyArray<string> => text.trimEnd().match(SENTENCE) ?? [];

/** Sentences, or the words of one that would take most of the room. */
const unitsOf = (text: string, weights: ReadonlyMap<string, number>, room: number): ReadonlyArray<Unit> => {
  let end = 0;
  return sentencesOf(text)
    .flatMap((sentence) => (tokenCost(sentence) <= 0.8 * room ? [sentence] : (sentence.match(WORD) ?? [])))
    .map((piece) => {
      end += piece.length;
      const terms = occurrencesIn(piece, weights).map(({ term }) => term);
      return { start: end - piece.length, end, cost: tokenCost(piece), terms };
    });
};

/** Of a run of words, this share of the room goes to those before the first match. */
const LEAD_IN = 0.2;

export const excerptOf = (text: string, weights: ReadonlyMap<string, number>, room: number): Span => {
  // No character costs less than an eighth of a token, so a longer text is not worth counting.
  if (text.length <= 8 * room && tokenCost(text) <= room) return { start: 0, end: text.trimEnd().length };
  const units = unitsOf(text, weights, room);
  const costOf = (at: number): number => units[at]?.cost ?? Number.POSITIVE_INFINITY;
  let best = { first: 0, last: 0, weight: 0, cost: 0 };
  for (const [first, { terms }] of units.entries()) {
    if (terms.length === 0) continue;
    const seen = new Set<string>();
    for (let last = first, cost = costOf(first), weight = 0; cost <= room; cost += costOf(++last)) {
      for (const term of units[last]?.terms ?? [])
        if (!seen.has(term) && seen.add(term)) weight += weights.get(term) ?? 0;
      const isTighter = weight > best.weight - 1e-9 && last - first < best.last - best.first - 1;
      if (weight > best.weight + 1e-9 || isTighter) best = { first, last: last + 1, weight, cost };
    }
  }
  let { first, last, cost } = best;
  const growBack = (limit: number): void => {
    while (cost + costOf(first - 1) <= Math.min(room, limit)) cost += costOf(--first);
  };
  growBack(cost + LEAD_IN * room);
  // What answers mostly follows what matches.
  while (cost + costOf(last) <= room) cost += costOf(last++);
  growBack(room);
  const [start = 0, end = 0] = [units[first]?.start, units[last - 1]?.end];
  const kept = text.slice(start, end);
  return { start: start + kept.length - kept.trimStart().length, end: Math.max(start, end) };
};
