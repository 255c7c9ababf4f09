/** How far a transcript has been imported. It holds numbers, ids and digests, and no text of the transcript. */
import { Schema } from "effect";

const text = Schema.optional(Schema.String);
const flag = Schema.optional(Schema.Boolean);

/** What a reader has to remember of the lines before the one that it reads. */
export const Memo = Schema.mutable(
  Schema.Struct({
    session: text,
    parent: text,
    /** The latest time that a record gave. */
    time: Schema.optional(Schema.Number),
    startedAt: Schema.optional(Schema.Number),
    /** The session was started by another agent, which writes its prompts. */
    delegated: flag,
    /** The records are a copy of another session's. */
    replaying: flag,
    turn: text,
    /** A digest of the messages so far, for records without an id. */
    chain: text,
    /** The latest prompts that still stand: a digest of each one's place, and its time. */
    prompts: Schema.optional(Schema.Array(Schema.Tuple(Schema.String, Schema.Number))),
    /** How often turns were rolled back. */
    rollbacks: Schema.optional(Schema.Number),
    /** Digests of the ids of calls to recallgate itself, whose results are left out. */
    ownCalls: Schema.optional(Schema.Array(Schema.String)),
  }),
);
export type Memo = typeof Memo.Type;

/** The place after a line: its number and the offset of the next byte. */
export const LinePosition = Schema.Struct({ number: Schema.NonNegativeInt, end: Schema.NonNegativeInt });
export type LinePosition = typeof LinePosition.Type;

export const ReadingState = Schema.Struct({
  agent: Schema.String,
  after: LinePosition,
  /** The place before the line that names the working folder. That line is read again. */
  opening: Schema.optional(LinePosition),
  memo: Memo,
});
export type ReadingState = typeof ReadingState.Type;

export const Checkpoint = Schema.Struct({
  format: Schema.Literal(1),
  /** Of the file's place on its disk. */
  identity: Schema.String,
  /** Of the bytes that were read. */
  digest: Schema.String,
  /** The file's size, if it was read to its end. */
  size: Schema.optional(Schema.Number),
  reading: ReadingState,
});
export type Checkpoint = typeof Checkpoint.Type;
