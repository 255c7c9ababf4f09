/** Switching a store's models on, which may download them, and waiting for its vectors. */
import { resolve } from "node:path";
import { Clock, Effect } from "effect";
import type { StartTask } from "../archive/models/install.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import { ModelError, type ModelsChange, type ModelsStatus } from "../schemas/archive/models.js";
import { modelsFolder } from "./settings.js";

export interface EnableModelsOptions {
  /** Succeed only once every document is embedded. */
  readonly wait?: boolean | undefined;
  /** Default: `RECALLGATE_MODELS`, else the platform's cache folder. */
  readonly folder?: string | undefined;
  /** A folder with the hub's files of each model at `OWNER/NAME`, to take instead of downloading them. */
  readonly from?: string | undefined;
  /** For evaluations only, since `forget` does not reach it: a file that keeps the models' outputs. */
  readonly outputCache?: string | undefined;
  /** Hears of each download, and of the embedding that is waited for. */
  readonly startTask?: StartTask | undefined;
}

/** The call of the protocol. With null it only reads. */
type AskModels = (change: ModelsChange | null) => Effect.Effect<ModelsStatus, ArchiveError>;

const LOOK_EVERY = "200 millis";
/** A model process that died is started again, so a wait outlasts a failure by this long. */
const PATIENCE_MS = 30_000;

const silently: StartTask = () => Effect.succeed(() => {});

export const untilEmbedded = (
  status: Effect.Effect<ModelsStatus, ArchiveError>,
  startTask: StartTask = silently,
): Effect.Effect<ModelsStatus, ArchiveError | ModelError> =>
  Effect.gen(function* () {
    const onProgress = yield* startTask("embed");
    for (let advanced = { done: -1, at: 0 }; ; yield* Effect.sleep(LOOK_EVERY)) {
      const [found, now] = yield* Effect.all([status, Clock.currentTimeMillis]);
      const { enabled, problem, done, backlog } = found;
      if (!enabled) return yield* new ModelError({ message: "the models were disabled before all was embedded" });
      if (backlog === 0) return found;
      if (done !== advanced.done) advanced = { done, at: now };
      if (problem && now - advanced.at > PATIENCE_MS) return yield* new ModelError({ message: problem });
      onProgress(done, done + backlog);
    }
  }).pipe(Effect.scoped);

export const enableModels = (
  ask: AskModels,
  { wait, folder: named = modelsFolder(), from, outputCache, startTask = silently }: EnableModelsOptions = {},
): Effect.Effect<ModelsStatus, ArchiveError | ModelError> =>
  Effect.gen(function* () {
    // A store that cannot be opened fails before the download.
    yield* ask(null);
    const { install } = yield* Effect.promise(() => import("../archive/models/install.js"));
    const folder = resolve(named);
    yield* install({ folder, from, startTask });
    const status = yield* ask({ enabled: true, folder, ...(outputCache && { outputCache: resolve(outputCache) }) });
    if (status.problem) return yield* new ModelError({ message: status.problem });
    return wait ? yield* untilEmbedded(ask(null), startTask) : status;
  });
