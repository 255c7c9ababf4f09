/** Keeps a store up with the transcripts that agents are writing. */
import { Effect, Fiber, type Scope } from "effect";
import type { Call } from "../../archive/call.js";
import { notesGeneration } from "../../archive/transcripts/ledger.js";
import { type ImportFile, listFiles } from "./files.js";
import { type ImportOptions, importFiles } from "./import.js";

export interface WatchState {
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

const stampOf = ({ path, stats }: ImportFile): string => `${stats.size} ${stats.ctimeMs} ${path}`;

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
      const changed = files.filter((file) => !seen.has(stampOf(file))).map((file) => ({ ...file, named: false }));
      condition = { state: "importing" };
      const report = yield* importFiles(call, { files: changed, unreadable: [] }, { ...options, automatic: true });
      totals.documents += report.documents;
      totals.skippedLines += report.skippedLines;
      seen = new Set(files.map(stampOf));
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
