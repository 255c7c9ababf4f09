/** A suite file: recallgate's own JSON Lines, checked for what a schema cannot see in one line. */
import { Effect, Either, Option, Schema, Stream } from "effect";
import { SUITE_FORMAT, SuiteCase, SuiteDocument, SuiteHeader, type SuiteLine } from "../schemas/evaluation/suite.js";
import { InputError, inputDecoder, type Place } from "../schemas/input-error.js";
import { type Line, parseJsonLine, readLines } from "../text/lines.js";
import { type Dataset, expand } from "./items.js";
import { GoldCheck } from "./suite-gold.js";

const decodeType = inputDecoder(
  Schema.Struct({
    type: Schema.Literal("suite", "document", "case").annotations({
      message: () => ({ message: 'expected "suite", "document" or "case"', override: true }),
    }),
  }).annotations({ identifier: "a JSON object" }),
);

const DECODERS = {
  suite: inputDecoder(SuiteHeader),
  document: inputDecoder(SuiteDocument),
  case: inputDecoder(SuiteCase),
};

const decodeLine = (path: string, line: Line): Either.Either<SuiteLine, InputError> => {
  const place = { path, line: line.number };
  return Either.flatMap(parseJsonLine(path, line), (value) =>
    Either.flatMap(
      decodeType(value, place),
      ({ type }): Either.Either<SuiteLine, InputError> => DECODERS[type](value, place),
    ),
  );
};

const readHeader = (path: string): Effect.Effect<SuiteHeader, InputError> =>
  Effect.gen(function* () {
    const first = Option.getOrUndefined(yield* Stream.runHead(readLines(path)));
    const header = first && (yield* decodeLine(path, first));
    if (header?.type === "suite") return header;
    const reason = `a suite opens with its header: {"type": "suite", "format": ${SUITE_FORMAT}, "name": "…"}`;
    return yield* new InputError({ path, line: first?.number, field: "type", reason });
  });

const readSuite = (path: string): Stream.Stream<SuiteLine, InputError> => {
  const check = new GoldCheck();
  const cases = new Map<string, { readonly place: Place; readonly labels: Omit<SuiteCase, "query"> }>();
  let headers = 0;

  const admit = (item: SuiteLine, place: Place): Either.Either<Array<SuiteLine>, InputError> => {
    if (item.type === "suite" && ++headers > 1) {
      return Either.left(
        new InputError({ ...place, field: "type", reason: "is a second header; a file is one suite" }),
      );
    }
    if (item.type === "document") check.add(item);
    if (item.type === "case") {
      const earlier = cases.get(item.id);
      if (earlier) {
        const reason = `the case on line ${earlier.place.line} is also "${item.id}"`;
        return Either.left(new InputError({ ...place, field: "id", reason }));
      }
      const { query: _query, ...labels } = item;
      cases.set(item.id, { place, labels });
    }
    return Either.right([item]);
  };

  // Last, because a case may stand before its documents and a document may get a later version.
  const checkGold = Effect.suspend(() => {
    for (const { place, labels } of cases.values()) {
      const problem = check.problem(labels);
      if (problem) return Effect.fail(new InputError({ ...place, ...problem }));
    }
    return Effect.void;
  });

  return expand(readLines(path), (line) =>
    Either.flatMap(decodeLine(path, line), (item) => admit(item, { path, line: line.number })),
  ).pipe(Stream.concat(Stream.execute(checkGold)));
};

export const suiteDataset = (path: string): Effect.Effect<Dataset, InputError> =>
  Effect.map(readHeader(path), ({ name }) => ({
    name,
    format: "suite",
    files: [path],
    lines: Stream.suspend(() => readSuite(path)),
  }));
