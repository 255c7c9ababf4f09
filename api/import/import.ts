/** Imports transcripts and document JSON Lines. A line that cannot be stored is reported, and the rest goes on. */
import { Effect, Sink, Stream } from "effect";
import type { Call } from "../../archive/call.js";
import { Redactor } from "../../archive/redaction/redact.js";
import { Ledger } from "../../archive/transcripts/ledger.js";
import { type ArchiveError, StoreError } from "../../schemas/archive/errors.js";
import { fileError } from "../../text/lines.js";
import { sendDocuments } from "../sending.js";
import { fileSteps, type Step } from "./file-steps.js";
import type { ImportFile, Listing } from "./files.js";
import { emptyReport, type ImportReport, noteSkip } from "./report.js";

export interface ImportOptions {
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
  { files, unreadable }: Listing,
  { store, project, redact, automatic = false, onProgress }: ImportOptions,
): Effect.Effect<ImportReport, ArchiveError> =>
  Effect.gen(function* () {
    const report = { ...emptyReport(), files: files.length };
    for (const { path, named, cause } of unreadable) {
      if (named) return yield* fileError(path, cause);
      noteSkip(report, { path, line: 0, reason: fileError(path, cause).reason });
    }
    const ledger = new Ledger(store);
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
        onProgress?.(bytesDone, bytesInAll);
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
