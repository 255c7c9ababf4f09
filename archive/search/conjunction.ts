/** The windows that hold every one of some terms: the only ones in which a literal made of them can stand. */
import type { TermPostings } from "../index/lookup.js";
import { END, PostingsCursor } from "../index/postings.js";
import type { IndexView } from "../index/view.js";
import { saturation } from "./bm25.js";
import { Collector, type Scored } from "./collector.js";
import type { SegmentFilter } from "./filter.js";

/** The k densest in those terms. With no terms at all, the k latest windows. */
export const windowsWithAll = (
  view: IndexView,
  terms: ReadonlyArray<TermPostings>,
  filters: ReadonlyArray<SegmentFilter>,
  k: number,
): ReadonlyArray<Scored> => {
  const top = new Collector(k);
  const rarestFirst = terms.toSorted((one, other) => one.count - other.count);
  for (const [at, filter] of filters.entries()) {
    const lists = rarestFirst.map(({ lists }) => lists[at]);
    if (!lists.every((postings) => postings !== undefined)) continue;
    const cursors = lists.map((postings) => new PostingsCursor(postings));
    const base = view.bases[at] ?? 0;
    for (let window = 0; window < END; ) {
      let ahead = window;
      for (let term = 0; term < cursors.length && ahead === window; term++) ahead = cursors[term]?.seek(window) ?? END;
      if (ahead === window) ahead = filter.next(window);
      if (ahead !== window) {
        window = ahead;
        continue;
      }
      const relativeLength = (filter.columns.length[window] ?? 0) / view.averageLength;
      const density = cursors.reduce((sum, { frequency }) => sum + saturation(frequency, relativeLength), 0);
      top.offer(base + window, density, base + window);
      window++;
    }
  }
  return top.finish();
};
