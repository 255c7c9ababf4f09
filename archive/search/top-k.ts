/**
 * The best k windows by the sum of some terms' scores, of those that hold any of the terms or of those that hold all.
 *
 * This is MaxScore (Turtle and Flood, 1995) with block maxima: terms too weak to reach the threshold together are only
 * looked up for windows that the others propose. The kernel scores a stretch of windows at a time, one term after
 * another, because tight loops over one list are several times faster than stepping through all in turn.
 */

import type { Address } from "../index/catalog.js";
import type { TermPostings } from "../index/lookup.js";
import { END, type Postings, PostingsCursor } from "../index/postings.js";
import {
  contenderScores,
  contenderWindows,
  keepContenders,
  lookUp,
  propose,
  stretchLengths,
  takeProposed,
} from "../index/postings-kernel.js";
import { sequenceAt } from "../index/segment.js";
import { STRETCH } from "../kernel/assembly/postings/layout.js";
import { Collector, type ScoredWindow } from "./collector.js";
import type { ScopedView, SegmentFilter } from "./scope.js";
import { B, K1 } from "./weights.js";

/** Keeps a bound above the score that it bounds, after the collector has rounded that. */
const SLACK = 1 + 1e-6;

/**
 * Terms are only looked up if together they have less than this share of the threshold. Nearer to it, most proposed
 * windows would stay contenders, and looking one up costs several times as much as scoring a posting.
 */
const WEAK = 0.5;

/** A match in the text is worth the weight times its saturation; any other, the weight. */
export interface ScoredTerm extends Pick<TermPostings, "lists"> {
  readonly field: "text" | "author";
  readonly weight: number;
}

/** One term in one segment. It scores most × frequency ÷ (frequency + base + perWord × length). */
class Scorer {
  readonly cursor: PostingsCursor;
  readonly most: number;
  /** In the current stretch: its highest possible score, and the sum of those of the scorers after it. */
  bound = 0;
  boundOfRest = 0;
  private readonly base: number;
  private readonly perWord: number;

  constructor({ field, weight }: ScoredTerm, postings: Postings, averageLength: number) {
    const isText = field === "text";
    this.cursor = new PostingsCursor(postings);
    this.most = isText ? weight * (K1 + 1) : weight;
    this.base = isText ? K1 * (1 - B) : 0;
    this.perWord = isText ? (K1 * B) / averageLength : 0;
  }

  boundIn(start: number, end: number): number {
    const spacing = this.cursor.leastSpacing(start, end, this.perWord && this.base / this.perWord);
    return spacing === Number.POSITIVE_INFINITY ? 0 : (SLACK * this.most) / (1 + this.perWord * spacing);
  }

  propose(start: number, end: number): void {
    const { cursor, most, base, perWord } = this;
    for (let from = start; from < end && cursor.enter(from); from = cursor.blockEnd + 1)
      propose(cursor.slot, cursor.size, start, end, most, base, perWord);
  }

  /** Adds its scores to the `count` contenders, keeps those that then have `least`, and gives their number. */
  narrow(start: number, count: number, least: number, isRequired: boolean): number {
    const { cursor, most, base, perWord } = this;
    const absent = isRequired ? Number.NEGATIVE_INFINITY : 0;
    let at = 0;
    while (at < count && cursor.enter(contenderWindows[at] ?? END))
      at = lookUp(cursor.slot, cursor.size, start, at, count, absent, most, base, perWord);
    return keepContenders(isRequired ? at : count, least);
  }
}

/**
 * A walk over one segment, which offers each document's best window. With `needsAll` it offers every window, and only the
 * first scorer proposes, so that should be the rarest.
 */
class SegmentWalk {
  constructor(
    private readonly scorers: ReadonlyArray<Scorer>,
    private readonly needsAll: boolean,
    private readonly filter: SegmentFilter,
    private readonly top: Collector,
    private readonly base: Address,
  ) {}

  run(): void {
    const { starts, ends } = this.filter.ranges;
    for (let range = 0; range < starts.length; range++) {
      for (let from = starts[range] ?? 0, to = ends[range] ?? 0; from < to; ) {
        const start = this.needsAll ? (this.scorers[0]?.cursor.seek(from) ?? END) : from;
        // The first stretches are short, so that the threshold has risen before most windows are scored.
        from = Math.min(to, start + (this.top.threshold > 0 ? STRETCH : STRETCH / 4));
        if (start < to) this.scoreStretch(start, from);
      }
    }
  }

  /** How many of the scorers must propose; 0 if no window of the stretch can reach the threshold. */
  private countProposers(start: number, end: number): number {
    const { scorers, top } = this;
    let sum = 0;
    let proposers = 0;
    let canReach = false;
    for (let at = scorers.length - 1, scorer = scorers[at]; scorer; scorer = at > 0 ? scorers[--at] : undefined) {
      scorer.boundOfRest = sum;
      scorer.bound = scorer.boundIn(start, end);
      if (scorer.bound === 0 && this.needsAll) return 0;
      sum += scorer.bound;
      if (proposers === 0 && sum >= WEAK * top.threshold) proposers = at + 1;
      canReach ||= scorer.bound > 0 && sum >= top.threshold && (this.needsAll || scorer.cursor.seek(start) < end);
    }
    if (!canReach) return 0;
    return this.needsAll ? 1 : proposers;
  }

  private scoreStretch(start: number, end: number): void {
    const { scorers, filter, top, base } = this;
    const proposers = this.countProposers(start, end);
    if (proposers === 0) return;
    stretchLengths.set(filter.columns.length.subarray(start, end));
    let count = 0;
    for (let at = 0, scorer = scorers[0]; scorer; scorer = ++at < scorers.length ? scorers[at] : undefined) {
      const least = (top.threshold - scorer.boundOfRest) / SLACK;
      if (at < proposers && scorer.bound > 0) scorer.propose(start, end);
      if (at === proposers - 1) count = takeProposed(start, end, least);
      if (at >= proposers && scorer.bound > 0 && count > 0) count = scorer.narrow(start, count, least, this.needsAll);
    }
    for (let at = 0; at < count; at++) {
      const window = contenderWindows[at] ?? 0;
      const score = contenderScores[at] ?? 0;
      if (SLACK * score < top.threshold || !filter.allows(window)) continue;
      top.offer(base + window, score, this.needsAll ? base + window : sequenceAt(filter.columns, window));
    }
  }
}

/** The top k documents by the sum of their clauses, each by its best window. */
export const topWindows = (
  { view, filters }: ScopedView,
  clauses: ReadonlyArray<ScoredTerm>,
  k: number,
): ReadonlyArray<ScoredWindow> => {
  const top = new Collector(k);
  for (const [at, filter] of filters.entries()) {
    if (filter.isEmpty) continue;
    const scorers = clauses
      .flatMap((clause) => (clause.lists[at] ? [new Scorer(clause, clause.lists[at], view.averageLength)] : []))
      .sort((one, other) => other.most - one.most);
    if (scorers.length > 0) new SegmentWalk(scorers, false, filter, top, view.bases[at] ?? 0).run();
  }
  return top.finish();
};

/** Of the windows that hold every term, the k that are densest in them. With no terms at all, the k latest windows. */
export const windowsWithAll = (
  { view, filters }: ScopedView,
  terms: ReadonlyArray<TermPostings>,
  k: number,
): ReadonlyArray<ScoredWindow> => {
  const top = new Collector(k);
  const rarestFirst = terms.toSorted((one, other) => one.count - other.count);
  for (const [at, filter] of filters.entries()) {
    const lists = rarestFirst.map(({ lists }) => lists[at]);
    if (filter.isEmpty || !lists.every((postings) => postings !== undefined)) continue;
    const base: Address = view.bases[at] ?? 0;
    const scorers = lists.map((list) => new Scorer({ field: "text", weight: 1, lists }, list, view.averageLength));
    if (scorers.length > 0) new SegmentWalk(scorers, true, filter, top, base).run();
    else
      for (let window = filter.next(0); window < END; window = filter.next(window + 1))
        top.offer(base + window, 0, base + window);
  }
  return top.finish();
};

/** The first window in scope from `from` on that all the cursors have. The rarest should be first. */
export const nextWithAll = (cursors: ReadonlyArray<PostingsCursor>, filter: SegmentFilter, from: number): number => {
  for (let window = from; ; ) {
    let ahead = window;
    for (let term = 0; term < cursors.length && ahead === window; term++) ahead = cursors[term]?.seek(window) ?? END;
    if (ahead === window) ahead = filter.next(window);
    if (ahead === window || ahead === END) return ahead;
    window = ahead;
  }
};

/** How many windows hold every term, counted up to `limit`. */
export const countWithAll = ({ filters }: ScopedView, terms: ReadonlyArray<TermPostings>, limit: number): number => {
  const rarestFirst = terms.toSorted((one, other) => one.count - other.count);
  let count = 0;
  for (const [at, filter] of filters.entries()) {
    const lists = rarestFirst.map(({ lists }) => lists[at]);
    if (filter.isEmpty || !lists.every((postings) => postings !== undefined)) continue;
    const cursors = lists.map((postings) => new PostingsCursor(postings));
    for (let window = -1; count < limit; count++) {
      window = nextWithAll(cursors, filter, window + 1);
      if (window === END) break;
    }
  }
  return count;
};

export const occursInScope = (scoped: ScopedView, term: TermPostings): boolean => countWithAll(scoped, [term], 1) > 0;
