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

const SENTENCE = /\S.*?(?:[.!?](?=\s)(?<!^\s*\d+.)|[。！？]|$)/gmu;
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

export const isLowSurrogate = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** The last place up to `at` that is between words, or else between characters. */
export const cutAt = (text: string, at: number): number => {
  if (at >= text.length) return text.length;
  const lastWord = /\s\S{0,24}$/.exec(text.slice(Math.max(0, at - 24), at + 1))?.[0];
  if (lastWord !== undefined) return at + 1 - lastWord.length;
  return isLowSurrogate(text, at) ? at - 1 : at;
};

const sentencesOf = (text: string, longest: number): Array<Span> => {
  const pieces: Array<Span> = [];
  for (const { 0: sentence, index } of text.matchAll(SENTENCE))
    for (let start = 0; start < sentence.length; ) {
      const end = cutAt(sentence, start + Math.max(32, longest));
      pieces.push({ start: index + start, end: index + end });
      start = end === sentence.length ? end : end + Math.max(0, sentence.slice(end, end + longest).search(/\S/));
    }
  return pieces;
};

export const within = (occurrences: ReadonlyArray<Occurrence>, { start, end }: Span): Array<Occurrence> =>
  occurrences.filter(({ at }) => at >= start && at < end);

/** How many of the ascending places lie before `at`. */
const countBefore = (places: ReadonlyArray<number>, at: number): number => {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((places[middle] ?? 0) < at) low = middle + 1;
    else high = middle;
  }
  return low;
};

/** Candidates overlap, so the text is searched once for them all. Gives the logarithm of a stretch's count. */
const counterOf = (text: string, pattern: RegExp): ((start: number, end: number) => number) => {
  const places: Array<number> = [];
  for (pattern.lastIndex = 0; pattern.test(text); ) places.push(pattern.lastIndex - 1);
  return (start, end) => Math.log1p(countBefore(places, end) - countBefore(places, start));
};

/** What a stretch of a text has of the query, as shares of what the whole text has. */
interface Coverage {
  readonly count: number;
  /** Each term once. */
  readonly distinct: number;
  /** The same, each times how far into the stretch it first stands. */
  readonly depth: number;
  /** Each occurrence. */
  readonly all: number;
  /** Each occurrence over its term's count, since a term that is all over the text says little about where to look. */
  readonly scarce: number;
}

const coverageIn = (occurrences: ReadonlyArray<Occurrence>): ((start: number, end: number) => Coverage) => {
  const terms = new Map<string, { count: number; last: number }>();
  let whole = 0;
  const linked = occurrences.map(({ term, weight, at }) => {
    const seen = terms.get(term) ?? { count: 0, last: Number.NEGATIVE_INFINITY };
    const previous = seen.last;
    terms.set(term, seen);
    if (seen.count++ === 0) whole += weight;
    seen.last = at;
    return { weight, at, previous, seen };
  });
  const places = occurrences.map(({ at }) => at);
  return (start, end) => {
    const sums = { count: 0, distinct: 0, depth: 0, all: 0, scarce: 0 };
    for (let next = countBefore(places, start), one = linked[next]; one && one.at < end; one = linked[++next]) {
      const share = one.weight / (whole || 1);
      sums.count++;
      sums.all += share;
      sums.scarce += share / one.seen.count;
      if (one.previous >= start) continue;
      sums.distinct += share;
      sums.depth += share * (one.at - start);
    }
    return sums;
  };
};

/** `size` is in UTF-16 units. A text that fits is its own only candidate. */
export const excerptsOf = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  size: number,
): ReadonlyArray<ExcerptCandidate> => {
  const length = text.trimEnd().length;
  const coverageOf = coverageIn(occurrences);
  const sentences = sentencesOf(text, Math.floor(LONGEST_SENTENCE * size));
  const shares = sentences.map(({ start, end }) => coverageOf(start, end).distinct);
  const [code, cause, outcome] = [counterOf(text, CODE), counterOf(text, CUES.cause), counterOf(text, CUES.outcome)];
  const [failure, plan] = [counterOf(text, CUES.failure), counterOf(text, CUES.plan)];
  const lastOpening = sentences.findIndex(({ start }) => start + size >= length);
  return sentences.slice(0, lastOpening < 0 ? undefined : lastOpening + 1).flatMap((opening, first) => {
    const { start } = opening;
    const before = coverageOf(start - size, start);
    if (first > 0 && before.count + coverageOf(start, start + size).count === 0) return [];
    const end = Math.min(length, cutAt(text, start + size));
    const inside = coverageOf(start, end);
    let [core, coreShare] = [opening, shares[first] ?? 0];
    for (let at = first, next = sentences[at]; next && next.end <= end; next = sentences[++at])
      if ((shares[at] ?? 0) > coreShare) [core, coreShare] = [next, shares[at] ?? 0];
    const gap = text.slice(sentences[first - 1]?.end ?? 0, start);
    const features = {
      covered: inside.distinct,
      coveredEarly: inside.distinct - inside.depth / size,
      coveredJustBefore: before.depth / size,
      matches: Math.log1p(inside.all),
      coveredOfScarce: inside.scarce,
      bestSentence: coreShare,
      roomAfterBestSentence: (coreShare * (start + size - core.end)) / size,
      firstSentence: shares[first] ?? 0,
      opensText: Number(first === 0),
      opensParagraph: Number(gap.indexOf("\n") < gap.lastIndexOf("\n")),
      opensWithHeading: Number(text.startsWith("#", start) || text.startsWith("**", start)),
      depth: start / length,
      code: code(start, end),
      cause: cause(start, end),
      outcome: outcome(start, end),
      failure: failure(start, end),
      plan: plan(start, end),
    };
    return [{ start, end, core, features }];
  });
};

export interface BestExcerpt extends ChosenExcerpt {
  /** If the text has the answer, the chance that this part does: it has a share of each candidate that it overlaps. */
  readonly chance: number;
}

const NO_EXCERPT: BestExcerpt = { start: 0, end: 0, core: { start: 0, end: 0 }, chance: 1 };

export const bestExcerpt = (
  text: string,
  occurrences: ReadonlyArray<Occurrence>,
  size: number,
  weights: Weights = EXCERPT_WEIGHTS,
): BestExcerpt => {
  const candidates = excerptsOf(text, occurrences, size);
  const scores = candidates.map(({ features }) => scoreOf(weights, features));
  const bestScore = Math.max(...scores);
  const best = candidates[scores.indexOf(bestScore)];
  if (best === undefined) return NO_EXCERPT;
  let [covered, all] = [0, 0];
  for (const [at, { start, end }] of candidates.entries()) {
    const odds = Math.exp((scores[at] ?? 0) - bestScore);
    all += odds;
    covered += (odds * Math.max(0, Math.min(end, best.end) - Math.max(start, best.start))) / (end - start);
  }
  return { start: best.start, end: best.end, core: best.core, chance: covered / all };
};
