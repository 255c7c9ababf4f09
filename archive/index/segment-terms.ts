/** Reads a whole segment term by term, a few blocks at a time. */
import { DictionaryCursor, lastAtMost } from "./dictionary.js";
import type { Postings } from "./postings.js";
import type { BlockStore, Segment } from "./segment.js";

/** Or as many as one dictionary block names. */
const BLOCKS_AT_ONCE = 48;
const NO_BYTES = new Uint8Array(0);

export class SegmentTerms {
  /** The current term; infinite after the last. */
  id = -1;
  private entry = new DictionaryCursor(NO_BYTES);
  private loaded: ReadonlyArray<Uint8Array> = [];
  private firstLoaded = 0;
  /** The position in the dictionary's index of the next block to enter. */
  private upcoming = 0;

  constructor(
    private readonly store: Pick<BlockStore, "read">,
    private readonly segment: Segment,
  ) {}

  get postings(): Postings {
    if (this.entry.apart < 0) return this.entry;
    const bytes = this.loaded[this.entry.apart - this.firstLoaded] ?? NO_BYTES;
    return { count: this.entry.count, bytes, from: 0, to: bytes.length };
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
