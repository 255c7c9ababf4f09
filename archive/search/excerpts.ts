/**
 * Which part of a text answers a query. Each sentence or line opens a candidate of the wanted size, and a fitted model
 * picks the one that most likely holds the answer. That is seldom the one with the match in its middle: an answer
 * mostly follows the words that it shares with the question.
 */
import { type Features, scoreOf, type Weights } from "../../text/linear-model.js";
import fitted from "./excerpt-weights.json" with { type: "json" };
import type { Occurrence } from "./occurrences.js";

/** `npm run fit:hints` writes them. */
export const EXCERPT_WEIGHTS: Weights = fitted;

/** In UTF-16 units. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface ChosenExcerpt extends Span {
  /** Its sentence with the most weight of the query. */
  readonly core: Span;
}

export interface ExcerptCandidate extends ChosenExcerpt {
  readonly features: Features;
}

const SENTENCE = /\S.*?(?:(?<!^\s*\d+)[.!?](?=\s)|[。！？]|$)/gmu;
/** A longer sentence, such as a line of JSON, is taken in pieces of this share of an excerpt. */
const LONGEST_SENTENCE = 0.6;

/** English words by which a text explains, reports what was done or what failed, or only says what comes next. */
export const CUES = {
  cause: /\b(?:because|since|so|caused?|problem|issue|bug|reason|instead|but|only|never)\b/gi,
  outcome: /\b(?:fix(?:ed)?|added|removed|changed|replaced|renamed|now|summary)\b/gi,
  failure: /\b(?:error|fail(?:ed)?|fatal|panic|expected)\b/gi,
  plan: /\b(?:let me|i'll|i need to|want me to|should i|would you)\b/gi,
} as const;
const CODE = /[{}();=<>[\]\t|]/g;

export const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** The last place up to `at` that is between words, or else between characters. */
export const cutAt = (text: string, at: number): number => {
  if (at >= text.length) return text.length;
  const lastWord = /\s\S{0,24}$/.exec(text.slice(Math.max(0, at - 24), at + 1))?.[0];
  if (lastWord !== undefined) return at + 1 - lastWord.length;
  return (text.charCodeAt(at) & 0xfc00) === 0xdc00 ? at - 1 : at;
};

const sentencesOf = (text: string, longest: number): Array<Span> =>
  [...text.matchAll(SENTENCE)].flatMap(({ 0: sentence, index }) => {
    const pieces: Array<Span> = [];
    for (let start = 0; start < sentence.length; ) {
      const end = cutAt(sentence, start + Math.max(32, longest));
      pieces.push({ start: index + start, end: index + end });
      start = end + Math.max(0, sentence.slice(end, end + longest).search(/\S/));
    }
    return pieces;
  });

export const within = (occurrences: ReadonlyArray<Occurrence>, { start, end }: Span): Array<Occurrence> =>
  occurrences.filter(({ at }) => at >= start && at < end);

/** Each term counts once, times what `credit` gives for its first place. */
const weightOf = (occurrences: ReadonlyArray<Occurrence>, credit: (at: number) => number = () => 1): number => {
  const seen = new Set<string>();
  let sum = 0;
  for (const { term, weight, at } of occurrences) if (!seen.has(term) && seen.add(term)) sum += weight * credit(at);
  return sum;
};

/** `size` is in UTF-16 units. A text that fits is its own only candidate. */
export const excerptsOf = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  size: number,
): ReadonlyArray<ExcerptCandidate> => {
  const length = text.trimEnd().length;
  const whole = weightOf(occurrences) || 1;
  const counts = new Map<string, number>();
  for (const { term } of occurrences) counts.set(term, (counts.get(term) ?? 0) + 1);
  const sentences = sentencesOf(text, Math.floor(LONGEST_SENTENCE * size)).map((span) => ({
    ...span,
    share: weightOf(within(occurrences, span)) / whole,
  }));
  const lastOpening = sentences.findIndex(({ start }) => start + size >= length);
  return sentences.slice(0, lastOpening < 0 ? undefined : lastOpening + 1).flatMap((opening, first) => {
    const { start } = opening;
    const end = Math.min(length, cutAt(text, start + size));
    const inside = within(occurrences, { start, end });
    const before = within(occurrences, { start: start - size, end: start });
    if (first > 0 && inside.length + before.length === 0) return [];
    let core = opening;
    for (let at = first, next = sentences[at]; next && next.end <= end; next = sentences[++at])
      if (next.share > core.share) core = next;
    const shown = text.slice(start, end);
    const gap = text.slice(sentences[first - 1]?.end ?? 0, start);
    const features = {
      covered: weightOf(inside) / whole,
      coveredEarly: weightOf(inside, (at) => 1 - (at - start) / size) / whole,
      coveredJustBefore: weightOf(before, (at) => 1 - (start - at) / size) / whole,
      matches: Math.log1p(inside.reduce((sum, { weight }) => sum + weight, 0) / whole),
      // A term that is all over the text says little about where to look.
      coveredOfScarce: inside.reduce((sum, { term, weight }) => sum + weight / (counts.get(term) ?? 1), 0) / whole,
      bestSentence: core.share,
      roomAfterBestSentence: (core.share * (start + size - core.end)) / size,
      firstSentence: opening.share,
      opensText: Number(first === 0),
      opensParagraph: Number(countOf(gap, /\n/g) > 1),
      opensWithHeading: Number(/^(?:#|\*\*)/.test(shown)),
      depth: start / length,
      code: Math.log1p(countOf(shown, CODE)),
      ...Object.fromEntries(Object.entries(CUES).map(([name, cue]) => [name, Math.log1p(countOf(shown, cue))])),
    };
    return [{ start, end, core: { start: core.start, end: core.end }, features }];
  });
};

export const bestExcerpt = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  size: number,
  weights: Weights = EXCERPT_WEIGHTS,
): ChosenExcerpt => {
  let best = { start: 0, end: 0, core: { start: 0, end: 0 } };
  let bestScore = Number.NEGATIVE_INFINITY;
  for (const { features, ...excerpt } of excerptsOf(text, occurrences, size)) {
    const score = scoreOf(weights, features);
    if (score > bestScore) [best, bestScore] = [excerpt, score];
  }
  return best;
};
