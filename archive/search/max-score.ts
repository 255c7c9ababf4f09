/**
 * The top k documents by the sum of their clauses, each by its best window. This is MaxScore (Turtle and Flood, 1995)
 * with block maxima: terms too weak to reach the threshold together are only looked up for windows that the others
 * propose, and runs of blocks that cannot reach it are not decoded.
 */
import { END, type Postings, PostingsCursor } from "../index/postings.js";
import type { IndexView } from "../index/view.js";
import { type Clause, saturation, saturationBound } from "./bm25.js";
import { Collector, type Scored } from "./collector.js";
import type { SegmentFilter } from "./filter.js";

/** Keeps a bound above the score that it bounds, after the collector has rounded that. */
const SLACK = 1 + 1e-6;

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

  score(relativeLength: number): number {
    return this.isFlat ? this.weight : this.weight * saturation(this.cursor.frequency, relativeLength);
  }
}

const collect = (
  scorers: ReadonlyArray<Scorer>,
  filter: SegmentFilter,
  base: number,
  averageLength: number,
  top: Collector,
): void => {
  /** Strongest first. Windows are proposed by the essential scorers alone. */
  const essential = scorers.toSorted((one, other) => other.bound - one.bound);
  const optional: Array<Scorer> = [];
  essential.reduceRight((sum, scorer) => {
    scorer.boundWithWeaker = sum + scorer.bound;
    return scorer.boundWithWeaker;
  }, 0);
  let promisingUntil = -1;

  for (let from = filter.next(0); from < END; ) {
    for (
      let weakest = essential.at(-1);
      weakest && weakest.boundWithWeaker < top.threshold;
      weakest = essential.at(-1)
    ) {
      optional.unshift(weakest);
      essential.pop();
    }

    if (from > promisingUntil) {
      let bound = optional[0]?.boundWithWeaker ?? 0;
      promisingUntil = END;
      for (const scorer of essential) {
        scorer.cursor.skipBlocks(from);
        bound += scorer.blockBound();
        promisingUntil = Math.min(promisingUntil, scorer.cursor.blockEnd);
      }
      if (bound < top.threshold) {
        from = promisingUntil + 1;
        continue;
      }
    }

    let window = END;
    for (const { cursor } of essential) window = Math.min(window, cursor.seek(from));
    if (window === END) return;
    from = filter.next(window);
    if (from !== window) continue;
    from++;

    const relativeLength = (filter.columns.length[window] ?? 0) / averageLength;
    let score = 0;
    for (const scorer of essential) if (scorer.cursor.window === window) score += scorer.score(relativeLength);
    for (const scorer of optional) {
      if (score * SLACK + scorer.boundWithWeaker < top.threshold) break;
      if (scorer.cursor.seek(window) === window) score += scorer.score(relativeLength);
    }
    top.offer(base + window, score, filter.columns.sequence[window] ?? 0);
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
    if (scorers.length > 0) collect(scorers, filter, view.bases[at] ?? 0, view.averageLength, top);
  }
  return top.finish();
};
