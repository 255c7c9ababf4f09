/**
 * A term's postings: the windows that hold it, ascending, each with a frequency.
 *
 * A list shorter than a block is variable-length integers: the gap to the window before, doubled, plus one if a frequency
 * above 1 follows. A longer one is blocks of bit-packed gaps and frequencies, and then a table with an entry for each
 * block. An entry gives the block's last window, so that it can be skipped, and what bounds its BM25 scores.
 */
import {
  BLOCK,
  ENTRY_BYTES,
  FREQUENCY_BITS,
  GAP_BITS,
  LAST_WINDOW,
  MAX_FREQUENCY,
  OFFSET,
  PADDED_SPACING,
  PADDING,
  PAGE,
  SLOT_BYTES,
  SLOT_COUNT,
  SLOT_FREQUENCIES,
  SLOT_FREQUENCIES_AT,
  SLOT_PAGE,
  SPACING,
} from "../kernel/assembly/postings/layout.js";
import { ByteReader, ByteWriter } from "./bytes.js";
import {
  frequencyAt,
  memoryBytes,
  memoryInts,
  packBlock,
  packed,
  positionOf,
  SLOTS,
  staged,
  unpackBlock,
  unpackFrequencies,
} from "./postings-kernel.js";

/** The position of a cursor that has run out. */
export const END = 0x3fffffff;

/** Where an encoded list lies. */
export interface Postings {
  readonly count: number;
  readonly bytes: Uint8Array;
  readonly from: number;
  readonly to: number;
}

/** Cursors take the kernel's slots in turn. One whose slot has been taken decodes its block again. */
const owners = new Float64Array(SLOT_COUNT);
let cursors = 0;
const NO_TABLE: DataView = new DataView(new ArrayBuffer(0));
/** Before the end of every block. A run of windows that have a term once packs into no bytes, and so may end at 0. */
const NO_PAGE = -1;
const shortList = new ByteReader(new Uint8Array(0));

/** Walks a list forwards. It starts before the first posting. */
export class PostingsCursor {
  window = -1;
  frequency = 0;
  /** Where the kernel has the block that was entered last, how many postings that has, and its last window. */
  readonly slot: number;
  size = 0;
  blockEnd = -1;
  private readonly id = ++cursors;
  private readonly slotNumber = this.id % SLOT_COUNT;
  private bytes: Uint8Array;
  /** Of `bytes`, if the list has a table. */
  private view = NO_TABLE;
  private count = 0;
  private from = 0;
  /** The offsets in `bytes` of the table, of its end, of the entered block's entry and of the last one bounded. */
  private table = 0;
  private to = 0;
  private entry = 0;
  private boundedEntry = 0;
  /** The part of `bytes` that the slot has a copy of. */
  private pageFrom = 0;
  private pageTo = NO_PAGE;
  /** Of the current window, in `memoryInts`. */
  private at = 0;

  constructor(postings: Postings) {
    this.slot = SLOTS + this.slotNumber * SLOT_BYTES;
    this.bytes = postings.bytes;
    this.reset(postings);
  }

  reset({ count, bytes, from, to }: Postings): void {
    this.bytes = bytes;
    if (count >= BLOCK) this.view = new DataView(bytes.buffer, bytes.byteOffset, to);
    this.count = count;
    this.from = from;
    this.to = to;
    this.table = count < BLOCK ? to : to - Math.ceil(count / BLOCK) * ENTRY_BYTES;
    this.entry = this.table;
    this.boundedEntry = this.table;
    this.pageTo = NO_PAGE;
    this.blockEnd = -1;
    this.window = -1;
  }

  next(): number {
    const { slot, at } = this;
    const isInBlock = this.window >= 0 && this.window < this.blockEnd && owners[this.slotNumber] === this.id;
    if (!isInBlock) return this.seek(Math.min(this.window + 1, END));
    if (memoryInts[(slot + SLOT_FREQUENCIES_AT) >> 2] !== 0) unpackFrequencies(slot, this.size);
    this.at = at + 1;
    this.frequency = memoryInts[at + 1 + SLOT_FREQUENCIES / 4] ?? 0;
    this.window = memoryInts[at + 1] ?? END;
    return this.window;
  }

  /** Moves to the first window at or after `target`. */
  seek(target: number): number {
    if (this.window >= target) return this.window;
    if (!this.enter(target)) return END;
    const position = positionOf(this.slot, this.size, target);
    this.at = (this.slot >> 2) + position;
    this.frequency = frequencyAt(this.slot, position);
    this.window = memoryInts[this.at] ?? END;
    return this.window;
  }

  /** Decodes the first block that ends at or after `target`, if there is one. Only `seek` may then move the cursor. */
  enter(target: number): boolean {
    const isOwner = owners[this.slotNumber] === this.id;
    if (isOwner && target <= this.blockEnd) return true;
    if (!isOwner) this.pageTo = NO_PAGE;
    owners[this.slotNumber] = this.id;
    if (this.count >= BLOCK) this.decodeBlock(this.entryFor(target, this.entry));
    else if (!isOwner || this.blockEnd < 0) this.decodeShortList();
    if (target <= this.blockEnd) return true;
    this.window = END;
    return false;
  }

  /**
   * No posting from `start` up to `end` has a lower (length + `padding`) ÷ frequency than this; infinite if the list has
   * none there. `start` must not fall from call to call.
   *
   * The least such ratio is concave in the padding, so the line between the two that the table has lies below it.
   */
  leastSpacing(start: number, end: number, padding: number): number {
    const { view, to } = this;
    if (this.count < BLOCK) return this.seek(start) < end ? 0 : Number.POSITIVE_INFINITY;
    const share = Math.min(1, padding / PADDING);
    const beyond = Math.max(0, padding - PADDING);
    let least = Number.POSITIVE_INFINITY;
    this.boundedEntry = this.entryFor(start, this.boundedEntry);
    for (let entry = this.boundedEntry; entry < to; entry += ENTRY_BYTES) {
      const between =
        (1 - share) * view.getUint16(entry + SPACING, true) + share * view.getUint16(entry + PADDED_SPACING, true);
      least = Math.min(least, between + beyond / view.getUint16(entry + MAX_FREQUENCY, true));
      if (view.getInt32(entry + LAST_WINDOW, true) >= end - 1) break;
    }
    return least;
  }

  /** The first entry from `first` on whose block ends at or after `target`, by galloping; the table's end if none does. */
  private entryFor(target: number, first: number): number {
    const { view, to } = this;
    let entry = first;
    for (let step = ENTRY_BYTES, isGrowing = true; step >= ENTRY_BYTES; step = isGrowing ? step * 2 : step >> 1) {
      const last = entry + step - ENTRY_BYTES;
      if (last < to && view.getInt32(last + LAST_WINDOW, true) < target) entry += step;
      else isGrowing = false;
    }
    return entry;
  }

  private decodeBlock(entry: number): void {
    const { view, table, slot } = this;
    this.entry = entry;
    if (entry >= this.to) {
      this.blockEnd = -1;
      return;
    }
    const isLast = entry + ENTRY_BYTES === this.to;
    const start = this.from + view.getInt32(entry + OFFSET, true);
    const end = isLast ? table : this.from + view.getInt32(entry + ENTRY_BYTES + OFFSET, true);
    if (end > this.pageTo) {
      this.pageFrom = start;
      this.pageTo = Math.min(start + PAGE, table);
      memoryBytes.set(this.bytes.subarray(start, this.pageTo), slot + SLOT_PAGE);
    }
    this.size = isLast ? ((this.count - 1) % BLOCK) + 1 : BLOCK;
    this.blockEnd = view.getInt32(entry + LAST_WINDOW, true);
    const previous = entry === table ? -1 : view.getInt32(entry - ENTRY_BYTES + LAST_WINDOW, true);
    const copy = slot + SLOT_PAGE + start - this.pageFrom;
    unpackBlock(
      slot,
      copy,
      this.size,
      previous,
      view.getUint8(entry + GAP_BITS),
      view.getUint8(entry + FREQUENCY_BITS),
    );
  }

  private decodeShortList(): void {
    shortList.bytes = this.bytes;
    shortList.at = this.from;
    let window = 0;
    for (let at = this.slot >> 2, end = at + this.count; at < end; at++) {
      const code = shortList.varint();
      window += code >>> 1;
      memoryInts[at] = window;
      memoryInts[at + SLOT_FREQUENCIES / 4] = code & 1 ? shortList.varint() : 1;
    }
    memoryInts[(this.slot + SLOT_FREQUENCIES_AT) >> 2] = 0;
    this.size = this.count;
    this.blockEnd = this.count > 0 ? window : -1;
  }
}

export class PostingsWriter {
  count = 0;
  private readonly list = new ByteWriter();
  private readonly table = new ByteWriter();
  /** The windows, the frequencies and, once it closes, the lengths of the open block. */
  private readonly open = new Int32Array(3 * BLOCK);
  private previous = -1;
  private readonly source = new PostingsCursor({ count: 0, bytes: new Uint8Array(0), from: 0, to: 0 });

  /** `lengths` are those of the segment's windows. */
  constructor(private readonly lengths: Uint16Array) {}

  add(window: number, frequency: number): void {
    const at = this.count++ & (BLOCK - 1);
    this.open[at] = window;
    this.open[BLOCK + at] = frequency;
    if (at === BLOCK - 1) this.closeBlock(BLOCK);
  }

  /** Adds a list of another segment. `numbers` gives each of its windows the number that it has here, or -1. */
  addRenumbered(postings: Postings, numbers: Int32Array): void {
    const { source } = this;
    source.reset(postings);
    for (let left = postings.count; left > 0 && source.enter(source.blockEnd + 1); left -= BLOCK) {
      if (postings.count >= BLOCK) unpackFrequencies(source.slot, source.size);
      for (let at = source.slot >> 2, end = at + source.size; at < end; at++) {
        const window = numbers[memoryInts[at] ?? 0] ?? -1;
        if (window >= 0) this.add(window, memoryInts[at + SLOT_FREQUENCIES / 4] ?? 0);
      }
    }
  }

  /** The encoded list, to be drained before the next term's postings are added. */
  finish(): ByteWriter {
    const { count, list, open } = this;
    if (count < BLOCK) {
      for (let at = 0, previous = 0; at < count; previous = open[at++] ?? 0) {
        const frequency = open[BLOCK + at] ?? 0;
        list.varint(((open[at] ?? 0) - previous) * 2 + Number(frequency > 1));
        if (frequency > 1) list.varint(frequency);
      }
    } else {
      if (count % BLOCK > 0) this.closeBlock(count % BLOCK);
      list.drain(this.table);
    }
    this.count = 0;
    this.previous = -1;
    return list;
  }

  /** The list in bytes of its own. The writer starts again. */
  take(): Postings {
    const { count } = this;
    const bytes = this.finish().take();
    return { count, bytes, from: 0, to: bytes.length };
  }

  private closeBlock(count: number): void {
    const { open, lengths } = this;
    for (let at = 0; at < count; at++) open[2 * BLOCK + at] = lengths[open[at] ?? 0] ?? 0;
    staged.set(open);
    const size = packBlock(count, this.previous, this.list.length);
    this.table.append(packed.subarray(0, ENTRY_BYTES));
    this.list.append(packed.subarray(ENTRY_BYTES, ENTRY_BYTES + size));
    this.previous = open[count - 1] ?? 0;
  }
}
