/**
 * The newest records with their texts, kept in memory until the indexer takes them. Reading them back from RocksDB would
 * cost more than indexing them. What finds no room here is read from there.
 */
import type { Sequence } from "./keys.js";

export interface RecentRecord {
  readonly sequence: Sequence;
  /** The record as it is stored. */
  readonly value: Buffer;
  /** Unless the record holds it. */
  readonly text: Buffer | undefined;
}

/** Enough for the longest text of one write. */
const MOST_BYTES = 10 * 1024 * 1024;
const PILE_BYTES = 1024 * 1024;
/** About what the objects of a record take. */
const OVERHEAD_BYTES = 256;

export class RecentRecords {
  /** The memory that they keep from being freed. */
  private bytes = 0;
  private held: Array<RecentRecord & { readonly bytes: number }> = [];
  /** The buffer of the newest text that is held. */
  private lastTexts: ArrayBufferLike | undefined;

  get first(): Sequence {
    return this.held[0]?.sequence ?? Number.POSITIVE_INFINITY;
  }

  /** Whether they are worth indexing without waiting for more. */
  get isPiledUp(): boolean {
    return this.bytes >= PILE_BYTES;
  }

  /** In the order of their sequences. */
  add({ sequence, value, text }: RecentRecord): void {
    // The texts of one call lie in one buffer, of which any keeps the whole.
    const texts = text && text.buffer !== this.lastTexts ? text.buffer : undefined;
    const bytes = OVERHEAD_BYTES + value.length + (texts?.byteLength ?? 0);
    if (this.bytes + bytes > MOST_BYTES) return;
    this.lastTexts = texts ?? this.lastTexts;
    this.bytes += bytes;
    this.held.push({ sequence, value, text, bytes });
  }

  /** Those that follow `after` without a gap, up to and with `through`. Earlier ones are dropped. */
  take(after: Sequence, through: Sequence): ReadonlyArray<RecentRecord> {
    const count = (isTaken: (sequence: Sequence, at: number) => boolean): number => {
      const end = this.held.findIndex(({ sequence }, at) => !isTaken(sequence, at));
      return end < 0 ? this.held.length : end;
    };
    this.remove(count((sequence) => sequence <= after));
    return this.remove(count((sequence, at) => sequence === after + 1 + at && sequence <= through));
  }

  clear(): void {
    this.remove(this.held.length);
  }

  private remove(count: number): ReadonlyArray<RecentRecord> {
    const removed = this.held.splice(0, count);
    for (const { bytes } of removed) this.bytes -= bytes;
    if (this.held.length === 0) this.lastTexts = undefined;
    return removed;
  }
}
