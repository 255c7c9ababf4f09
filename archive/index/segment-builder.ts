/** Feeds documents to the inverter window by window, and bounds the work that one document may cost. */

import { isAscii } from "node:buffer";
import type { Annotation } from "../../schemas/document.js";
import { messagesOf, possibleRelations } from "../../text/messages.js";
import { windowsOf } from "../../text/windows.js";
import { Inverter } from "./inverter.js";
import { ASKS, AUTHORED, type BlockStore, RELATION_BITS, type Segment } from "./segment.js";
import { authorIds, type TermId, termId } from "./term-ids.js";

/** What the index is told of a document, or of one part of a very long one. */
export interface Piece {
  readonly sequence: number;
  /** Where `text` starts in the document. */
  readonly offset: number;
  readonly text: Uint8Array;
  readonly project: string;
  readonly session: string;
  readonly parentSession?: string | undefined;
  readonly kind: string;
  readonly createdAt: number;
  readonly role?: string | undefined;
  readonly author?: string | undefined;
  readonly agent?: string | undefined;
  /** The terms of the files that it edited or read. */
  readonly files: ReadonlyArray<TermId>;
  readonly annotations?: ReadonlyArray<Annotation> | undefined;
}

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

/** Per piece of at most 8 MiB. Prose and logs of that size have under one million, lists of random ids under three. */
const POSTINGS_BUDGET = 4_000_000;
const SMALLEST_BINARY = 4096;
/** Sealing this early leaves room for the next batch, so that segments rarely end inside a document. */
const WORTH_SEALING = 0.85;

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

const flagsOf = (piece: Piece): number =>
  messagesOf(piece, piece.offset + piece.text.length)
    .flatMap(possibleRelations)
    .reduce(
      (flags, relation) => flags | RELATION_BITS[relation],
      /[?？]\s*$/.test(Buffer.from(piece.text.subarray(-8)).toString()) ? ASKS : 0,
    );

export class SegmentBuilder {
  private readonly inverter = new Inverter();
  private segments: Array<Segment> = [];
  private shortfalls: Array<IndexShortfall> = [];

  constructor(
    private readonly store: BlockStore,
    private readonly nextId: () => number,
  ) {}

  /** Resolves to whether enough has gathered to be sealed. Calls must not overlap. */
  async add(pieces: ReadonlyArray<Piece>): Promise<boolean> {
    for (const piece of pieces) {
      if (isBinary(piece.text))
        this.shortfalls.push({ sequence: piece.sequence, outcome: "skipped", indexedBytes: piece.offset });
      else await this.addWindows(piece);
    }
    return this.segments.length > 0 || this.inverter.fill >= WORTH_SEALING;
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

  private async addWindows(piece: Piece): Promise<void> {
    const { inverter } = this;
    const { sequence, offset, createdAt: time } = piece;
    const text = Buffer.from(piece.text.buffer, piece.text.byteOffset, piece.text.length);
    const labels = [piece.project, piece.session, piece.parentSession, piece.kind, piece.role, piece.agent].map(
      (label) => (label === undefined ? 0 : termId("label", label)),
    );
    const extra = authorIds(piece.author ?? "");
    const extraOfFirst = [...extra, ...piece.files];
    const flags = flagsOf(piece) | (piece.author === undefined ? 0 : AUTHORED);
    let budget = POSTINGS_BUDGET;
    for (const { start, end } of windowsOf(text)) {
      if (budget <= 0) {
        this.shortfalls.push({ sequence, outcome: "partial", indexedBytes: offset + start });
        return;
      }
      if (inverter.fill >= 1) await this.spill();
      blankWideSpaces(text.subarray(start, end));
      const before = inverter.postings;
      const group = inverter.columns.group(labels);
      const row = { time, sequence, start: offset + start, size: end - start, group, flags };
      inverter.addWindow(text, start, end, start === 0 ? extraOfFirst : extra, row, !piece.kind.startsWith("tool-"));
      budget -= inverter.postings - before;
    }
  }
}
