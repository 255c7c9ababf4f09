/**
 * tantivy, the engine that the archive's searches are held against. It runs in a Python process, which takes the time
 * itself, so that the pipe to it is not counted. `python/recallgate/peers/tantivy_timing.py` says how it is set up.
 */

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { Array as Arrays, Effect, Schema, type Scope, type Stream } from "effect";
import { quote } from "shell-quote";
import type { BackendError } from "../../backends/backend.js";
import { Channel } from "../../backends/command/channel.js";
import type { Document } from "../../schemas/document.js";
import type { InputError } from "../../schemas/input-error.js";
import { packagePath } from "../../schemas/package.js";
import { type FileError, makeFolder, remove } from "../../text/files.js";
import { STOP_WORDS } from "../../text/stop-words.js";
import { windowsOf } from "../../text/windows.js";
import { putInBatches } from "../harness/ingest.js";
import { TANTIVY } from "./gates.js";
import { isAnswer, rootsIn } from "./queries.js";
import { HITS, type TimeSearches } from "./searches.js";

/** The process starts in another folder, so a relative path is resolved here. */
const python = (): string => {
  const program = process.env.RECALLGATE_PYTHON || "python3";
  return /[\\/]/.test(program) ? resolve(program) : program;
};

export const hasTantivy: Effect.Effect<boolean> = Effect.isSuccess(
  Effect.tryPromise(() =>
    promisify(execFile)(python(), ["-c", "from tantivy import TextAnalyzerBuilder"], { cwd: packagePath("python") }),
  ),
);

/** For any one request. The longest is the commit of a million windows. */
const PATIENCE = { seconds: 1800 };

const Built = Schema.Struct({ version: Schema.String, windows: Schema.Int, segments: Schema.Int });

const Timings = Schema.Array(
  Schema.Struct({
    milliseconds: Schema.Number,
    best: Schema.NullOr(Schema.String),
    projects: Schema.Array(Schema.String),
  }),
);

const windowRows = ({ project, text }: Document): ReadonlyArray<readonly [project: string, text: string]> => {
  const bytes = Buffer.from(text);
  return windowsOf(bytes).map(({ start, end }) => [project, bytes.toString("utf8", start, end)]);
};

/** Indexes the archive's own windows of the documents in `folder`, which goes with the scope. */
export const openTantivy = (
  folder: string,
  documents: Stream.Stream<Document, InputError>,
): Effect.Effect<TimeSearches, BackendError | FileError | InputError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* Effect.acquireRelease(Effect.zipRight(remove(folder), makeFolder(folder)), () =>
      Effect.ignore(remove(folder)),
    );
    const command = quote([python(), "-B", "-m", "recallgate.peers.tantivy_timing"]);
    const channel = yield* Effect.acquireRelease(
      Effect.sync(() => new Channel({ name: TANTIVY, command, cwd: packagePath("python") })),
      (opened) => opened.close(),
    );
    const ask = <A, I>(op: string, request: object, result: Schema.Schema<A, I>): Effect.Effect<A, BackendError> =>
      Effect.flatMap(channel.ask(op, request, PATIENCE), (reply) =>
        Schema.decodeUnknown(Schema.Struct({ result }))(reply).pipe(
          Effect.mapBoth({
            onSuccess: (decoded) => decoded.result,
            onFailure: ({ message }) => channel.error(message),
          }),
        ),
      );

    yield* ask("open", { folder: resolve(folder), stopWords: [...STOP_WORDS] }, Schema.Null);
    const put = (batch: ReadonlyArray<Document>): Effect.Effect<null, BackendError> =>
      ask("add", { windows: batch.flatMap(windowRows) }, Schema.Null);
    yield* putInBatches({ put }, documents, () => undefined);
    const { version, windows, segments } = yield* ask("commit", {}, Built);
    yield* Effect.logInfo(`tantivy ${version} has ${windows} windows; segments: ${segments}`);

    return (probes, suite) => {
      const searches = probes.map(({ query, project = null }) => ({
        query,
        project,
        phrase: suite === "exact-search",
      }));
      return Effect.map(ask("time", { searches, hits: HITS }, Timings), (timings) =>
        Arrays.zipWith(probes, timings, (probe, { milliseconds, best, projects }) => ({
          milliseconds,
          // Its phrases are of stems, without punctuation or stop words, so no hit need hold an anchor as it is written.
          correct: isAnswer({ ...probe, holds: rootsIn(probe.query) }, best, projects),
        })),
      );
    };
  });
