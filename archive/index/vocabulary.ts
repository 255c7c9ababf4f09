/**
 * The inverter's memory of words and terms: hash tables in typed arrays of fixed size. A raw word is found by a
 * 64-bit hash of its bytes, so it is decoded, split and stemmed only when it is first seen.
 */
import { wordTerms } from "../../text/words.js";
import { PAIR_IDS, type TermId, termId } from "./term-ids.js";

const SLOTS = 1 << 19;
export const MAX_TERMS = 380_000;
const MAX_WORDS = 200_000;
const MAX_WORD_TERMS = 1 << 19;
/** More than one window can add of anything. */
export const HEADROOM = 40_000;

/** A word's row. `HEAD` and `TAIL` are term numbers, or -1. */
const HASH = 0;
const CHECK = 1;
const SIZE = 2;
export const TERMS_FROM = 3;
export const TERMS_TO = 4;
export const LENGTH = 5;
export const HEAD = 6;
export const TAIL = 7;
const ROW = 8;

export class Vocabulary {
  /** The id of each term, by its number. The id of a pair of words is its own number. */
  readonly ids = new Float64Array(MAX_TERMS);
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
    rows[row + TERMS_FROM] = this.wordTermsEnd;
    for (const spelling of terms) {
      const term = this.term(termId("text", spelling));
      this.wordTerms[this.wordTermsEnd++] = term;
      if (spelling === head) rows[row + HEAD] = term;
      if (spelling === tail) rows[row + TAIL] = term;
    }
    rows[row + TERMS_TO] = this.wordTermsEnd;
    return row;
  }
}
