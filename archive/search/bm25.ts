/**
 * The source of windows by BM25: the top k documents by the sum of their clauses, each by its best window.
 *
 * This is MaxScore (Turtle and Flood, 1995) with block maxima: terms too weak to reach the threshold together are only
 * looked up for windows that the others propose, and runs of blocks that cannot reach it are not decoded. Windows are
 * scored a stretch at a time, one term after another, because tight loops over one list are several times faster than
 * stepping through all in turn.
 */
import { Effect } from "effect";
import type { Address } from "../index/catalog.js";
import { END, type Postings, PostingsCursor } from "../index/postings.js";
import type { Clause } from "./plan.js";
import { placeOf, type ScopedView, type SegmentFilter } from "./scope.js";
import type { CandidateWindow, RankingContext, RankingSource } from "./steps.js";
import { Collector, type ScoredWindow } from "./top-k.js";
import { B, K1, saturation, saturationBound, WEIGHTS } from "./weights.js";

/** Keeps a bound above the score that it bounds, after the collector has rounded that. */
const SLACK = 1 + 1e-6;

/** A longer list nearly always has a window close to the highest possible score, so that is taken as its bound. */
const LONG_LIST = 20_000;

const STRETCH = 4096;
/** Scratch space for one stretch. Scoring is synchronous, so every search can share it. */
const batch = { windows: new Int32Array(STRETCH), frequencies: new Int32Array(STRETCH) };
const sums = new Float64Array(STRETCH);
const proposed = new Int32Array(STRETCH / 32);
/** The windows that can still reach the threshold, ascending, and their scores so far. */
const contenders = { windows: new Int32Array(STRETCH + 1), scores: new Float64Array(STRETCH + 1) };

class Scorer {
  readonly cursor: PostingsCursor;
  /** Of the whole list. */
  readonly bound: number = 0;
  /** The sum of the bounds of this scorer and of all weaker ones. */
  boundWithWeaker = 0;
  private readonly weight: number;
  private readonly isFlat: boolean;
  /** `saturation` times the weight, as most × frequency ÷ (frequency + base + perWord × length). */
  private readonly most: number;
  private readonly base: number;
  private readonly perWord: number;

  constructor(
    clause: Clause,
    postings: Postings,
    private readonly averageLength: number,
  ) {
    this.weight = clause.weight;
    this.isFlat = clause.field !== "text";
    this.most = this.isFlat ? this.weight : this.weight * (K1 + 1);
    this.base = this.isFlat ? 0 : K1 * (1 - B);
    this.perWord = this.isFlat ? 0 : (K1 * B) / averageLength;
    this.cursor = new PostingsCursor(postings);
    if (postings.count > LONG_LIST) {
      this.bound = SLACK * this.most;
      return;
    }
    for (this.cursor.skipBlocks(0); this.cursor.blockEnd < END; this.cursor.skipBlocks(this.cursor.blockEnd + 1)) {
      this.bound = Math.max(this.bound, this.blockBound());
    }
    this.cursor.reset(postings);
  }

  blockBound(): number {
    const { maxFrequency, minSpacing, blockEnd } = this.cursor;
    if (blockEnd === END) return 0;
    return SLACK * this.weight * (this.isFlat ? 1 : saturationBound(maxFrequency, minSpacing / this.averageLength));
  }

  /** Adds its scores for a stretch, and proposes those windows. */
  propose(start: number, end: number, lengths: Uint16Array): void {
    const { windows, frequencies } = batch;
    const { most, base, perWord } = this;
    const count = this.cursor.drain(end, batch);
    for (let at = 0; at < count; at++) {
      const window = windows[at] ?? 0;
      const frequency = frequencies[at] ?? 0;
      const place = window - start;
      sums[place] = (sums[place] ?? 0) + (most * frequency) / (frequency + base + perWord * (lengths[window] ?? 0));
      proposed[place >>> 5] = (proposed[place >>> 5] ?? 0) | (1 << place);
    }
  }

  /** Adds its scores to the first `count` contenders, keeps those that then have `least`, and gives their number. */
  narrow(count: number, least: number, lengths: Uint16Array): number {
    const { windows, scores } = contenders;
    const { cursor, most, base, perWord } = this;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const window = windows[at] ?? 0;
      let score = scores[at] ?? 0;
      if (cursor.seek(window) === window)
        score += (most * cursor.frequency) / (cursor.frequency + base + perWord * (lengths[window] ?? 0));
      windows[kept] = window;
      scores[kept] = score;
      kept += Number(score >= least);
    }
    return kept;
  }
}

/** Makes contenders of the proposed windows that have `least`, gives their number, and clears the scratch space. */
const takeProposed = (start: number, end: number, least: number): number => {
  const { windows, scores } = contenders;
  let count = 0;
  for (let word = 0; word * 32 < end - start; word++) {
    for (let bits = proposed[word] ?? 0; bits !== 0; bits &= bits - 1) {
      const place = word * 32 + 31 - Math.clz32(bits & -bits);
      const score = sums[place] ?? 0;
      sums[place] = 0;
      windows[count] = start + place;
      scores[count] = score;
      count += Number(score >= least);
    }
    proposed[word] = 0;
  }
  return count;
};

/** Completes the scores of the proposed windows that can still reach the threshold, and offers them. */
const offerStretch = (
  [start, end]: readonly [number, number],
  optional: ReadonlyArray<Scorer>,
  filter: SegmentFilter,
  base: number,
  top: Collector,
): void => {
  const { length, sequence } = filter.columns;
  const leastBefore = (at: number): number => (top.threshold - (optional[at]?.boundWithWeaker ?? 0)) / SLACK;
  let count = takeProposed(start, end, leastBefore(0));
  for (const [at, scorer] of optional.entries()) count = scorer.narrow(count, leastBefore(at + 1), length);
  for (let at = 0; at < count; at++) {
    const window = contenders.windows[at] ?? 0;
    if (filter.allows(window)) top.offer(base + window, contenders.scores[at] ?? 0, sequence[window] ?? 0);
  }
};

const collect = (scorers: ReadonlyArray<Scorer>, filter: SegmentFilter, base: number, top: Collector): void => {
  /** Strongest first. Windows are proposed by the essential scorers alone. */
  const essential = scorers.toSorted((one, other) => other.bound - one.bound);
  const optional: Array<Scorer> = [];
  essential.reduceRight((sum, scorer) => {
    scorer.boundWithWeaker = sum + scorer.bound;
    return scorer.boundWithWeaker;
  }, 0);

  for (let from = 0; from < END; ) {
    while ((essential.at(-1)?.boundWithWeaker ?? Number.POSITIVE_INFINITY) < top.threshold)
      optional.unshift(...essential.splice(-1));

    let bound = optional[0]?.boundWithWeaker ?? 0;
    let boundUntil = END;
    for (const scorer of essential) {
      scorer.cursor.skipBlocks(from);
      bound += scorer.blockBound();
      boundUntil = Math.min(boundUntil, scorer.cursor.blockEnd);
    }
    if (bound < top.threshold) {
      from = boundUntil + 1;
      continue;
    }

    let start = END;
    for (const { cursor } of essential) start = Math.min(start, cursor.seek(from));
    from = filter.next(start);
    if (from !== start || from === END) continue;
    from = Math.min(start + STRETCH, filter.endOfRange(start));
    for (const scorer of essential) scorer.propose(start, from, filter.columns.length);
    offerStretch([start, from], optional, filter, base, top);
  }
};

export const topWindows = (
  { view, filters }: ScopedView,
  clauses: ReadonlyArray<Clause>,
  k: number,
): ReadonlyArray<ScoredWindow> => {
  const top = new Collector(k);
  for (const [at, filter] of filters.entries()) {
    const scorers = clauses.flatMap((clause) => {
      const postings = clause.lists[at];
      return postings ? [new Scorer(clause, postings, view.averageLength)] : [];
    });
    if (scorers.length > 0) collect(scorers, filter, view.bases[at] ?? 0, top);
  }
  return top.finish();
};

/** How many documents are proposed, at least. */
const POOL = 200;

export const bm25Source: RankingSource = {
  name: "text",
  propose: (context) => {
    const { plan, limit, answers } = context;
    const wanted = answers() > 0 ? limit : Math.max(POOL, limit);
    const top = answers() >= limit ? [] : topWindows(context, plan.clauses, wanted);
    return Effect.succeed({ addresses: top.map(({ address }) => address) });
  },
};

/** Matches each window against every clause, and leaves out any that is not in scope. */
export const candidatesAt = (context: RankingContext, addresses: Iterable<Address>): Map<Address, CandidateWindow> => {
  const { view, filters } = context;
  const { clauses } = context.plan;
  const candidates = new Map<Address, CandidateWindow>();
  let cursors: ReadonlyArray<PostingsCursor | undefined> = [];
  const zeros = clauses.map(() => 0);
  let segment = -1;
  for (const address of Float64Array.from(new Set(addresses)).sort()) {
    const at = view.segmentAt(address);
    if (at !== segment) cursors = clauses.map(({ lists }) => lists[at] && new PostingsCursor(lists[at]));
    segment = at;
    const { columns, window, sequence } = placeOf(view, address);
    if (!filters[at]?.allows(window)) continue;
    const frequencies = zeros.slice();
    const termScores = zeros.slice();
    let bm25 = 0;
    let isByNamed = false;
    for (let index = 0; index < clauses.length; index++) {
      const cursor = cursors[index];
      const clause = clauses[index];
      if (clause === undefined || cursor?.seek(window) !== window) continue;
      isByNamed ||= clause.field === "author";
      const relativeLength = (columns.length[window] ?? 0) / view.averageLength;
      // Having written a text is worth no less than being mentioned in it.
      const score =
        clause.weight * (clause.field === "text" ? saturation(cursor.frequency, relativeLength) : WEIGHTS.nameInText);
      frequencies[index] = clause.field === "text" ? cursor.frequency : 0;
      termScores[index] = score;
      bm25 += score;
    }
    candidates.set(address, {
      address,
      columns,
      window,
      sequence,
      frequencies,
      termScores,
      bm25,
      isByNamed,
      parts: { text: 0, author: 0, date: 0, neighbours: 0, session: 0, question: 0, proximity: 0, exact: 0 },
      score: 0,
      grade: 0,
    });
  }
  return candidates;
};
