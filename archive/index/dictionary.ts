/**
 * A segment's term dictionary: entries in the order of their ids, in blocks. An entry is the id, the number of
 * postings, and then either the postings themselves or, for a long list, the number of a block that holds only them.
 * Blocks are numbered as they are written, so a list's block comes shortly before the dictionary block that names it.
 */
import { ByteReader, ByteWriter } from "./bytes.js";
import type { Postings, PostingsWriter } from "./postings.js";
import type { TermId } from "./term-ids.js";

const BLOCK_BYTES = 4096;
const LONGEST_INLINE_LIST = 1024;
/** Bounds what a merge must hold to read one dictionary block. */
const MOST_BYTES_APART = 256 * 1024;

/** What stays in memory. */
export interface DictionaryIndex {
  /** The first id and the block number of each dictionary block. */
  readonly firstIds: Float64Array;
  readonly blocks: Uint32Array;
  /**
   * The first 32 bits of the id of each term that is a plain word or a stem, ascending. They are a small part of all
   * terms, and let a search try hundreds of spellings and stems without a read.
   */
  readonly words: Uint32Array;
}

export const printOf = (id: TermId): number => Math.floor(id / 2 ** 16);

export const hasWord = ({ words }: DictionaryIndex, id: TermId): boolean =>
  words[lastAtMost(words, printOf(id))] === printOf(id);

export class DictionaryWriter {
  /** The bytes in finished blocks: all of them, and those that `takeBlocks` has not given out yet. */
  totalBytes = 0;
  pendingBytes = 0;
  private blockCount = 0;
  private pending: Array<Uint8Array> = [];
  private readonly entries = new ByteWriter();
  private readonly firstIds: Array<number> = [];
  private readonly blocks: Array<number> = [];
  private readonly words: Array<number> = [];
  private bytesApart = 0;

  /** Takes the postings that were added to the writer. Ids must ascend. */
  add(id: TermId, postings: PostingsWriter, isWord: boolean): void {
    if (postings.count === 0) return;
    if (isWord) this.words.push(printOf(id));
    if (this.entries.length === 0) this.firstIds.push(id);
    this.entries.termId(id);
    this.entries.varint(postings.count);
    const list = postings.finish();
    if (list.length <= LONGEST_INLINE_LIST) {
      this.entries.varint(list.length * 2);
      this.entries.drain(list);
    } else {
      this.bytesApart += list.length;
      this.entries.varint(this.emit(list) * 2 + 1);
    }
    if (this.entries.length >= BLOCK_BYTES || this.bytesApart >= MOST_BYTES_APART) this.closeBlock();
  }

  takeBlocks(): { readonly first: number; readonly blocks: ReadonlyArray<Uint8Array> } {
    const blocks = this.pending;
    this.pending = [];
    this.pendingBytes = 0;
    return { first: this.blockCount - blocks.length, blocks };
  }

  finish(): DictionaryIndex {
    if (this.entries.length > 0) this.closeBlock();
    return {
      firstIds: Float64Array.from(this.firstIds),
      blocks: Uint32Array.from(this.blocks),
      words: Uint32Array.from(this.words),
    };
  }

  private closeBlock(): void {
    this.blocks.push(this.emit(this.entries));
    this.bytesApart = 0;
  }

  private emit(writer: ByteWriter): number {
    this.totalBytes += writer.length;
    this.pendingBytes += writer.length;
    this.pending.push(writer.take());
    return this.blockCount++;
  }
}

/** Walks the entries of one block. While `apart` is -1, it also is the entry's postings. */
export class DictionaryCursor implements Postings {
  id: TermId = -1;
  count = 0;
  from = 0;
  to = 0;
  /** The number of the block that holds the postings. */
  apart = -1;
  private readonly reader: ByteReader;

  constructor(readonly bytes: Uint8Array) {
    this.reader = new ByteReader(bytes);
  }

  next(): boolean {
    if (this.to >= this.bytes.length) return false;
    this.reader.at = this.to;
    this.id = this.reader.termId();
    this.count = this.reader.varint();
    const code = this.reader.varint();
    this.apart = code & 1 ? code >>> 1 : -1;
    this.from = this.reader.at;
    this.to = this.from + (code & 1 ? 0 : code >>> 1);
    return true;
  }

  find(id: TermId): boolean {
    // Most entries are passed by their id's first three bytes, and have a count and a size of one byte each.
    const { bytes } = this;
    const wanted = Math.floor(id / 2 ** 24) | 0;
    while (this.id < id) {
      let at = this.to;
      while (at < bytes.length) {
        const start = ((bytes[at] ?? 0) << 16) | ((bytes[at + 1] ?? 0) << 8) | (bytes[at + 2] ?? 0);
        const code = bytes[at + 7] ?? 0;
        if (start >= wanted || ((bytes[at + 6] ?? 0) | code) >= 0x80) break;
        at += 8 + (code & 1 ? 0 : code >>> 1);
      }
      this.to = at;
      if (!this.next()) break;
    }
    return this.id === id;
  }
}

/** The position of the last of the ascending `values` that is at most `value`; -1 if none is. */
export const lastAtMost = (values: ArrayLike<number>, value: number): number => {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((values[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
};

/** The number of the block that would hold a term, if any would. */
export const blockOf = (index: DictionaryIndex, id: TermId): number | undefined =>
  index.blocks[lastAtMost(index.firstIds, id)];
