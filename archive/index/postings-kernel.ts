/** The thread's one instance of the kernel that packs and scores postings, and views of its memory, which never grows. */
import { BLOCK, STRETCH } from "../kernel/assembly/postings/layout.js";
import { type KernelExports, loadKernel } from "../kernel/load.js";

type Pointer = { readonly value: number };

/** A posting scores most × frequency ÷ (frequency + base + perWord × length). */
type Scoring = [most: number, base: number, perWord: number];

/** `archive/kernel/assembly/postings/` says what each does. */
interface PostingsKernel extends KernelExports {
  readonly SLOTS: Pointer;
  readonly STAGED: Pointer;
  readonly PACKED: Pointer;
  readonly LENGTHS: Pointer;
  readonly CONTENDER_WINDOWS: Pointer;
  readonly CONTENDER_SCORES: Pointer;
  readonly packBlock: (count: number, previous: number, offset: number) => number;
  readonly unpackBlock: (
    slot: number,
    packed: number,
    count: number,
    previous: number,
    gapBits: number,
    frequencyBits: number,
  ) => void;
  readonly unpackFrequencies: (slot: number, count: number) => void;
  readonly frequencyAt: (slot: number, position: number) => number;
  readonly positionOf: (slot: number, count: number, window: number) => number;
  readonly propose: (slot: number, count: number, start: number, end: number, ...scoring: Scoring) => void;
  readonly takeProposed: (start: number, end: number, least: number) => number;
  readonly lookUp: (
    slot: number,
    count: number,
    start: number,
    first: number,
    stop: number,
    absent: number,
    ...scoring: Scoring
  ) => number;
  readonly keepContenders: (count: number, least: number) => number;
}

const kernel = loadKernel<PostingsKernel>("postings");
const { buffer } = kernel.memory;

export const { packBlock, unpackBlock, unpackFrequencies, frequencyAt, positionOf } = kernel;
export const { propose, takeProposed, lookUp, keepContenders } = kernel;

export const SLOTS: number = kernel.SLOTS.value;
export const memoryBytes: Uint8Array = new Uint8Array(buffer);
export const memoryInts: Int32Array = new Int32Array(buffer);
export const staged: Int32Array = new Int32Array(buffer, kernel.STAGED.value, 3 * BLOCK);
export const packed: Uint8Array = memoryBytes.subarray(kernel.PACKED.value);
export const stretchLengths: Uint16Array = new Uint16Array(buffer, kernel.LENGTHS.value, STRETCH);
export const contenderWindows: Int32Array = new Int32Array(buffer, kernel.CONTENDER_WINDOWS.value, STRETCH);
export const contenderScores: Float64Array = new Float64Array(buffer, kernel.CONTENDER_SCORES.value, STRETCH);
