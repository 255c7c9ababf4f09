/**
 * Imports transcripts and document JSON Lines, once or as agents write them. A line that cannot be stored is reported,
 * and the rest goes on.
 */
import { Effect, Fiber, type Scope, Sink, Stream } from "effect";
import { Redactor } from "../../archive/redaction.js";
import { ImportNotes, notesGeneration, stampOf } from "../../archive/transcripts/ledger.js";
import { type ArchiveError, StoreError } from "../../schemas/archive/errors.js";
import type { Call } from "../../schemas/archive/protocol.js";
import { fileError } from "../../text/lines.js";
import { sendDocuments } from "../transfer.js";
import { type ImportFile, type Listing, listFiles } from "./files.js";
import { emptyReport, type ImportReport, noteSkip } from "./report.js";
import { fileSteps, type Step } from "./steps.js";

interface ImportOptions {
  /** The folder of the store that `call` reaches. */
  readonly store: string;
  /** For documents and transcripts that name none. */
  readonly project: string;
  /** False: secrets in transcripts are stored too. */
  readonly redact: boolean;
  /** Nobody asked for this import, so it fails during a migration, and takes transcripts only. */
  readonly automatic?: boolean;
  readonly onProgress?: (bytesDone: number, bytesInAll: number) => void;
}

/** Small files share a commit, and so a sync, up to about this many of their bytes. */
const BATCH_BYTES = 1024 * 1024;
const COUNTED_AS = { stored: "documents", duplicate: "duplicates", forgotten: "forgotten" } as const;

const batches = Sink.foldWeighted<ReadonlyArray<Step>, Step>({
  initial: [],
  maxCost: BATCH_BYTES,
  cost: (_, { bytes }) => Math.max(bytes, BATCH_BYTES / 1024),
  body: (steps, step) => [...steps, step],
});

export const importFiles = (
  call: Call,
  { files, unreadable, passedOver }: Listing,
  { store, project, redact, automatic = false, onProgress }: ImportOptions,
): Effect.Effect<ImportReport, ArchiveError> =>
  Effect.gen(function* () {
    const report = { ...emptyReport(passedOver), files: files.length };
    for (const { path, named, cause } of unreadable) {
      if (named) return yield* fileError(path, cause);
      noteSkip(report, { path, line: 0, reason: fileError(path, cause).reason });
    }
    const ledger = new ImportNotes(store);
    const changed = files.filter((file) => !ledger.isUnchanged(file));
    report.unchanged = files.length - changed.length;
    if (changed.length === 0) return report;

    const redactor = redact ? new Redactor() : undefined;
    const bytesInAll = changed.reduce((sum, { stats }) => sum + stats.size, 0);
    let bytesDone = 0;

    const stepsOf = (file: ImportFile): Stream.Stream<Step, ArchiveError> =>
      Stream.catchAll(fileSteps(file, { report, redactor, automatic, ledger, project }), (error) => {
        if (file.named) return Stream.fail(error);
        noteSkip(report, { path: file.shown, line: 0, reason: error.reason });
        return Stream.empty;
      });

    const commit = (steps: ReadonlyArray<Step>): Effect.Effect<void, ArchiveError> =>
      Effect.gen(function* () {
        const folders = steps.flatMap(({ folder }) => folder ?? []);
        // The folder of the import may be the clone to which a transcript's commit belongs.
        if (folders.length > 0)
          yield* call("noteFolders", { folders: [...folders, { folder: project, remotes: [] }], automatic });
        const receipts = yield* sendDocuments(
          call,
          steps.flatMap(({ documents }) => documents),
        );
        for (const { status } of receipts) report[COUNTED_AS[status]]++;
        for (const { bytes, saveCheckpoint = (): void => {} } of steps) {
          yield* Effect.try({
            try: saveCheckpoint,
            catch: (cause) => new StoreError({ store, reason: "io", detail: String(cause) }),
          });
          bytesDone += bytes;
        }
        // Compressed files count by what they unpack to.
        onProgress?.(Math.min(bytesDone, bytesInAll), bytesInAll);
      });

    // The daemon starts while the first lines are parsed. The ledger needs its database to exist.
    const started = yield* Effect.fork(call("resolveProject", project));
    yield* Stream.flatMap(Stream.fromIterable(changed), stepsOf).pipe(
      Stream.transduce(batches),
      // The next lines are parsed while the daemon commits these.
      Stream.buffer({ capacity: 4 }),
      Stream.runForEach((steps) => Effect.zipRight(started, commit(steps))),
    );
    return { ...report, redacted: redactor?.count ?? 0 };
  });

interface WatchState {
  /** `paused`: a migration keeps automatic writes out. */
  readonly state: "current" | "importing" | "paused" | "failed";
  /** How many it has stored. */
  readonly documents: number;
  readonly skippedLines: number;
  readonly problem?: string;
}

export interface Watcher {
  /** Takes in the lines written so far, but does not wait for a long import. */
  readonly catchUp: Effect.Effect<void>;
  readonly state: () => WatchState;
}

const INTERVAL = "30 seconds";
const PATIENCE = "3 seconds";

const stateOf = (file: ImportFile): string => `${stampOf(file)} ${file.path}`;

/** Looks rather than subscribes: a look costs one `stat` a file, and also finds folders that appear later. */
export const watchTranscripts = (
  call: Call,
  paths: ReadonlyArray<string>,
  options: Pick<ImportOptions, "store" | "project" | "redact">,
): Effect.Effect<Watcher, never, Scope.Scope> =>
  Effect.gen(function* () {
    const scope = yield* Effect.scope;
    const lock = yield* Effect.makeSemaphore(1);
    const totals = { documents: 0, skippedLines: 0 };
    let condition: Pick<WatchState, "state" | "problem"> = { state: "importing" };
    let seen = new Set<string>();
    let generation: string | undefined;

    const look = Effect.gen(function* () {
      const { files } = listFiles(paths);
      // A store that was restored may lack what was seen.
      if (generation !== notesGeneration(options.store)) seen.clear();
      const changed = files.filter((file) => !seen.has(stateOf(file))).map((file) => ({ ...file, named: false }));
      condition = { state: "importing" };
      const report = yield* importFiles(call, { files: changed, unreadable: [] }, { ...options, automatic: true });
      totals.documents += report.documents;
      totals.skippedLines += report.skippedLines;
      seen = new Set(files.map(stateOf));
      generation = notesGeneration(options.store);
      condition = { state: "current" };
    }).pipe(
      Effect.catchAll((error) =>
        Effect.sync(() => {
          condition = { state: error.reason === "migrating" ? "paused" : "failed", problem: error.message };
        }),
      ),
      lock.withPermits(1),
    );

    yield* Effect.forkScoped(Effect.forever(Effect.zipRight(look, Effect.sleep(INTERVAL))));
    return {
      catchUp: Effect.flatMap(Effect.forkIn(look, scope), (looking) =>
        Effect.asVoid(Effect.timeoutOption(Fiber.await(looking), PATIENCE)),
      ),
      state: () => ({ ...condition, ...totals }),
    };
  });
