/**
 * The last step of a ranking: which window of a long document to give for a hit, and its snippet. Both go by passages,
 * the stretches of text in which a query's terms stand close together.
 */

import { Effect } from "effect";
import type { Address, IndexView } from "../index/catalog.js";
import { sequenceAt } from "../index/segment.js";
import type { Occurrence, Stretch } from "./occurrences.js";
import { matchesAt } from "./pool.js";
import { placeOf, rangeOf, type WindowPlace, type WindowText } from "./scope.js";
import { answeredBy, answerSnippet, inReplyTo, SNIPPET_LENGTH, snippetOf } from "./snippets.js";
import type { Candidates, CandidateWindow, RankingContext, RankingSteps } from "./steps.js";

const NEAR_WORDS = 3;

/** For each two words that follow each other in the query: the lesser weight, over their distance in the text. */
const proximityOf = (occurrences: ReadonlyArray<Occurrence>, words: ReadonlyArray<string>): number => {
  const positions = new Map<string, { readonly weight: number; readonly at: Set<number> }>();
  for (const { term, weight, position } of occurrences) {
    positions.set(term, { weight, at: (positions.get(term)?.at ?? new Set<number>()).add(position) });
  }
  const pairs = new Map<string, number>();
  for (const [index, word] of words.slice(1).entries()) {
    const [first, second] = [positions.get(words[index] ?? ""), positions.get(word)];
    if (!first || !second || first === second) continue;
    let distance = Number.POSITIVE_INFINITY;
    for (const position of first.at) {
      for (let gap = 1; gap <= NEAR_WORDS; gap++) {
        if (second.at.has(position + gap)) distance = Math.min(distance, gap);
        if (second.at.has(position - gap)) distance = Math.min(distance, gap + 1);
      }
    }
    pairs.set(`${words[index]} ${word}`, Math.min(first.weight, second.weight) / distance);
  }
  return [...pairs.values()].reduce((sum, score) => sum + score, 0);
};

/** Closeness takes two words, and is not worth its cost once the query is answered. */
const proximityCounts = ({ query, answers }: RankingContext): boolean => query.words.length > 1 && answers() === 0;

/** The stretch, short enough for a snippet, whose distinct terms weigh most. */
const densestStretch = (occurrences: ReadonlyArray<Occurrence>): Stretch & { readonly weight: number } => {
  const inside = new Map<string, number>();
  let best = { at: 0, length: 0, weight: 0 };
  let weight = 0;
  let first = 0;
  const count = ({ term, weight: own }: Occurrence, change: 1 | -1): void => {
    const before = inside.get(term) ?? 0;
    inside.set(term, before + change);
    if (before === 0 || before + change === 0) weight += change * own;
  };
  for (const last of occurrences) {
    count(last, 1);
    for (let gone = occurrences[first]; gone && last.at - gone.at > SNIPPET_LENGTH * 0.75; gone = occurrences[++first])
      count(gone, -1);
    const at = occurrences[first]?.at ?? 0;
    if (weight > best.weight + 1e-9) best = { at, length: last.at + last.term.length - at, weight };
  }
  return best;
};

/** How many of the first hits have other windows of their document read, in search of a better passage. */
const REFINED = 3;
/** This many windows to each side of a hit are scored. The best few that have this share of its BM25 are read. */
const RIVALS = { reach: 1024, most: 4, leastShare: 0.7 };

/**
 * BM25 cannot tell a window that has the query's words in one passage from one that has them scattered, so the best
 * few other windows of a hit's document are worth reading.
 */
const rivalsOf = (context: RankingContext, found: CandidateWindow): Array<CandidateWindow> => {
  const addresses: Array<Address> = [];
  for (const step of [-1, 1]) {
    for (
      let moved = step;
      Math.abs(moved) <= RIVALS.reach && sequenceAt(found.columns, found.window + moved) === found.sequence;
      moved += step
    )
      addresses.push(found.address + moved);
  }
  if (addresses.length === 0) return [];
  return matchesAt(context, addresses)
    .windows.filter(({ bm25 }) => bm25 > RIVALS.leastShare * found.bm25)
    .sort((one, other) => other.bm25 - one.bm25)
    .slice(0, RIVALS.most);
};

const PROXIMITY_SHARE = 0.7;

const withBestPassage = (context: RankingContext, found: CandidateWindow, rivals: Candidates): WindowPlace => {
  if (rivals.length === 0) return found;
  const passageScore = (address: Address): number => {
    const occurrences = context.occurrencesAt(address);
    return densestStretch(occurrences).weight + PROXIMITY_SHARE * proximityOf(occurrences, context.query.words);
  };
  const scored = [found, ...rivals].map((place) => ({ place, score: place.bm25 + passageScore(place.address) }));
  return scored.reduce((best, next) => (next.score > best.score ? next : best)).place;
};

/** The window before or after another in the same document. */
const beside = (view: IndexView, { address, sequence }: WindowPlace, step: -1 | 1): WindowPlace | undefined => {
  const place = address + step >= 0 && address + step < view.windows ? placeOf(view, address + step) : undefined;
  return place?.sequence === sequence ? place : undefined;
};

/** A match in the overlap of two windows belongs to the one that shows more on both sides of it. */
const windowAround = (
  view: IndexView,
  place: WindowPlace,
  { text, start }: WindowText,
  stretch: Stretch,
): WindowPlace => {
  const from = start + Buffer.byteLength(text.slice(0, stretch.at));
  const to = from + Buffer.byteLength(text.slice(stretch.at, stretch.at + stretch.length));
  const room = (window: WindowPlace): number => Math.min(from - rangeOf(window).start, rangeOf(window).end - to);
  const others = stretch.length === 0 ? [] : [beside(view, place, -1), beside(view, place, 1)];
  return others.find((other) => other !== undefined && room(other) > room(place)) ?? place;
};

/** The first hits are the ones that are read. They get longer snippets, chosen with more care to show an answer. */
const LEADING = { hits: 3, lengthFactor: 1.5 };

/** As a length, for a caller that reads the windows itself. */
export const NO_SNIPPETS = 0;

const passagesWith: (
  length: number,
  ...step: Parameters<RankingSteps["passages"]>
) => ReturnType<RankingSteps["passages"]> = Effect.fnUntraced(function* (length, context, best) {
  const { view, texts, occurrencesAt } = context;
  const refined = best.slice(0, proximityCounts(context) ? REFINED : 0);
  const rivals = refined.map((candidate) => (candidate.match ? [] : rivalsOf(context, candidate)));
  const answered = answeredBy(context, length === NO_SNIPPETS ? [] : best);
  yield* texts.read([...best, ...rivals.flat(), ...answered.values()]);
  const shown = best.flatMap((candidate, at) => {
    const place = withBestPassage(context, candidate, rivals[at] ?? []);
    const window = texts.get(place.address);
    if (window === undefined) return [];
    const stretch = candidate.match ?? densestStretch(occurrencesAt(place.address));
    const around = windowAround(view, place, window, stretch);
    if (length === NO_SNIPPETS) return [{ candidate, window, around, snippet: "" }];
    const isLeading = at < LEADING.hits;
    const size = isLeading ? Math.round(LEADING.lengthFactor * length) : length;
    const answer =
      isLeading && around === place && answerSnippet(window.text, occurrencesAt(place.address), candidate.match, size);
    const own = answer || snippetOf(window.text, stretch, size);
    const asked = texts.get(answered.get(place.address)?.address ?? -1)?.text;
    return [{ candidate, window, around, snippet: asked === undefined ? own : inReplyTo(own, asked, length) }];
  });
  yield* texts.read(shown.map(({ around }) => around));
  return shown.map(({ window, around, ...hit }) => ({ ...(texts.get(around.address) ?? window), ...hit }));
});

/** With snippets of about `length` characters. */
export const passagesOf =
  (length: number = SNIPPET_LENGTH): RankingSteps["passages"] =>
  (context, best) =>
    passagesWith(length, context, best);
