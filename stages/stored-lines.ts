/** Streams back the corpus and suite files that a run wrote for itself, having checked that they are unchanged. */
import { Chunk, Effect, Either, type Schema, Stream } from "effect";
import { Document } from "../schemas/document.js";
import type { CorpusFile, SuiteFile } from "../schemas/evaluation/artifact.js";
import { type SuiteCase, SuiteLine } from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder } from "../schemas/input-error.js";
import { hashFile } from "../text/files.js";
import { parseJsonLine, readLines } from "../text/lines.js";

const valuesOf = <A, I>(
  { path, fingerprint }: CorpusFile | SuiteFile,
  schema: Schema.Schema<A, I>,
): Stream.Stream<A, InputError> => {
  const decode = inputDecoder(schema);
  const values = Stream.mapChunksEffect(readLines(path), (lines) =>
    Either.all(
      [...lines].map((line) =>
        Either.flatMap(parseJsonLine(path, line), (value) => decode(value, { path, line: line.number })),
      ),
    ).pipe(Either.map(Chunk.unsafeFromArray)),
  );
  const changed = new InputError({ path, reason: "has changed since this run wrote it; start a run with a new id" });
  return Stream.unwrap(Effect.map(hashFile(path), (found) => (found === fingerprint ? values : Stream.fail(changed))));
};

export const corpusDocuments = (corpus: CorpusFile): Stream.Stream<Document, InputError> => valuesOf(corpus, Document);

export const suiteDocuments = (suite: SuiteFile): Stream.Stream<Document, InputError> =>
  valuesOf(suite, SuiteLine).pipe(
    Stream.filter((line) => line.type === "document"),
    Stream.map(({ type: _, ...document }) => document),
  );

export const suiteCases = (suite: SuiteFile): Stream.Stream<SuiteCase, InputError> =>
  Stream.filter(valuesOf(suite, SuiteLine), (line) => line.type === "case");
