/** Merges neighbouring segments into one, streaming, and leaves out the windows of retired documents. */
import { ColumnsWriter, LABELS } from "./columns.js";
import { DictionaryCursor, DictionaryWriter } from "./dictionary.js";
import { END, PostingsCursor, PostingsWriter } from "./postings.js";
import { type BlockStore, finishSegment, flushBlocks, type Segment, WRITE_BYTES, windowCount } from "./segment.js";
import { SegmentTerms } from "./segment-terms.js";

export interface MergeInput {
  readonly segment: Segment;
  /** 1 for each window that stays. */
  readonly keep: Uint8Array;
}

/** Copies the columns of the windows that stay, and gives each window's new number, or -1. */
const renumber = ({ segment: { columns }, keep }: MergeInput, merged: ColumnsWriter): Int32Array => {
  const groups = new Int32Array(columns.labels.length / LABELS).fill(-1);
  return new Int32Array(keep).map((kept, window) => {
    if (kept === 0) return -1;
    const old = columns.group[window] ?? 0;
    if (groups[old] === -1) groups[old] = merged.group([...columns.labels.subarray(old * LABELS, (old + 1) * LABELS)]);
    return merged.add({
      time: columns.time[window] ?? 0,
      sequence: columns.sequence[window] ?? 0,
      start: columns.start[window] ?? 0,
      group: groups[old] ?? 0,
      size: columns.size[window] ?? 0,
      length: columns.length[window] ?? 0,
      flags: columns.flags[window] ?? 0,
    });
  });
};

const copyPostings = (from: PostingsCursor, numbers: Int32Array, lengths: Uint16Array, to: PostingsWriter): void => {
  while (from.next() !== END) {
    const window = numbers[from.window] ?? -1;
    if (window >= 0) to.add(window, from.frequency, lengths[window] ?? 0);
  }
};

export const mergeSegments = async (
  store: BlockStore,
  id: number,
  inputs: ReadonlyArray<MergeInput>,
): Promise<Segment> => {
  const columns = new ColumnsWriter(inputs.reduce((sum, { segment }) => sum + windowCount(segment), 0));
  const sources = inputs.map((input) => ({
    terms: new SegmentTerms(store, input.segment),
    numbers: renumber(input, columns),
  }));
  for (const { terms } of sources) await terms.next();

  const dictionary = new DictionaryWriter();
  const postings = new PostingsWriter();
  const cursor = new PostingsCursor(new DictionaryCursor(new Uint8Array(0)));
  for (;;) {
    let term = Number.POSITIVE_INFINITY;
    for (const { terms } of sources) term = Math.min(term, terms.id);
    if (term === Number.POSITIVE_INFINITY) return finishSegment(store, id, dictionary, columns.take());
    for (const { terms, numbers } of sources) {
      if (terms.id !== term) continue;
      cursor.reset(terms.postings);
      copyPostings(cursor, numbers, columns.length, postings);
      const reading = terms.next();
      if (reading) await reading;
    }
    dictionary.add(term, postings);
    if (dictionary.pendingBytes >= WRITE_BYTES) await flushBlocks(store, id, dictionary);
  }
};
