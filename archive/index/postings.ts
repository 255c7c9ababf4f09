/**
 * A term's postings: the windows that hold it, ascending, each with a frequency. A posting is the gap to the window
 * before, doubled, plus one if a frequency above 1 follows.
 *
 * A long list comes in blocks. A block's header gives its last window and its size, so that it can be skipped, and
 * its highest frequency and lowest length per occurrence. Those two bound its BM25 score for any average length.
 */

/** Writes variable-length integers, seven bits a byte, and 48-bit term ids, as the blocks of a segment hold them. */
export class ByteWriter {
  length = 0;
  private buffer: Uint8Array = new Uint8Array(1024);

  /** For values below 2^31. */
  varint(value: number): void {
    this.reserve(5);
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.length++] = rest | 0x80;
    this.buffer[this.length++] = rest;
  }

  termId(id: number): void {
    this.reserve(6);
    const high = (id / 2 ** 32) | 0;
    for (let shift = 8; shift >= 0; shift -= 8) this.buffer[this.length++] = high >>> shift;
    for (let shift = 24; shift >= 0; shift -= 8) this.buffer[this.length++] = id >>> shift;
  }

  /** Moves all the bytes of `other` to the end of this one. */
  drain(other: ByteWriter): void {
    this.reserve(other.length);
    if (other.length > 64) this.buffer.set(other.buffer.subarray(0, other.length), this.length);
    else for (let at = 0; at < other.length; at++) this.buffer[this.length + at] = other.buffer[at] ?? 0;
    this.length += other.length;
    other.length = 0;
  }

  /** A copy of what was written. The writer starts again. */
  take(): Uint8Array {
    const bytes = this.buffer.slice(0, this.length);
    this.length = 0;
    return bytes;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const grown = new Uint8Array(2 * (this.length + bytes));
    grown.set(this.buffer);
    this.buffer = grown;
  }
}

export class ByteReader {
  constructor(
    public bytes: Uint8Array,
    public at: number = 0,
  ) {}

  varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  termId(): number {
    let id = 0;
    for (const end = this.at + 6; this.at < end; this.at++) id = id * 256 + (this.bytes[this.at] ?? 0);
    return id;
  }
}

const BLOCK = 128;
/** A list up to this long is not worth a header. */
const SHORT_LIST = 16;

/** The position of a cursor that has run out. */
export const END = 0x3fffffff;

export class PostingsWriter {
  count = 0;
  private readonly list = new ByteWriter();
  private readonly block = new ByteWriter();
  private previous = 0;
  private previousBlockEnd = 0;
  private maxFrequency = 0;
  private minSpacing = END;

  add(window: number, frequency: number, length: number): void {
    this.block.varint((window - this.previous) * 2 + (frequency > 1 ? 1 : 0));
    if (frequency > 1) this.block.varint(frequency);
    this.previous = window;
    this.maxFrequency = Math.max(this.maxFrequency, frequency);
    this.minSpacing = Math.min(this.minSpacing, (length / frequency) | 0);
    if (++this.count % BLOCK === 0) this.closeBlock(true);
  }

  /** The encoded list, to be drained before the next term's postings are added. */
  finish(): ByteWriter {
    if (this.block.length > 0) this.closeBlock(this.count > SHORT_LIST);
    this.count = 0;
    this.previous = 0;
    this.previousBlockEnd = 0;
    return this.list;
  }

  private closeBlock(withHeader: boolean): void {
    if (withHeader) {
      this.list.varint(this.previous - this.previousBlockEnd);
      this.list.varint(this.block.length);
      this.list.varint(this.maxFrequency);
      this.list.varint(this.minSpacing);
    }
    this.list.drain(this.block);
    this.previousBlockEnd = this.previous;
    this.maxFrequency = 0;
    this.minSpacing = END;
  }
}

/** Where an encoded list lies. */
export interface Postings {
  readonly count: number;
  readonly bytes: Uint8Array;
  readonly from: number;
  readonly to: number;
}

interface PostingsBatch {
  readonly windows: Int32Array;
  readonly frequencies: Int32Array;
}

/** Walks a list forwards. It starts before the first posting. */
export class PostingsCursor {
  window = -1;
  frequency = 0;
  /** Of the block that the cursor is in, or that `skipBlocks` has reached. */
  blockEnd = -1;
  maxFrequency = 0;
  minSpacing = 0;
  private readonly reader: ByteReader;
  private nextBlockAt = 0;
  private listEnd = 0;
  private previous = 0;

  constructor(postings: Postings) {
    this.reader = new ByteReader(postings.bytes);
    this.reset(postings);
  }

  reset({ count, bytes, from, to }: Postings): void {
    const short = count <= SHORT_LIST;
    this.reader.bytes = bytes;
    this.reader.at = from;
    this.listEnd = to;
    this.nextBlockAt = short ? to : from;
    this.blockEnd = short ? END - 1 : -1;
    this.maxFrequency = END;
    this.minSpacing = 0;
    this.window = -1;
    this.previous = 0;
  }

  next(): number {
    if (this.reader.at >= this.nextBlockAt && !this.enterBlock()) return END;
    const code = this.reader.varint();
    this.frequency = code & 1 ? this.reader.varint() : 1;
    this.previous += code >>> 1;
    this.window = this.previous;
    return this.window;
  }

  /** Moves to the first window at or after `target`. */
  seek(target: number): number {
    if (this.window >= target) return this.window;
    this.skipBlocks(target);
    if (this.window === END) return END;
    // Nearly every posting takes one byte, or two with its frequency. Those are passed without a call, and without a
    // branch on which it is, since no processor can predict that.
    const { bytes } = this.reader;
    let { at } = this.reader;
    let { previous } = this;
    for (const last = this.nextBlockAt - 1; at < last; ) {
      const code = bytes[at] ?? 0;
      if ((code | ((bytes[at + 1] ?? 0) & -(code & 1))) >= 0x80 || previous + (code >>> 1) >= target) break;
      previous += code >>> 1;
      at += 1 + (code & 1);
    }
    this.reader.at = at;
    this.previous = previous;
    while (this.next() < target);
    return this.window;
  }

  /** Copies the postings from the current one up to `end` into `batch`, moves past them, and gives their number. */
  drain(end: number, batch: PostingsBatch): number {
    const { windows, frequencies } = batch;
    const { bytes } = this.reader;
    let count = 0;
    while (this.window < end) {
      let { at } = this.reader;
      let { window, frequency } = this;
      for (const last = this.nextBlockAt - 1; ; ) {
        windows[count] = window;
        frequencies[count++] = frequency;
        if (at >= last) break;
        const code = bytes[at] ?? 0;
        frequency = ((bytes[at + 1] ?? 0) & -(code & 1)) | (~code & 1);
        if ((code | frequency) >= 0x80 || window + (code >>> 1) >= end) break;
        window += code >>> 1;
        at += 1 + (code & 1);
      }
      this.reader.at = at;
      this.previous = window;
      this.next();
    }
    return count;
  }

  /** Moves to the block that may hold `target`, without decoding a posting. */
  skipBlocks(target: number): void {
    while (this.blockEnd < target && this.enterBlock());
  }

  private enterBlock(): boolean {
    this.reader.at = this.nextBlockAt;
    if (this.nextBlockAt >= this.listEnd) {
      this.window = END;
      this.blockEnd = END;
      return false;
    }
    this.previous = Math.max(0, this.blockEnd);
    this.blockEnd = this.previous + this.reader.varint();
    const size = this.reader.varint();
    this.maxFrequency = this.reader.varint();
    this.minSpacing = this.reader.varint();
    this.nextBlockAt = this.reader.at + size;
    return true;
  }
}
