/**
 * The top k documents by the sum of their clauses, each by its best window. This is MaxScore (Turtle and Flood, 1995)
 * with block maxima: terms too weak to reach the threshold together are only looked up for windows that the others
 * propose, and runs of blocks that cannot reach it are not decoded. Windows are scored a stretch at a time, one term
 * after another, because tight loops over one list are several times faster than stepping through all in turn.
 */
import { END, type Postings, PostingsCursor } from "../index/postings.js";
import type { IndexView } from "../index/view.js";
import { type Clause, saturation, saturationBound } from "./bm25.js";
import { Collector, type Scored } from "./collector.js";
import type { SegmentFilter } from "./filter.js";

/** Keeps a bound above the score that it bounds, after the collector has rounded that. */
const SLACK = 1 + 1e-6;

const STRETCH = 2048;
/** Scratch space for one stretch. Scoring is synchronous, so every search can share it. */
const batch = { windows: new Int32Array(STRETCH), frequencies: new Int32Array(STRETCH) };
const sums = new Float64Array(STRETCH);
const proposed = new Int32Array(STRETCH / 32);

class Scorer {
  readonly cursor: PostingsCursor;
  /** Of the whole list. */
  readonly bound: number = 0;
  /** The sum of the bounds of this scorer and of all weaker ones. */
  boundWithWeaker = 0;
  private readonly weight: number;
  private readonly isFlat: boolean;

  constructor(
    clause: Clause,
    postings: Postings,
    private readonly averageLength: number,
  ) {
    this.weight = clause.weight;
    this.isFlat = clause.field !== "text";
    this.cursor = new PostingsCursor(postings);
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

  score(frequency: number, length: number): number {
    return this.isFlat ? this.weight : this.weight * saturation(frequency, length / this.averageLength);
  }

  /** Adds its scores for the stretch that starts at `start`, and proposes those windows. */
  propose(start: number, lengths: Uint16Array): void {
    const { windows, frequencies } = batch;
    const count = this.cursor.drain(start + STRETCH, batch);
    for (let at = 0; at < count; at++) {
      const window = windows[at] ?? 0;
      const place = window - start;
      sums[place] = (sums[place] ?? 0) + this.score(frequencies[at] ?? 0, lengths[window] ?? 0);
      proposed[place >>> 5] = (proposed[place >>> 5] ?? 0) | (1 << place);
    }
  }
}

/** Completes the scores of the proposed windows that can still reach the threshold, and clears the scratch space. */
const offerStretch = (
  start: number,
  optional: ReadonlyArray<Scorer>,
  filter: SegmentFilter,
  base: number,
  top: Collector,
): void => {
  const { length, sequence } = filter.columns;
  const mostToGain = optional[0]?.boundWithWeaker ?? 0;
  for (let word = 0; word < proposed.length; word++) {
    for (let bits = proposed[word] ?? 0; bits !== 0; bits &= bits - 1) {
      const place = word * 32 + 31 - Math.clz32(bits & -bits);
      const window = start + place;
      let score = sums[place] ?? 0;
      sums[place] = 0;
      if (score * SLACK + mostToGain < top.threshold || !filter.allows(window)) continue;
      for (const scorer of optional) {
        if (score * SLACK + scorer.boundWithWeaker < top.threshold) break;
        if (scorer.cursor.seek(window) === window) score += scorer.score(scorer.cursor.frequency, length[window] ?? 0);
      }
      if (score * SLACK >= top.threshold) top.offer(base + window, score, sequence[window] ?? 0);
    }
    proposed[word] = 0;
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
    for (
      let weakest = essential.at(-1);
      weakest && weakest.boundWithWeaker < top.threshold;
      weakest = essential.at(-1)
    ) {
      optional.unshift(weakest);
      essential.pop();
    }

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
    for (const scorer of essential) scorer.propose(start, filter.columns.length);
    offerStretch(start, optional, filter, base, top);
    from = start + STRETCH;
  }
};

export const topWindows = (
  view: IndexView,
  clauses: ReadonlyArray<Clause>,
  filters: ReadonlyArray<SegmentFilter>,
  k: number,
): ReadonlyArray<Scored> => {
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
