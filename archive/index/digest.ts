/** A sum of hashes over a segment's windows and postings. Sums ignore order, so they survive any merge. */
import { LABELS } from "./columns.js";
import type { MergeInput } from "./merge.js";
import { END, PostingsCursor } from "./postings.js";
import type { BlockStore } from "./segment.js";
import { SegmentTerms } from "./segment-terms.js";
import { anchorId, termId } from "./term-ids.js";

export const addDigests = (one: number, other: number): number => (one + other) % 2 ** 52;

export const digestSegment = async (store: BlockStore, { segment, keep }: MergeInput): Promise<number> => {
  const { sequence, start, size, length, time, flags, group, labels } = segment.columns;
  const windows = Float64Array.from(keep, (kept, at) => {
    if (kept === 0) return 0;
    const own = labels.subarray((group[at] ?? 0) * LABELS, ((group[at] ?? 0) + 1) * LABELS);
    return termId("label", [sequence[at], start[at], size[at], length[at], time[at], flags[at], ...own].join());
  });
  let sum = windows.reduce(addDigests, 0);
  const terms = new SegmentTerms(store, segment);
  for (await terms.next(); terms.id < Number.POSITIVE_INFINITY; ) {
    for (const cursor = new PostingsCursor(terms.postings); cursor.next() !== END; ) {
      if (keep[cursor.window] === 1)
        sum = addDigests(sum, anchorId(terms.id, (windows[cursor.window] ?? 0) + cursor.frequency));
    }
    const reading = terms.next();
    if (reading) await reading;
  }
  return sum;
};
