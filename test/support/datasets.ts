import { Effect, Stream } from "effect";
import { openDataset } from "../../datasets/dataset.js";

const collect = (path: string, reading = {}) =>
  Effect.gen(function* () {
    const { lines, ...dataset } = yield* openDataset(path, reading);
    const all = [...(yield* Stream.runCollect(lines))];
    const of = (type: string) => all.filter((line) => line.type === type);
    return { ...dataset, all, documents: of("document"), cases: of("case"), leftOut: of("left-out") };
  });

/** A whole data set, with its lines sorted by type. */
export const readDataset = (path: string, reading = {}) => Effect.runPromise(collect(path, reading));

/** The error that reading a data set ends in. */
export const datasetFault = (path: string, reading = {}) => Effect.runPromise(Effect.flip(collect(path, reading)));

export const jsonLines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** The same text with a byte order mark, CRLF and blank lines. */
export const asSavedOnWindows = (text: string) => `\uFEFF\r\n${text.replaceAll("\n", "\r\n \r\n")}`;
