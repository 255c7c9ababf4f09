/**
 * Turns windows of text into one segment, in a fixed amount of memory. Scanning and sorting are the index's hot loops,
 * and run in the kernel `archive/kernel/assembly/inverter.ts`. It asks here for stems, and for words outside ASCII.
 */

import { pairCosts, UNITS_PER_TOKEN } from "../../text/tokens.js";
import { stemOf, wordTerms } from "../../text/words.js";
import { type KernelExports, loadKernel } from "../kernel/load.js";
import { DictionaryWriter } from "./dictionary.js";
import { PostingsWriter } from "./postings.js";
import {
  type BlockStore,
  ColumnsWriter,
  finishSegment,
  flushBlocks,
  type Segment,
  type WindowRow,
  WRITE_BYTES,
} from "./segment.js";
import { isJoint, isSpace, type TermId, textId } from "./term-ids.js";
import { signsOf, stemsOfLetters, WindowStems } from "./window-stems.js";

type Place = "TEXT" | "TOKEN_COSTS" | "GAP_CLASSES" | "FOREIGN_SIGNS" | "SORTED_TERMS" | "SORTED_POSTINGS";
type Limit = "MAX_WINDOWS" | "MOST_TERMS_OF_WORD";

interface Kernel extends KernelExports, Readonly<Record<Place | Limit, { readonly value: number }>> {
  readonly advance: (size: number, units: number) => number;
  readonly scan: (size: number, nextByte: number) => number;
  readonly addWordTerm: (id: TermId, isWord: boolean, isHead: boolean, isTail: boolean) => void;
  readonly englishCount: () => number;
  readonly foreignCount: () => number;
  readonly addTerm: (id: TermId, isWord: boolean) => void;
  readonly endWindow: () => void;
  readonly postings: () => number;
  readonly postingsFill: () => number;
  readonly vocabularyFill: () => number;
  readonly sortPostings: () => number;
  readonly takeCount: (term: number) => number;
  readonly termId: (term: number) => TermId;
  readonly isWordTerm: (term: number) => number;
  readonly clearVocabulary: () => void;
}

const SPELLED = /^[a-zα-ωа-џґ]{2,24}$/;

const gapClassOf = (byte: number): number =>
  Number(isSpace(Uint8Array.of(byte), 0, 1)) | (Number(isJoint(Uint8Array.of(byte), 0, 1)) << 1);

/** Most words of the next segment will be known ones, so the vocabulary stays unless it is this full. */
const WORTH_CLEARING = 0.6;

/** Walks the terms that have postings, in the order of their ids. */
class SortedTerms {
  /** Each is a window's number and then a frequency, of 16 bits each. The current term's are those from `from` to `to`. */
  readonly postings: Uint32Array;
  from = 0;
  to = 0;
  id: TermId = 0;
  isWord = false;
  private readonly terms: Uint32Array;
  private taken = 0;

  constructor(private readonly kernel: Kernel) {
    this.terms = new Uint32Array(kernel.memory.buffer, kernel.SORTED_TERMS.value, kernel.sortPostings());
    this.postings = new Uint32Array(kernel.memory.buffer, kernel.SORTED_POSTINGS.value);
  }

  next(): boolean {
    const { kernel } = this;
    if (this.taken === this.terms.length) {
      if (kernel.vocabularyFill() > WORTH_CLEARING) kernel.clearVocabulary();
      return false;
    }
    const term = this.terms[this.taken++] ?? 0;
    this.from = this.to;
    this.to += kernel.takeCount(term);
    this.id = kernel.termId(term);
    this.isWord = kernel.isWordTerm(term) === 1;
    return true;
  }
}

export class Inverter {
  private readonly kernel: Kernel = loadKernel("inverter", {
    stem: (word: number, size: number) =>
      this.memory.write(stemOf(this.memory.toString("latin1", word, word + size)), word, "latin1"),
    signsOf: (word: number, size: number) => signsOf(this.memory.toString("utf8", word, word + size)),
    describeWord: (word: number, size: number) => this.describeWord(this.memory.toString("utf8", word, word + size)),
  });
  private readonly memory = Buffer.from(this.kernel.memory.buffer);
  private readonly textAt = this.kernel.TEXT.value;
  private readonly maxWindows = this.kernel.MAX_WINDOWS.value;
  private readonly foreignSigns = new Int32Array(this.memory.buffer, this.kernel.FOREIGN_SIGNS.value);
  private readonly stems = new WindowStems();
  readonly columns = new ColumnsWriter(this.maxWindows);

  constructor() {
    this.memory.set(pairCosts(), this.kernel.TOKEN_COSTS.value);
    this.memory.set(
      Uint8Array.from({ length: 256 }, (_, byte) => gapClassOf(byte)),
      this.kernel.GAP_CLASSES.value,
    );
  }

  /** How many there are so far. */
  get postings(): number {
    return this.kernel.postings();
  }

  /** 1 when it must be sealed before another window is added. */
  get fill(): number {
    return Math.max(this.kernel.postingsFill(), this.kernel.vocabularyFill(), this.columns.count / this.maxWindows);
  }

  /** As `advance` of `text/tokens.ts`, from the start of no more bytes than a window may have. */
  readonly advance = (bytes: Uint8Array, tokens: number): number => {
    this.memory.set(bytes, this.textAt);
    return this.kernel.advance(bytes.length, tokens * UNITS_PER_TOKEN);
  };

  /** `extra` are terms of other fields, which do not count towards the window's length. */
  addWindow(
    text: Buffer,
    from: number,
    to: number,
    extra: Iterable<TermId>,
    row: Omit<WindowRow, "length">,
    isMessage: boolean,
  ): void {
    const { kernel } = this;
    text.copy(this.memory, this.textAt, from, to);
    const length = kernel.scan(to - from, to < text.length ? (text[to] ?? 0) : 0);
    const foreign = this.foreignSigns.subarray(0, kernel.foreignCount());
    const evidence = { words: length, englishStopWords: kernel.englishCount(), foreign };
    for (const id of this.stems.of(() => text.toString("utf8", from, to), evidence, isMessage))
      kernel.addTerm(id, true);
    for (const id of extra) kernel.addTerm(id, false);
    kernel.endWindow();
    const { time, sequence, start, group, size, flags } = row;
    this.columns.add({ time, sequence, start, group, size, flags, length });
  }

  /** No window may be added until the result has been walked to its end. */
  takePostings(): SortedTerms {
    return new SortedTerms(this.kernel);
  }

  /** Writes the segment's blocks and starts again. No window may be added until it resolves. */
  async seal(store: BlockStore, id: number): Promise<Segment> {
    const dictionary = new DictionaryWriter();
    const postings = new PostingsWriter(this.columns.arrays.length);
    for (const term = this.takePostings(); term.next(); ) {
      for (let at = term.from; at < term.to; at++) {
        const value = term.postings[at] ?? 0;
        postings.add(value >>> 16, value & 0xffff);
      }
      dictionary.add(term.id, postings, term.isWord);
      if (dictionary.pendingBytes >= WRITE_BYTES) await flushBlocks(store, id, dictionary);
    }
    return finishSegment(store, id, dictionary, this.columns.take());
  }

  /** Gives the kernel the terms of a raw word with letters outside ASCII, and returns its length in words. */
  private describeWord(raw: string): number {
    const { terms, length, head, tail } = wordTerms(raw);
    const mayBeWords = terms.length <= this.kernel.MOST_TERMS_OF_WORD.value;
    for (const term of terms)
      this.kernel.addWordTerm(textId(term), mayBeWords && SPELLED.test(term), term === head, term === tail);
    for (const stem of stemsOfLetters(raw)) this.kernel.addWordTerm(textId(stem), true, false, false);
    return length;
  }
}
