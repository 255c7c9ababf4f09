/**
 * Merges neighbouring segments into one, streaming, and leaves out the windows of retired documents. A digest of a
 * segment shows that a merge or a rebuild kept its content.
 *
 * Segments of about the same size form a tier, and a full tier merges into one segment of the next, so a posting is
 * rewritten a logarithmic number of times. Only neighbours merge, which keeps the order of admission.
 */

import { DictionaryCursor, DictionaryWriter, lastAtMost, printOf } from "./dictionary.js";
import { END, type Postings, PostingsCursor, PostingsWriter } from "./postings.js";
import {
  type BlockStore,
  ColumnsWriter,
  finishSegment,
  flushBlocks,
  groupAt,
  LABELS,
  type Segment,
  sequenceAt,
  sizeAt,
  startAt,
  timeAt,
  WRITE_BYTES,
  windowCount,
} from "./segment.js";
import { anchorId, termId } from "./term-ids.js";

const TIER_WIDTH = 8;
/** All segments smaller than this are one tier. */
const FLOOR_BYTES = 16 * 1024;
/** Bounds the memory and the time of one merge. */
const MOST_WINDOWS = 400_000;

const fitsOneMerge = (run: ReadonlyArray<Segment>): boolean =>
  run.reduce((sum, segment) => sum + windowCount(segment), 0) <= MOST_WINDOWS;

const levelOf = (segment: Segment): number => Math.log(Math.max(segment.bytes, FLOOR_BYTES)) / Math.log(TIER_WIDTH);

/** Neighbours to merge, or none. None of the segments may be outdated. */
export const chooseMerge = (segments: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  const levels = segments.map(levelOf);
  for (let first = 0; first < segments.length; ) {
    const lowest = Math.max(...levels.slice(first)) - 0.75;
    const end = levels.findLastIndex((level) => level >= lowest) + 1;
    for (let from = first; from + TIER_WIDTH <= end; from++) {
      const run = segments.slice(from, from + TIER_WIDTH);
      if (fitsOneMerge(run)) return run;
    }
    first = end;
  }
  return [];
};

/** Fewer are not worth a merge. The largest may have at most this share of their bytes, so that it grows by a third. */
const TIDYING = { leastSegments: 5, mostShare: 0.75 };

/**
 * For when writes have paused: the newest segments, of whatever tiers, or none. A search reads each term's entry in every
 * segment, and tiers that are not full leave up to seven segments each.
 */
export const chooseTidying = (segments: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  const runs = segments.map((_, first) => segments.slice(first)).filter((run) => run.length >= TIDYING.leastSegments);
  const isDue = (run: ReadonlyArray<Segment>): boolean => {
    const sizes = run.map(({ bytes }) => bytes);
    return fitsOneMerge(run) && Math.max(...sizes) <= TIDYING.mostShare * sizes.reduce((sum, size) => sum + size, 0);
  };
  return runs.find(isDue) ?? [];
};

/** A read takes this many blocks, or more if one dictionary block names more. */
const BLOCKS_AT_ONCE = 48;
const NO_BYTES = new Uint8Array(0);

/** Reads a whole segment term by term, a few blocks at a time. */
class SegmentTerms {
  /** The current term; infinite after the last. */
  id = -1;
  private entry = new DictionaryCursor(NO_BYTES);
  private loaded: ReadonlyArray<Uint8Array> = [];
  private firstLoaded = 0;
  /** The position in the dictionary's index of the next block to enter. */
  private upcoming = 0;
  /** The position among the dictionary's words of the first that may still come. */
  private nextWord = 0;

  constructor(
    private readonly store: Pick<BlockStore, "read">,
    private readonly segment: Segment,
  ) {}

  get postings(): Postings {
    if (this.entry.apart < 0) return this.entry;
    const bytes = this.loaded[this.entry.apart - this.firstLoaded] ?? NO_BYTES;
    return { count: this.entry.count, bytes, from: 0, to: bytes.length };
  }

  get isWord(): boolean {
    const { words } = this.segment.dictionary;
    const print = printOf(this.id);
    while (this.nextWord < words.length && (words[this.nextWord] ?? 0) < print) this.nextWord++;
    return this.nextWord < words.length && words[this.nextWord] === print;
  }

  /** Moves to the next term. Gives a promise only when it has to read, since most calls do not. */
  next(): Promise<void> | undefined {
    if (this.entry.next()) {
      this.id = this.entry.id;
      return undefined;
    }
    const block = this.segment.dictionary.blocks[this.upcoming];
    if (block === undefined) {
      this.id = Number.POSITIVE_INFINITY;
      return undefined;
    }
    const bytes = this.loaded[block - this.firstLoaded];
    if (bytes === undefined) return this.load().then(() => this.next());
    this.upcoming++;
    this.entry = new DictionaryCursor(bytes);
    return this.next();
  }

  private async load(): Promise<void> {
    const { blocks } = this.segment.dictionary;
    this.firstLoaded += this.loaded.length;
    const last = blocks[Math.max(this.upcoming, lastAtMost(blocks, this.firstLoaded + BLOCKS_AT_ONCE))] ?? 0;
    this.loaded = await this.store.read(this.segment.id, this.firstLoaded, last + 1 - this.firstLoaded);
  }
}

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
    const old = groupAt(columns, window);
    if (groups[old] === -1) groups[old] = merged.group([...columns.labels.subarray(old * LABELS, (old + 1) * LABELS)]);
    return merged.add({
      time: timeAt(columns, window),
      sequence: sequenceAt(columns, window),
      start: startAt(columns, window),
      group: groups[old] ?? 0,
      size: sizeAt(columns, window),
      length: columns.length[window] ?? 0,
      flags: columns.flags[window] ?? 0,
    });
  });
};

const leastOf = (ids: Float64Array): number => {
  let least = Number.POSITIVE_INFINITY;
  for (let at = 0; at < ids.length; at++) if ((ids[at] ?? least) < least) least = ids[at] ?? least;
  return least;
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
  const postings = new PostingsWriter(columns.arrays.length);
  const ids = Float64Array.from(sources, ({ terms }) => terms.id);
  for (let term = leastOf(ids); term < Number.POSITIVE_INFINITY; term = leastOf(ids)) {
    let isWord = false;
    for (let at = 0; at < ids.length; at++) {
      const source = sources[at];
      if (ids[at] !== term || source === undefined) continue;
      isWord ||= source.terms.isWord;
      postings.addRenumbered(source.terms.postings, source.numbers);
      const reading = source.terms.next();
      if (reading) await reading;
      ids[at] = source.terms.id;
    }
    dictionary.add(term, postings, isWord);
    if (dictionary.pendingBytes >= WRITE_BYTES) await flushBlocks(store, id, dictionary);
  }
  return finishSegment(store, id, dictionary, columns.take());
};

export const addDigests = (one: number, other: number): number => (one + other) % 2 ** 52;

/** A sum of hashes over a segment's windows and postings. Sums ignore order, so they survive any merge. */
export const digestSegment = async (store: BlockStore, { segment, keep }: MergeInput): Promise<number> => {
  const { columns } = segment;
  const windows = Float64Array.from(keep, (kept, at) => {
    if (kept === 0) return 0;
    const row = [sequenceAt(columns, at), startAt(columns, at), sizeAt(columns, at), columns.length[at]];
    const own = columns.labels.subarray(groupAt(columns, at) * LABELS, (groupAt(columns, at) + 1) * LABELS);
    return termId("label", [...row, timeAt(columns, at), columns.flags[at], ...own].join());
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
