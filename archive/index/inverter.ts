/** Turns windows of text into one segment, in a fixed amount of memory. This is the index's hot loop. */

import { isWordByte } from "../../text/windows.js";
import { wordTerms } from "../../text/words.js";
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
import { anchorId, isJoint, isSpace, PAIR_IDS, pairId, type TermId, termId } from "./term-ids.js";
import { ENGLISH, signsOf, stemsOfLetters, WindowStems } from "./window-stems.js";

const SLOTS = 1 << 19;
const MAX_TERMS = 380_000;
const MAX_WORDS = 200_000;
const MAX_WORD_TERMS = 1 << 19;
/** Room that is kept free in each table, since it is more than one window can add. */
const HEADROOM = 40_000;

/** A word's row. `HEAD` and `TAIL` are term numbers, or -1. `SIGNS` are those of `signsOf`. */
const HASH = 0;
const CHECK = 1;
const SIZE = 2;
const TERMS_FROM = 3;
const TERMS_TO = 4;
const LENGTH = 5;
const HEAD = 6;
const TAIL = 7;
const SIGNS = 8;
const ROW = 9;

/** A raw word with more terms is encoded data, and its parts are no words. */
const MOST_TERMS_OF_WORD = 6;
const SPELLED = /^[a-zα-ωа-џґ]{2,24}$/;

/**
 * The inverter's memory of words and terms: hash tables in typed arrays of fixed size. A raw word is found by a 64-bit
 * hash of its bytes, so it is decoded, split and stemmed only when it is first seen.
 */
class Vocabulary {
  /** The id of each term, by its number. The id of a pair of words is its own number. */
  readonly ids = new Float64Array(MAX_TERMS);
  /** 1 for each term that is a plain word or a stem, by its number. */
  readonly isWord = new Uint8Array(MAX_TERMS);
  readonly rows = new Int32Array(MAX_WORDS * ROW);
  /** The term numbers of all words, one run after another. */
  readonly wordTerms = new Int32Array(MAX_WORD_TERMS);
  /** Slots hold a number plus one; 0 is empty. */
  private readonly termSlots = new Int32Array(SLOTS);
  private readonly wordSlots = new Int32Array(SLOTS);
  private terms = PAIR_IDS + 1;
  private words = 0;
  private wordTermsEnd = 0;

  constructor() {
    for (let pair = 1; pair <= PAIR_IDS; pair++) this.ids[pair] = pair;
  }

  /** 1 when another window might not fit. */
  get fill(): number {
    return Math.max(
      this.terms / (MAX_TERMS - HEADROOM),
      this.words / (MAX_WORDS - HEADROOM / 4),
      this.wordTermsEnd / (MAX_WORD_TERMS - HEADROOM),
    );
  }

  clear(): void {
    this.isWord.fill(0);
    this.termSlots.fill(0);
    this.wordSlots.fill(0);
    this.terms = PAIR_IDS + 1;
    this.words = 0;
    this.wordTermsEnd = 0;
  }

  /** The number of a term, which is added if it is new. */
  term(id: TermId): number {
    if (id <= PAIR_IDS) return id | 0;
    for (let slot = id & (SLOTS - 1); ; slot = (slot + 1) & (SLOTS - 1)) {
      const term = (this.termSlots[slot] ?? 0) - 1;
      if (term < 0) {
        this.ids[this.terms] = id;
        this.termSlots[slot] = ++this.terms;
        return this.terms - 1;
      }
      if (this.ids[term] === id) return term;
    }
  }

  /** The offset of a raw word's row, which is added if the word is new. */
  word(text: Buffer, from: number, to: number, hash: number, check: number): number {
    const { rows } = this;
    for (let slot = (hash ^ (hash >>> 15)) & (SLOTS - 1); ; slot = (slot + 1) & (SLOTS - 1)) {
      const row = ((this.wordSlots[slot] ?? 0) - 1) * ROW;
      if (row < 0) {
        this.wordSlots[slot] = this.words + 1;
        return this.addWord(text.toString("utf8", from, to), to - from, hash, check);
      }
      if (rows[row + HASH] === hash && rows[row + CHECK] === check && rows[row + SIZE] === to - from) return row;
    }
  }

  private addWord(raw: string, size: number, hash: number, check: number): number {
    const { rows } = this;
    const { terms, length, head, tail } = wordTerms(raw);
    const row = this.words++ * ROW;
    rows[row + HASH] = hash;
    rows[row + CHECK] = check;
    rows[row + SIZE] = size;
    rows[row + LENGTH] = length;
    rows[row + HEAD] = -1;
    rows[row + TAIL] = -1;
    rows[row + SIGNS] = signsOf(raw);
    rows[row + TERMS_FROM] = this.wordTermsEnd;
    const mayBeWords = terms.length <= MOST_TERMS_OF_WORD;
    for (const spelling of terms) {
      const term = this.term(termId("text", spelling));
      // The whole of an identifier is no word, though its parts are.
      if (mayBeWords && SPELLED.test(spelling) && (length === 1 || spelling !== tail || size > raw.length))
        this.isWord[term] = 1;
      this.wordTerms[this.wordTermsEnd++] = term;
      if (spelling === head) rows[row + HEAD] = term;
      if (spelling === tail) rows[row + TAIL] = term;
    }
    if (size > raw.length)
      for (const stem of stemsOfLetters(raw)) this.wordTerms[this.wordTermsEnd++] = this.stem(termId("text", stem));
    rows[row + TERMS_TO] = this.wordTermsEnd;
    return row;
  }

  /** As `term`, for a stem of another language. */
  stem(id: TermId): number {
    const term = this.term(id);
    this.isWord[term] = 1;
    return term;
  }
}

const MAX_POSTINGS = 1 << 20;
/** A posting packs its window and its frequency into 16 bits each. */
const MAX_WINDOWS = 0xffff;

const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => Number(isWordByte(byte)));

export class Inverter {
  readonly columns = new ColumnsWriter(MAX_WINDOWS);
  /** Postings so far, in the order in which they were met. */
  postings = 0;
  private readonly postingTerm = new Int32Array(MAX_POSTINGS);
  private readonly postingValue = new Uint32Array(MAX_POSTINGS);
  private readonly sorted = new Uint32Array(MAX_POSTINGS);
  private readonly vocabulary = new Vocabulary();
  /** By term number: its latest posting plus one, and how many it has. */
  private readonly latest = new Int32Array(MAX_TERMS);
  private readonly counts = new Int32Array(MAX_TERMS);
  /** The ids of the terms that have postings. */
  private readonly used = new Float64Array(MAX_TERMS);
  private usedCount = 0;
  private windowFirst = 0;
  private readonly stems = new WindowStems();
  /** Of the window that was scanned last. The stop words of other languages are by their rows. */
  private readonly evidence = { words: 0, englishStopWords: 0, foreign: new Map<number, number>() };

  /** 1 when it must be sealed before another window is added. */
  get fill(): number {
    return Math.max(this.postings / (MAX_POSTINGS - HEADROOM), this.columns.count / MAX_WINDOWS, this.vocabulary.fill);
  }

  /** `extra` are terms of other fields, which do not count towards the window's length. */
  addWindow(
    text: Buffer,
    from: number,
    to: number,
    extra: ReadonlyArray<TermId>,
    row: Omit<WindowRow, "length">,
    isMessage: boolean,
  ): void {
    this.windowFirst = this.postings;
    const length = this.scan(text, from, to);
    for (const id of this.stems.of(() => text.toString("utf8", from, to), this.evidence, isMessage))
      this.occur(this.vocabulary.stem(id));
    for (const id of extra) this.occur(this.vocabulary.term(id));
    const { time, sequence, start, group, size, flags } = row;
    this.columns.add({ time, sequence, start, group, size, flags, length });
  }

  /** Writes the segment's blocks and starts again. No window may be added until it resolves. */
  async seal(store: BlockStore, id: number): Promise<Segment> {
    const { vocabulary, counts, latest, sorted } = this;
    const ids = this.used.subarray(0, this.usedCount).sort();
    // Not `Int32Array.from`, which would first copy every id onto the heap.
    const terms = new Int32Array(ids.length);
    for (let at = 0; at < ids.length; at++) terms[at] = vocabulary.term(ids[at] ?? 0);
    this.groupByTerm(terms);

    const dictionary = new DictionaryWriter();
    const postings = new PostingsWriter();
    let at = 0;
    for (const term of terms) {
      for (const end = at + (counts[term] ?? 0); at < end; at++) {
        const value = sorted[at] ?? 0;
        postings.add(value >>> 16, value & 0xffff, this.columns.arrays.length[value >>> 16] ?? 0);
      }
      dictionary.add(vocabulary.ids[term] ?? 0, postings, vocabulary.isWord[term] === 1);
      counts[term] = 0;
      latest[term] = 0;
      if (dictionary.pendingBytes >= WRITE_BYTES) await flushBlocks(store, id, dictionary);
    }
    this.postings = 0;
    this.usedCount = 0;
    // Most words of the next segment will be known ones, so the vocabulary stays for as long as it leaves room.
    if (vocabulary.fill > 0.6) vocabulary.clear();
    return finishSegment(store, id, dictionary, this.columns.take());
  }

  /** A counting sort into `sorted`, which keeps each term's windows in order. `latest` serves as the write position. */
  private groupByTerm(terms: Int32Array): void {
    const { counts, latest, sorted, postingTerm, postingValue } = this;
    let total = 0;
    for (const term of terms) {
      latest[term] = total;
      total += counts[term] ?? 0;
    }
    for (let at = 0; at < total; at++) {
      const term = postingTerm[at] ?? 0;
      const place = latest[term] ?? 0;
      sorted[place] = postingValue[at] ?? 0;
      latest[term] = place + 1;
    }
  }

  private scan(text: Buffer, from: number, to: number): number {
    const { vocabulary, evidence } = this;
    const { rows, wordTerms, ids } = vocabulary;
    if (evidence.foreign.size > 0) evidence.foreign.clear();
    let english = 0;
    let length = 0;
    let tail = -1;
    let tailEnd = 0;
    for (let at = from; at < to; at++) {
      if (WORD_BYTES[text[at] ?? 0] === 0) continue;
      const start = at;
      let hash = 0x1505;
      let check = 0;
      for (; at < to; at++) {
        const byte = text[at] ?? 0;
        if (WORD_BYTES[byte] === 0) break;
        hash = Math.imul(hash ^ byte, 0x01000193);
        check = (Math.imul(check, 0x9e3779b1) + byte) ^ (check >>> 17);
      }
      const row = vocabulary.word(text, start, at, hash, check);
      for (let term = rows[row + TERMS_FROM] ?? 0, end = rows[row + TERMS_TO] ?? 0; term < end; term++) {
        this.occur(wordTerms[term] ?? 0);
      }
      length += rows[row + LENGTH] ?? 0;
      const signs = rows[row + SIGNS] ?? 0;
      english += Number(signs === ENGLISH);
      // In prose, a space follows a stop word.
      if (signs > 0 && text[at] === 32) evidence.foreign.set(row, signs);
      const head = rows[row + HEAD] ?? -1;
      if (tail >= 0 && head >= 0) {
        if (isSpace(text, tailEnd, start)) this.occurOnce(pairId(ids[tail] ?? 0, ids[head] ?? 0));
        else if (isJoint(text, tailEnd, start)) this.occur(vocabulary.term(anchorId(ids[tail] ?? 0, ids[head] ?? 0)));
      }
      tail = rows[row + TAIL] ?? -1;
      tailEnd = at;
    }
    evidence.words = length;
    evidence.englishStopWords = english;
    return length;
  }

  /** For a term whose frequency nothing reads. */
  private occurOnce(term: number): void {
    if ((this.latest[term] ?? 0) <= this.windowFirst) this.occur(term);
  }

  private occur(term: number): void {
    const latest = this.latest[term] ?? 0;
    if (latest > this.windowFirst) {
      this.postingValue[latest - 1] = (this.postingValue[latest - 1] ?? 0) + 1;
      return;
    }
    if (latest === 0) this.used[this.usedCount++] = this.vocabulary.ids[term] ?? 0;
    this.counts[term] = (this.counts[term] ?? 0) + 1;
    this.postingTerm[this.postings] = term;
    this.postingValue[this.postings] = (this.columns.count << 16) | 1;
    this.latest[term] = ++this.postings;
  }
}
