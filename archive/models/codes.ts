/**
 * What is kept in memory of each vector: the signs of its components, an eighth of its size. A scan of these codes
 * finds the documents whose stored vectors are worth reading.
 */
import { type KernelExports, loadKernel, PAGE_BYTES } from "../kernel/load.js";
import type { Sequence } from "../store/keys.js";
import { DIMENSIONS, type Vector } from "./vectors.js";

export const CODE_BYTES = DIMENSIONS / 8;

const bitsWhere = (vector: Vector, isSet: (value: number) => boolean): Uint8Array => {
  const bytes = new Uint8Array(CODE_BYTES);
  for (let at = 0; at < DIMENSIONS; at++)
    if (isSet(vector[at] ?? 0)) bytes[at >> 3] = (bytes[at >> 3] ?? 0) | (1 << (at & 7));
  return bytes;
};

export const codeOf = (vector: Vector): Uint8Array => bitsWhere(vector, (value) => value > 0);

/** The signs of a query's small components say little. Leaving out this share of them ranks best, for normal values. */
const IGNORED_SHARE = 0.46;

/** The distance of a document that has no vector. */
export const FAR = DIMENSIONS + 1;

/** The memory begins with a probe: the query's code, and a mask of the bits that count. The codes follow. */
const PROBE_BYTES = 2 * CODE_BYTES;

interface Kernel extends KernelExports {
  readonly leastDistance: (start: number, end: number, codeBytes: number, far: number) => number;
}

export class CodeTable {
  /** In the kernel's memory, the codes of a sequence lie from the end of the one before it to its own. */
  private ends = Uint32Array.of(PROBE_BYTES);
  private last: Sequence = 0;
  /** The one that is in the memory. Searches take turns with it. */
  private probe: Uint8Array | undefined;

  private readonly kernel = loadKernel<Kernel>("distances");

  /** Documents are added in the order of their sequences. */
  add(sequence: Sequence, codes: Uint8Array): void {
    const { memory } = this.kernel;
    const start = this.ends[this.last] ?? 0;
    const end = start + codes.length;
    if (end > memory.buffer.byteLength) memory.grow(Math.ceil(end / PAGE_BYTES));
    if (sequence >= this.ends.length) {
      const grown = new Uint32Array(2 * sequence);
      grown.set(this.ends);
      this.ends = grown;
    }
    new Uint8Array(memory.buffer).set(codes, start);
    this.ends.fill(start, this.last + 1, sequence)[sequence] = end;
    this.last = sequence;
  }

  /** How many vectors a document has. */
  count(sequence: Sequence): number {
    return sequence > this.last ? 0 : ((this.ends[sequence] ?? 0) - (this.ends[sequence - 1] ?? 0)) / CODE_BYTES;
  }

  /** For a document: in how many of the query's large components its nearest vector has the other sign. */
  distancesTo(query: Vector): (sequence: Sequence) => number {
    const small = query.map(Math.abs).sort()[Math.floor(IGNORED_SHARE * DIMENSIONS)] ?? 0;
    const probe = Buffer.concat([codeOf(query), bitsWhere(query, (value) => Math.abs(value) >= small)]);
    const { memory, leastDistance } = this.kernel;
    return (sequence) => {
      if (sequence > this.last) return FAR;
      if (this.probe !== probe) {
        new Uint8Array(memory.buffer).set(probe);
        this.probe = probe;
      }
      return leastDistance(this.ends[sequence - 1] ?? 0, this.ends[sequence] ?? 0, CODE_BYTES, FAR);
    };
  }
}
