/** Feeds documents to the inverter window by window, and bounds the work that one document may cost. */

import { isAscii } from "node:buffer";
import { windowsOf } from "../../text/windows.js";
import type { Piece } from "./batch.js";
import { Inverter } from "./inverter.js";
import type { BlockStore, Segment } from "./segment.js";

/** A document that is not searchable in full. It can still be recalled and exported. */
interface IndexShortfall {
  readonly sequence: number;
  readonly outcome: "partial" | "skipped";
  readonly indexedBytes: number;
}

export interface Built {
  readonly segments: ReadonlyArray<Segment>;
  readonly shortfalls: ReadonlyArray<IndexShortfall>;
}

/** All that was added of the documents up to and with the sequence `through`. */
export interface Sealed extends Built {
  readonly through: number;
}

/** Per piece of at most 8 MiB. Prose and logs of that size have under one million, lists of random ids under three. */
const POSTINGS_BUDGET = 4_000_000;
const SMALLEST_BINARY = 4096;
/** About how much text fills the inverter. It is sealed before a text that would, so segments rarely end inside one. */
const FILLING_BYTES = 5 * 1024 * 1024;
const WORTH_SEALING = 0.5;

/** Mostly control characters, other than white space and the escape that colours a terminal. */
const isBinary = (text: Uint8Array): boolean => {
  if (text.length < SMALLEST_BINARY) return false;
  let controls = 0;
  for (let at = 0; at < text.length; at += 7) {
    const byte = text[at] ?? 0;
    if (byte < 9 || (byte > 13 && byte < 32 && byte !== 27)) controls++;
  }
  return controls * 7 > text.length * 0.6;
};

/** The white space outside ASCII, as UTF-8 read in Latin-1. */
const WIDE_SPACE = /\xc2\xa0|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf/g;

/** In a phrase any white space matches any other, so the scanner must see every kind as that. */
const blankWideSpaces = (window: Buffer): void => {
  if (isAscii(window)) return;
  for (const { 0: space, index } of window.toString("latin1").matchAll(WIDE_SPACE))
    window.fill(" ", index, index + space.length);
};

export class SegmentBuilder {
  private readonly inverter = new Inverter();
  private segments: Array<Segment> = [];
  private shortfalls: Array<IndexShortfall> = [];

  constructor(
    private readonly store: BlockStore,
    private readonly nextId: () => number,
  ) {}

  /** Resolves to what it had to seal for lack of room. Calls must not overlap. */
  async add(pieces: ReadonlyArray<Piece>): Promise<ReadonlyArray<Sealed>> {
    const sealed: Array<Sealed> = [];
    for (const piece of pieces) {
      const { sequence, offset, text } = piece;
      if (offset === 0 && this.lacksRoomFor(text)) sealed.push({ ...(await this.seal()), through: sequence - 1 });
      if (isBinary(text)) this.shortfalls.push({ sequence, outcome: "skipped", indexedBytes: offset });
      else for (const _full of this.addWindows(piece)) await this.spill();
    }
    return sealed;
  }

  /** Everything added since the last seal. */
  async seal(): Promise<Built> {
    await this.spill();
    const built = { segments: this.segments, shortfalls: this.shortfalls };
    this.segments = [];
    this.shortfalls = [];
    return built;
  }

  private async spill(): Promise<void> {
    if (this.inverter.columns.count > 0) this.segments.push(await this.inverter.seal(this.store, this.nextId()));
  }

  private lacksRoomFor(text: Buffer): boolean {
    const { fill } = this.inverter;
    return this.segments.length > 0 || (fill >= WORTH_SEALING && fill + text.length / FILLING_BYTES >= 1);
  }

  /** Yields whenever the inverter is full. */
  private *addWindows({
    sequence,
    offset,
    text,
    time,
    flags,
    isMessage,
    labels,
    author,
    files,
  }: Piece): Generator<void> {
    const { inverter } = this;
    const isPlain = isAscii(text);
    let budget = POSTINGS_BUDGET;
    for (const { start, end } of windowsOf(text, inverter.advance)) {
      if (budget <= 0) {
        this.shortfalls.push({ sequence, outcome: "partial", indexedBytes: offset + start });
        return;
      }
      if (inverter.fill >= 1) yield;
      if (!isPlain) blankWideSpaces(text.subarray(start, end));
      const before = inverter.postings;
      const group = inverter.columns.group(labels);
      const row = { time, sequence, start: offset + start, size: end - start, group, flags };
      inverter.addWindow(text, start, end, start === 0 ? author.concat(files) : author, row, isMessage);
      budget -= inverter.postings - before;
    }
  }
}
