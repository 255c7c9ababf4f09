/** Relevance judgements, as BEIR's tab-separated files and TREC's qrels both hold them. */
import { Effect, Either, Stream } from "effect";
import { InputError, type Place } from "../schemas/input-error.js";
import { unpackedLines } from "./packed.js";
import { expand } from "./reader.js";

/** Grades by query, then by document. */
export type Judgements = ReadonlyMap<string, ReadonlyMap<string, number>>;

interface Judgement {
  readonly query: string;
  readonly document: string;
  readonly grade: string;
}

/** Gives nothing for a line that holds no judgement, such as a comment or a header. */
export type JudgementParser = (text: string, place: Place) => Either.Either<Judgement | undefined, InputError>;

export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Calls `visit` with each line that is not blank, until one fails. */
export const eachLine = (
  path: string,
  visit: (text: string, place: Required<Place>) => Either.Either<unknown, InputError>,
): Effect.Effect<void, InputError> =>
  Stream.runDrain(
    expand(unpackedLines(path), ({ number, text }) =>
      Either.flatMap(text, (line) => {
        const place = { path, line: number };
        // The lines after the first would pass for its trailing words.
        return line.trim().includes("\r")
          ? Either.left(new InputError({ ...place, reason: "ends in a bare carriage return; save it with LF or CRLF" }))
          : Either.map(visit(line, place), () => []);
      }),
    ),
  );

/** `gradeField` is what the format calls the grade. */
export const readJudgements = (
  path: string,
  gradeField: string,
  parse: JudgementParser,
): Effect.Effect<Judgements, InputError> =>
  Effect.gen(function* () {
    const judgements = new Map<string, Map<string, number>>();
    const add = ({ query, document, grade }: Judgement, place: Place): Either.Either<unknown, InputError> => {
      const refuse = (reason: string): Either.Either<never, InputError> =>
        Either.left(new InputError({ ...place, field: gradeField, reason }));
      if (!DECIMAL.test(grade) || !Number.isSafeInteger(Number(grade)))
        return refuse(`expected a whole number, got "${grade.slice(0, 40)}"`);
      const grades = judgements.get(query) ?? new Map<string, number>();
      const earlier = grades.get(document);
      if (earlier !== undefined && earlier !== Number(grade)) {
        return refuse(`document "${document}" already has the grade ${earlier} for query "${query}"`);
      }
      return Either.right(judgements.set(query, grades.set(document, Number(grade))));
    };
    yield* eachLine(path, (text, place) =>
      Either.flatMap(parse(text, place), (judgement) => (judgement ? add(judgement, place) : Either.void)),
    );
    return judgements.size > 0 ? judgements : yield* new InputError({ path, reason: "holds no judgements" });
  });
