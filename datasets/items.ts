/** What every data set reader gives. */
import { basename, extname } from "node:path";
import { Chunk, Either, Stream } from "effect";
import { SUITE_FORMAT, type SuiteHeader, type SuiteLine } from "../schemas/evaluation/suite.js";
import type { InputError } from "../schemas/input-error.js";

/** A question that cannot be scored, because it has no usable evidence. */
export interface LeftOut {
  readonly type: "left-out";
  readonly id: string;
  readonly reason: string;
}

export type DatasetLine = SuiteLine | LeftOut;

export interface Dataset {
  readonly name: string;
  readonly format: "suite" | "locomo" | "longmemeval" | "beir";
  /** Every file that is read, for fingerprinting. */
  readonly files: ReadonlyArray<string>;
  /**
   * The header, then documents, cases and left-out questions, which may be interleaved. Each run of the stream reads
   * the files again. A fault may show only at the end, so nothing is valid until the stream has ended.
   */
  readonly lines: Stream.Stream<DatasetLine, InputError>;
}

export const leftOut = (id: string, reason: string): LeftOut => ({ type: "left-out", id, reason });

export const nameOfFile = (path: string): string => basename(path, extname(path));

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
