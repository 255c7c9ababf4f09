/** What it takes to turn a data set, as it is published or as it lies on a disk, into its folder in the cache. */
import { createWriteStream } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Effect, type Schema, Stream } from "effect";
import type { Repository } from "../../compiler/repository/git.js";
import type { CompilerError } from "../../schemas/compiler/code.js";
import { JsonObject } from "../../schemas/document.js";
import type { Reading } from "../../schemas/evaluation/origin.js";
import { InputError, inputDecoder } from "../../schemas/input-error.js";
import { FileError, makeFolder } from "../../text/files.js";
import { beirFiles } from "../beir.js";
import { normalise, openDataset } from "../dataset.js";
import { decodeRecords } from "../json-records.js";
import { kindOf, listFolder, readBlocks, unwrapped } from "../packed.js";
import { isParquet, parquetRows } from "../parquet.js";
import type { Dataset } from "../reader.js";
import type { CatalogueEntry } from "./catalogue.js";
import { type CloneError, GIT_HOST } from "./clones.js";

export type PrepareError = InputError | FileError | CompilerError | CloneError;

export interface Supplies {
  readonly name: string;
  /** The files or folders that were given or downloaded. */
  readonly paths: ReadonlyArray<string>;
  /** The folder of clones, at <owner>/<name>. */
  readonly repos: string;
  /** A clone from that folder. `datasets get` makes one that is lacking, of the one branch if that is named. */
  readonly clone: (repo: string, branch?: string) => Effect.Effect<Repository | undefined, PrepareError>;
  readonly note: (text: string) => Effect.Effect<void>;
}

/** Fills `folder`, and gives the file in it that is to be opened. Empty: the folder itself. */
export type Prepare = (supplies: Supplies, folder: string) => Effect.Effect<string, PrepareError>;

export const lackingClones = ({ name, repos }: Supplies, lacking: ReadonlyArray<string>): InputError =>
  new InputError({
    reason: [
      `${name} needs ${lacking.length === 1 ? "a clone" : "clones"} of ${lacking.join(", ")}, which ${repos} lacks.`,
      "Give --repos DIR, with each clone at DIR/<owner>/<name>, as after:",
      `  git clone ${GIT_HOST}/${lacking[0]} DIR/${lacking[0]}`,
    ].join("\n"),
  });

export const copyUnpacked = (from: string, to: string): Effect.Effect<void, InputError | FileError> =>
  Effect.zipRight(
    makeFolder(dirname(to)),
    Effect.tryPromise({
      try: (signal) => pipeline(readBlocks(from), createWriteStream(to), { signal }),
      catch: (cause) => (cause instanceof InputError ? cause : new FileError({ cause })),
    }),
  );

/** The path itself, or what a folder holds, the largest first. */
const candidatesAt = (given: string): Effect.Effect<ReadonlyArray<string>, InputError> =>
  Effect.gen(function* () {
    const path = yield* unwrapped(given);
    if ((yield* kindOf(path)) !== "folder") return [path];
    const entries = yield* listFolder(path);
    return [path, ...entries.toSorted((one, other) => other.bytes - one.bytes).map((entry) => entry.path)];
  });

/** The records of a file of JSON or of Parquet. */
export const recordsOf = <A, I>(path: string, schema: Schema.Schema<A, I>): Stream.Stream<A, InputError> => {
  const decode = inputDecoder(schema);
  return Stream.flatMap(isParquet(path), (parquet) =>
    parquet ? Stream.mapEffect(parquetRows(path), (row) => decode(row, { path })) : decodeRecords(path, schema),
  );
};

/** A file itself, or those files of a folder whose first record has any of these fields. */
export const recordFiles = (
  given: string,
  fields: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>, InputError> =>
  Effect.gen(function* () {
    const [path = given, ...held] = yield* candidatesAt(given);
    if ((yield* kindOf(path)) !== "folder") return [path];
    return yield* Effect.filter(held, (file) =>
      Effect.match(Effect.flatten(Stream.runHead(recordsOf(file, JsonObject))), {
        onFailure: () => false,
        onSuccess: (first) => fields.some((field) => field in first),
      }),
    );
  });

const hasFormat = (path: string, format: Dataset["format"]): Effect.Effect<boolean> =>
  Effect.match(openDataset(path), { onFailure: () => false, onSuccess: (dataset) => dataset.format === format });

/** Reads the original through, so that a fault names the user's file and not the copy. */
const checked = (path: string): Effect.Effect<void, InputError> =>
  Effect.flatMap(openDataset(path), ({ lines }) => Stream.runDrain(lines));

const copyPublished = (path: string, format: string, name: string, folder: string): ReturnType<Prepare> =>
  Effect.gen(function* () {
    yield* checked(path);
    if (format !== "beir") return yield* Effect.as(copyUnpacked(path, join(folder, `${name}.json`)), `${name}.json`);
    const { corpus, queries, splits } = yield* beirFiles(path);
    yield* copyUnpacked(corpus, join(folder, "corpus.jsonl"));
    yield* copyUnpacked(queries, join(folder, "queries.jsonl"));
    for (const split of splits) yield* copyUnpacked(split.path, join(folder, "qrels", split.name.replace(/\.gz$/, "")));
    return "";
  });

/** A data set that is one file, or a BEIR folder. Of several in a folder, the largest is taken: the rest are samples. */
export const preparePublished =
  ({ name, title, format }: CatalogueEntry): Prepare =>
  ({ paths: [given = ""], note }, folder) =>
    Effect.gen(function* () {
      const [path, ...others] = yield* Effect.filter(yield* candidatesAt(given), (one) => hasFormat(one, format));
      if (path === undefined) {
        const isFolder = (yield* kindOf(yield* unwrapped(given))) === "folder";
        if (!isFolder || format === "beir") yield* openDataset(given);
        const reason = `is not ${title}, and holds no copy of it; to add other data, choose another name than ${name}`;
        return yield* new InputError({ path: given, reason });
      }
      if (others.length > 0) yield* note(`${name}: took ${path}, and not the smaller ${others.join(", ")}`);
      return yield* copyPublished(yield* unwrapped(path), format, name, folder);
    });

/** A data set of the user's own. LongMemEval keeps its form, which has two protocols. The others become a suite. */
export const prepareOwn =
  (reading: Reading): Prepare =>
  ({ name, paths: [path = ""], note }, folder) =>
    Effect.gen(function* () {
      const dataset = yield* openDataset(path, reading);
      if (dataset.format === "longmemeval" || dataset.format === "beir")
        return yield* copyPublished(yield* unwrapped(path), dataset.format, name, folder);
      const { leftOut, warnings = [] } = yield* normalise(dataset, join(folder, "suite.jsonl"));
      const reasons = Object.entries(leftOut).map(([reason, count]) => `left out ${count}: ${reason}`);
      yield* Effect.forEach([...warnings, ...reasons], (text) => note(`${name}: ${text}`));
      return "suite.jsonl";
    });
