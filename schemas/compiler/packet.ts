/** What the compiler is asked, and the packet that it answers with. */
import { Schema } from "effect";
import { CodeSymbol, Lines } from "./code.js";
import { inRepository, Memory, optional, Withheld } from "./memory.js";

export const DEFAULT_BUDGET = 8000;
export const LARGEST_BUDGET = 1_000_000;
export const LONGEST_TASK = 256 * 1024;
export const TOKENIZER = "o200k_base";

export const Budget = Schema.Number.pipe(
  Schema.filter(
    (budget) =>
      (Number.isInteger(budget) && budget >= 0 && budget <= LARGEST_BUDGET) ||
      `expected a whole number of tokens from 0 to ${LARGEST_BUDGET}`,
  ),
);

export const TaskText = Schema.String.pipe(
  Schema.filter((task) =>
    task.trim() === "" ? "is empty" : task.length <= LONGEST_TASK || `is longer than ${LONGEST_TASK} characters`,
  ),
);

export const CompileRequest = Schema.Struct({
  ...inRepository,
  task: TaskText,
  budget: optional(Budget),
  /** Keep to the budget also where `{text, tokens, cursor}` is handed on as JSON, whose escapes cost tokens. */
  asJson: optional(Schema.Boolean),
  /** From the packet before, for its next page. */
  cursor: optional(Schema.String),
  /** A revision to read instead of the working tree. Nothing later than it is seen. */
  commit: optional(Schema.NonEmptyString),
  /** Add windows of the archive. */
  history: optional(Schema.Boolean),
  /** Memories to show although they would be left out. */
  include: optional(Schema.Array(Withheld)),
  /** Give the parts of each file's score. */
  explain: optional(Schema.Boolean),
});
export type CompileRequest = typeof CompileRequest.Type;

export const SymbolChangesRequest = Schema.Struct({
  ...inRepository,
  from: Schema.NonEmptyString,
  /** Absent: the working tree. */
  to: optional(Schema.NonEmptyString),
  /** Give the unchanged symbols too. */
  all: optional(Schema.Boolean),
});

const Counts = Schema.Record({ key: Schema.String, value: Schema.Number });

export const Fragment = Schema.Struct({
  repository: Schema.String,
  commit: Schema.NullOr(Schema.String),
  /** Whether this file differs from the commit. */
  dirty: Schema.Boolean,
  path: Schema.String,
  lines: Lines,
  /** The SHA-256 of those lines, line breaks included. */
  hash: Schema.String,
  /** Of several neighbours that share a fragment, the one that ranks best. */
  symbol: Schema.NullOr(Schema.String),
  detail: Schema.Literal("signature", "body", "excerpt"),
  /** It is there because a ranked symbol uses it. */
  dependency: Schema.Boolean,
  /** The text has a marker in the place of a secret. The hash is still that of the file's lines. */
  redacted: Schema.optional(Schema.Boolean),
});
export type Fragment = typeof Fragment.Type;

export const Packet = Schema.Struct({
  /** The rankings, best first, whatever the budget let into the text. */
  files: Schema.Array(Schema.Struct({ path: Schema.String, score: Schema.Number, explain: Schema.optional(Counts) })),
  symbols: Schema.Array(Schema.Struct({ ...CodeSymbol.fields, score: Schema.Number })),
  /** All that an agent receives. */
  text: Schema.String,
  tokens: Schema.Struct({ budget: Schema.Number, used: Schema.Number, tokenizer: Schema.String }),
  cursor: Schema.NullOr(Schema.String),
  repository: Schema.Struct({
    root: Schema.String,
    commit: Schema.NullOr(Schema.String),
    dirty: Schema.Boolean,
    files: Schema.Number,
  }),
  /** What the text holds. */
  fragments: Schema.Array(Fragment),
  memories: Schema.Array(Memory),
  /** Locators of the archive's windows. */
  history: Schema.Array(Schema.String),
  /** How many, by reason. */
  leftOut: Schema.Struct({ files: Counts, memories: Counts }),
  warnings: Schema.Array(Schema.String),
});
export type Packet = typeof Packet.Type;
