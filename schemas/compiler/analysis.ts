/** What the compiler keeps of one file's content. compiler/symbols/analysis.ts makes it. */
import { Schema } from "effect";
import { CodeSymbol, LeftOutReason, Lines } from "./code.js";

export const Definition = Schema.Struct({
  /** Its `lines` begin with the comments and annotations above it. */
  ...CodeSymbol.omit("path").fields,
  signature: Lines,
});
export type Definition = typeof Definition.Type;

const Numbers = Schema.instanceOf(Uint32Array<ArrayBufferLike>);

export const Analysis = Schema.Struct({
  /** The first units. */
  symbols: Schema.Array(Definition),
  /** The units after those. */
  ranges: Schema.Array(Lines),
  imports: Schema.Array(Schema.String),
  generated: Schema.Boolean,
  /** It was read for its words alone, so it has ranges only. */
  wordsOnly: Schema.Boolean,
  isUtf8: Schema.Boolean,
  /** Then it has ranges only. */
  parserFailed: Schema.Boolean,
  /** How many terms the file has, and each unit. */
  length: Schema.Number,
  lengths: Numbers,
  keys: Numbers,
  /** Where each key's postings start, and where the last ones end. */
  starts: Numbers,
  postings: Numbers,
  /** The names that each unit uses, as the keys that their definitions would have, and where each unit's start. */
  uses: Numbers,
  useStarts: Numbers,
});
export type Analysis = typeof Analysis.Type;

export const AnalysisOutcome = Schema.Union(LeftOutReason, Analysis);
export type AnalysisOutcome = typeof AnalysisOutcome.Type;
