/**
 * What every data set reader gives, and what readers share: header and left-out lines, and ids and dates as the public
 * data sets spell them.
 */
import { basename, extname } from "node:path";
import { Chunk, Either, Option, ParseResult, Schema, Stream } from "effect";
import type { DatasetOrigin, Protocol } from "../schemas/evaluation/origin.js";
import { SUITE_FORMAT, type SuiteHeader, type SuiteLine } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";
import { Timestamp } from "../schemas/time.js";
import { hashText } from "../text/files.js";

/** A question that cannot be scored, because it has no usable evidence. */
export interface LeftOut {
  readonly type: "left-out";
  readonly id: string;
  readonly reason: string;
}

/** Something that the user should know, though the data set can be used. */
export interface Warning {
  readonly type: "warning";
  readonly message: string;
}

export type DatasetLine = SuiteLine | LeftOut | Warning;

export interface Dataset {
  readonly name: string;
  /** Such as "suite" or "beir". */
  readonly format: string;
  /** Every file that is read, for fingerprinting. */
  readonly files: ReadonlyArray<string>;
  /** Set where the data set is read by another protocol than ours. */
  readonly protocol?: Protocol;
  /** What opens it again. Absent for a packaged suite, and for the sets of the ledger. */
  readonly origin?: DatasetOrigin;
  /** Where ids are hidden from backends: today's id of a document that a run of format 1 named as it was published. */
  readonly hiddenId?: (caseId: string, published: string) => string;
  /**
   * The header, then documents, cases and left-out questions, which may be interleaved. Each run of the stream reads
   * the files again. A fault may show only at the end, so nothing is valid until the stream has ended.
   */
  readonly lines: Stream.Stream<DatasetLine, InputError>;
}

/** A format whose data set is one file of JSON records. dataset.ts lists them. */
export interface FileFormat {
  /** As a message names it. */
  readonly title: string;
  /** A file is of this format if its first record has any of these fields. Messages name the first. */
  readonly fields: readonly [string, ...ReadonlyArray<string>];
  readonly open: (path: string, protocol?: Protocol) => Dataset;
}

/** The one time of documents that have none, so that no document gains from being newer. */
export const UNDATED = Date.UTC(2020, 0, 1);

export const leftOut = (id: string, reason: string): LeftOut => ({ type: "left-out", id, reason });

export const warning = (message: string): Warning => ({ type: "warning", message });

export const nameOfFile = (path: string): string => {
  const name = basename(path).replace(/(?<=.)\.gz$/i, "");
  return basename(name, extname(name));
};

/** Stands for a published id that would tell a backend something about the answer. */
export const opaqueId = (...parts: ReadonlyArray<string>): string => hashText(parts.join("\0")).slice(0, 16);

export const headerLine = (name: string, labels: string): Stream.Stream<SuiteHeader> =>
  Stream.succeed({ type: "suite", format: SUITE_FORMAT, name, labels });

/** Turns each item into any number of others and stops at the first fault, without an effect for each item. */
export const expand = <A, B>(
  items: Stream.Stream<A, InputError>,
  step: (item: A) => Either.Either<ReadonlyArray<B>, InputError>,
): Stream.Stream<B, InputError> =>
  Stream.mapChunksEffect(items, (chunk) =>
    Either.map(Either.all(Chunk.toReadonlyArray(chunk).map(step)), (parts) => Chunk.unsafeFromArray(parts.flat())),
  );

/** Exports often turn ids made of digits into numbers. One too large to be exact is refused. */
export const LooseId: Schema.Schema<string, string | number> = Schema.transform(
  Schema.Union(Schema.NonEmptyString, Schema.Int).annotations({
    message: () => ({ message: "expected an id: a string that is not empty, or a whole number", override: true }),
  }),
  Schema.String,
  { decode: (id) => String(id), encode: (id) => id },
);

/** `toIso` gives nothing for text in another form, which is then read as ISO 8601. Times without a zone are UTC. */
export const spelledDate = (
  example: string,
  toIso: (text: string) => string | undefined,
): Schema.Schema<number, string> =>
  Schema.transformOrFail(Schema.String, Schema.Number, {
    decode: (text, _, ast) =>
      Option.match(Schema.decodeOption(Timestamp)(toIso(text.trim()) ?? text), {
        onSome: ParseResult.succeed,
        onNone: () =>
          ParseResult.fail(
            new ParseResult.Type(ast, text, `expected a date such as "${example}", got ${JSON.stringify(text)}`),
          ),
      }),
    encode: (millis) => ParseResult.succeed(new Date(millis).toISOString()),
  });
