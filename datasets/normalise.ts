/** Checks a data set to its last line and copies it as a suite, which is the one form that later stages read. */
import { Effect, Stream } from "effect";
import type { SuiteFile } from "../schemas/evaluation/artifact.js";
import { writeJsonLines } from "../text/files.js";
import type { Dataset, DatasetLine } from "./dataset.js";

export const normalise = (dataset: Dataset, path: string): Effect.Effect<SuiteFile, Error> =>
  Effect.gen(function* () {
    const counts = { documents: 0, cases: 0 };
    const leftOut: Record<string, number> = {};
    const count = (line: DatasetLine): DatasetLine => {
      if (line.type === "document") counts.documents += 1;
      if (line.type === "case") counts.cases += 1;
      if (line.type === "left-out") leftOut[line.reason] = (leftOut[line.reason] ?? 0) + 1;
      return line;
    };
    const lines = Stream.filter(Stream.map(dataset.lines, count), ({ type }) => type !== "left-out");
    const { fingerprint } = yield* writeJsonLines(path, lines);
    return { path, name: dataset.name, fingerprint, ...counts, leftOut };
  });
