/**
 * The memory that reading a data set takes, as it grows. A LongMemEval file is written out once and ten times over,
 * gzipped, and each is checked and copied as a run does it. Usage: npm run bench:datasets -- LONGMEMEVAL-FILE
 */
import { execFileSync } from "node:child_process";
import { createWriteStream } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Data, Effect, Schema, Stream } from "effect";
import { type AnalysisError, scratchFolder } from "../analysis/duckdb.js";
import { table } from "../cli/table.js";
import { normalise, openDataset } from "../datasets/dataset.js";
import { decodeRecords } from "../datasets/json-records.js";
import { JsonObject } from "../schemas/document.js";
import type { InputError } from "../schemas/input-error.js";
import { type FileError, onDisk } from "../text/files.js";

const COPIES = 10;
/** Of the peak memory, large ÷ small. */
const MOST_GROWTH = 1.25;

const Cost = Schema.Struct({
  documents: Schema.Int,
  cases: Schema.Int,
  cpuSeconds: Schema.Number,
  rssMib: Schema.Number,
});
type Cost = typeof Cost.Type;

class NotFlat extends Data.TaggedError("NotFlat")<{ readonly message: string }> {}

/** One JSON array, as published. Each copy of a question has an id of its own. */
const writeCopies = (source: string, copies: number, path: string): Effect.Effect<void, FileError> => {
  const questions = Stream.flatMap(Stream.range(1, copies), (copy) =>
    Stream.map(decodeRecords(source, JsonObject), (fields) => ({
      ...fields,
      question_id: `${copy}-${fields.question_id}`,
    })),
  );
  const text = Stream.intersperseAffixes(
    Stream.map(questions, (question) => JSON.stringify(question)),
    { start: "[", middle: ",\n", end: "]" },
  );
  return onDisk(() => pipeline(Stream.toAsyncIterable(text), createGzip({ level: 1 }), createWriteStream(path)));
};

/** Runs in a process of its own, so that the peak memory is that of the reading. */
const measure = (path: string): Effect.Effect<Cost, InputError | FileError> =>
  Effect.gen(function* () {
    const { documents, cases } = yield* normalise(yield* openDataset(path), `${path}.suite`);
    const { user, system } = process.cpuUsage();
    return { documents, cases, cpuSeconds: (user + system) / 1e6, rssMib: process.resourceUsage().maxRSS / 1024 };
  });

const compareSizes = (source: string): Effect.Effect<void, AnalysisError | FileError | NotFlat> =>
  Effect.gen(function* () {
    const path = join(yield* scratchFolder(join(tmpdir(), "recallgate-datasets-")), "data.json.gz");
    const costOf = (copies: number): Effect.Effect<Cost, FileError> =>
      Effect.map(writeCopies(source, copies, path), () =>
        Schema.decodeSync(Schema.parseJson(Cost))(
          execFileSync(process.execPath, [process.argv[1] ?? "", "--measure", path], { encoding: "utf8" }),
        ),
      );
    const [small, large] = [yield* costOf(1), yield* costOf(COPIES)];
    const rows = [small, large].map((cost) => [
      cost.documents,
      cost.cases,
      Math.round(cost.rssMib),
      cost.cpuSeconds.toFixed(1),
    ]);
    const growth = large.rssMib / small.rssMib;
    console.log(table(["documents", "cases", "peak RSS, MiB", "CPU, s"], rows));
    console.log(
      `large ÷ small: ${growth.toFixed(2)} in memory, ${(large.cpuSeconds / small.cpuSeconds).toFixed(1)} in CPU time`,
    );
    if (large.documents !== COPIES * small.documents) yield* new NotFlat({ message: "not every copy was read" });
    if (growth > MOST_GROWTH) yield* new NotFlat({ message: `memory may grow by a factor of ${MOST_GROWTH}` });
  }).pipe(Effect.scoped);

const [first, path = ""] = process.argv.slice(2);
if (first === "--measure") console.log(JSON.stringify(await Effect.runPromise(measure(path))));
else if (first !== undefined) await Effect.runPromise(compareSizes(first));
else {
  console.error("Name a LongMemEval file: npm run bench:datasets -- longmemeval_s_cleaned.json");
  process.exitCode = 2;
}
