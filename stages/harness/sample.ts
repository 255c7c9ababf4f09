/** Parts of a suite: a copy with some of its cases, and a seeded sample of them. */
import { Effect, Stream, Struct } from "effect";
import type { Sampling, SuiteFile } from "../../schemas/evaluation/artifact.js";
import type { SuiteCase } from "../../schemas/evaluation/suite.js";
import type { InputError } from "../../schemas/input-error.js";
import { type FileError, hashText, remove, writeJsonLines } from "../../text/files.js";
import { suiteCases, suiteDocuments, suiteHeader } from "./ingest.js";

/** Writes the suite to `path` with the cases at the chosen places, and the documents of the chosen projects. */
export const partOfSuite = (
  suite: SuiteFile,
  path: string,
  hasCase: (at: number) => boolean,
  hasProject: (project: string) => boolean = () => true,
): Effect.Effect<SuiteFile, InputError | FileError> =>
  Effect.gen(function* () {
    const counts = { documents: 0, cases: 0 };
    const header = yield* suiteHeader(suite);
    const documents = Stream.filter(suiteDocuments(suite), ({ project }) => hasProject(project)).pipe(
      Stream.map((document) => {
        counts.documents += 1;
        return { type: "document", ...document };
      }),
    );
    const cases = Stream.filter(Stream.zipWithIndex(suiteCases(suite)), ([, at]) => hasCase(at)).pipe(
      Stream.map(([question]) => {
        counts.cases += 1;
        return question;
      }),
    );
    const lines = Stream.fromIterable(header ? [header] : []).pipe(Stream.concat(documents), Stream.concat(cases));
    const { fingerprint } = yield* writeJsonLines(path, lines);
    return { ...suite, path, fingerprint, ...counts };
  });

/**
 * An item's place in the draw follows from the seed and its content alone. So a larger sample holds the smaller ones,
 * and a data set that grows keeps most of its sample.
 */
export const lotOf = (content: unknown, { seed }: Sampling): string =>
  hashText(JSON.stringify([seed, content])).slice(0, 16);

export const drawn = <A extends { readonly lot: string }>(items: Iterable<A>, { size }: Sampling): ReadonlyArray<A> =>
  [...items].sort((a, b) => Number(a.lot > b.lot) - Number(a.lot < b.lot)).slice(0, size);

/** What a suite that has become a sample of `cases` says about it. */
export const sampleNotes = (
  { cases, leftOut }: SuiteFile,
  sample: Sampling,
): Pick<SuiteFile, "leftOut" | "sample"> => ({
  leftOut: { ...leftOut, [`it is not in the sample with seed ${sample.seed}`]: cases - sample.size },
  sample,
});

/** Replaces the suite's file by a sample, which lacks the projects that none of its cases asks. */
export const sampleSuite = (suite: SuiteFile, sample: Sampling): Effect.Effect<SuiteFile, InputError | FileError> =>
  Effect.gen(function* () {
    if (suite.cases <= sample.size) return suite;
    const contentOf = (question: SuiteCase): object => Struct.omit(question, "id", "tags");
    const lots = Stream.map(Stream.zipWithIndex(suiteCases(suite)), ([question, at]) => ({
      at,
      project: question.project,
      lot: lotOf(contentOf(question), sample),
    }));
    const chosen = drawn(yield* Stream.runCollect(lots), sample);
    const places = new Set(chosen.map(({ at }) => at));
    const projects = new Set<string>(chosen.map(({ project }) => project));
    const part = yield* partOfSuite(
      suite,
      `${suite.path}.sample`,
      (at) => places.has(at),
      (project) => projects.has(project),
    );
    yield* remove(suite.path);
    return { ...part, ...sampleNotes(suite, sample) };
  });
