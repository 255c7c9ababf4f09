/** What each signal is worth. A score is the sum, and reads as the log of the odds that the task needs that code. */

const FILE_WEIGHTS = {
  /** BM25 of the whole file, of its best unit, of the names that it defines, and of its path. */
  text: 2,
  passage: 2.25,
  names: 1,
  path: 1.25,
  /** It defines an identifier that the task spells out. */
  definitions: 0.5,
  /** The task quotes one of its strings. */
  phrases: 0.75,
  /** The task gives its path or its module: anywhere, and in its first line. */
  mentions: 0.75,
  titled: 4,
  /** A file that matches well imports it. */
  imports: 1.25,
  /** It changed lately, and it changed in commits whose messages are like the task. */
  activity: 0.5,
  precedent: 1.5,
  /** Long files gain on most other signals by their length alone. */
  size: -0.25,
  /** It is source code, not a test, a document, an example or generated. */
  source: 5,
};

const UNIT_WEIGHTS = {
  /** The score of its file. */
  file: 0.6,
  text: 4,
  names: 1.5,
  definitions: 0.5,
  phrases: 0.5,
  /** The names of what encloses it are in the task. */
  container: 0.5,
  /** A stack frame or a link points into it. */
  frames: 1.5,
  size: 0.35,
  /** It is a function or a method. */
  callable: 0.5,
};

export type FileSignal = keyof typeof FILE_WEIGHTS;
export type UnitSignal = keyof typeof UNIT_WEIGHTS;

export interface Weights {
  readonly file: Readonly<Record<FileSignal, number>>;
  readonly unit: Readonly<Record<UnitSignal, number>>;
}

export const WEIGHTS: Weights = { file: FILE_WEIGHTS, unit: UNIT_WEIGHTS };
