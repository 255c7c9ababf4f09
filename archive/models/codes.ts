/**
 * What is kept in memory of each vector: the signs of its components, an eighth of its size. A scan of these codes
 * finds the documents whose stored vectors are worth reading.
 */
import type { Sequence } from "../store/keys.js";
import { DIMENSIONS, type Vector } from "./vectors.js";

const WORDS = DIMENSIONS / 32;
export const CODE_BYTES = DIMENSIONS / 8;

const bitsWhere = (vector: Vector, isSet: (value: number) => boolean): Int32Array => {
  const words = new Int32Array(WORDS);
  for (let at = 0; at < DIMENSIONS; at++)
    if (isSet(vector[at] ?? 0)) words[at >> 5] = (words[at >> 5] ?? 0) | (1 << (at & 31));
  return words;
};

export const codeOf = (vector: Vector): Uint8Array => new Uint8Array(bitsWhere(vector, (value) => value > 0).buffer);

/** The signs of a query's small components say little. Leaving out this share of them ranks best, for normal values. */
const IGNORED_SHARE = 0.46;

/** How many bits are set in each four bits of a word. */
const nibbleCounts = (word: number): number => {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  return ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
};

/** The distance of a document that has no vector. */
export const FAR = DIMENSIONS + 1;

export class CodeTable {
  private codes = new Int32Array(1024 * WORDS);
  /** The codes of a sequence lie from the end of the one before it to its own. */
  private ends = new Uint32Array(1024);
  private last: Sequence = 0;

  /** Documents are added in the order of their sequences. */
  add(sequence: Sequence, codes: Uint8Array): void {
    const start = this.ends[this.last] ?? 0;
    const end = start + codes.length / CODE_BYTES;
    if (end * WORDS > this.codes.length) this.codes = copied(this.codes, new Int32Array(2 * end * WORDS));
    if (sequence >= this.ends.length) this.ends = copied(this.ends, new Uint32Array(2 * sequence));
    new Uint8Array(this.codes.buffer).set(codes, start * CODE_BYTES);
    this.ends.fill(start, this.last + 1, sequence)[sequence] = end;
    this.last = sequence;
  }

  /** How many vectors a document has. */
  count(sequence: Sequence): number {
    return sequence > this.last ? 0 : (this.ends[sequence] ?? 0) - (this.ends[sequence - 1] ?? 0);
  }

  /** For a document: in how many of the query's large components its nearest vector has the other sign. */
  distancesTo(query: Vector): (sequence: Sequence) => number {
    const small = query.map(Math.abs).sort()[Math.floor(IGNORED_SHARE * DIMENSIONS)] ?? 0;
    const signs = bitsWhere(query, (value) => value > 0);
    const large = bitsWhere(query, (value) => Math.abs(value) >= small);
    const { codes, ends, last } = this;
    const differences = (at: number, word: number): number =>
      nibbleCounts(((codes[at + word] ?? 0) ^ (signs[word] ?? 0)) & (large[word] ?? 0));
    return (sequence) => {
      if (sequence > last) return FAR;
      let least = FAR;
      for (let at = (ends[sequence - 1] ?? 0) * WORDS, end = (ends[sequence] ?? 0) * WORDS; at < end; at += WORDS) {
        // Four bits hold the counts of three words, and a byte those of all twelve.
        let bytes = 0;
        for (let word = 0; word < WORDS; word += 3) {
          const nibbles = (differences(at, word) + differences(at, word + 1) + differences(at, word + 2)) | 0;
          bytes = (bytes + (nibbles & 0x0f0f0f0f) + ((nibbles >>> 4) & 0x0f0f0f0f)) | 0;
        }
        const halves = (bytes & 0x00ff00ff) + ((bytes >>> 8) & 0x00ff00ff);
        const distance = (halves & 0xffff) + (halves >>> 16);
        if (distance < least) least = distance;
      }
      return least;
    };
  }
}

const copied = <Values extends Int32Array | Uint32Array>(from: Values, to: Values): Values => {
  to.set(from);
  return to;
};
