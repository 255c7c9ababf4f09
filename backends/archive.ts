/** The archive as a backend: a real daemon, reached through the client that agents use. */
import { Effect, Fiber, type Scope } from "effect";
import { type Archive, connectArchive } from "../api/archive.js";
import { untilEmbedded } from "../api/models.js";
import { stopDaemon } from "../archive/daemon/client.js";
import { type ArchiveError, DaemonError } from "../schemas/archive/errors.js";
import type { Hit, SearchResult } from "../schemas/archive/results.js";
import { type Backend, BackendError, type BackendHit, type OpenBackend } from "./backend.js";

/** A daemon whose run was killed ends by itself after this long. */
const IDLE_MS = 60_000;

const asBackendError = Effect.mapError(
  (error: ArchiveError) => new BackendError({ backend: "archive", reason: error.message }),
);

const observed = ({ documentId, session, score, start, end, snippet }: Hit): BackendHit => ({
  documentId,
  session,
  score,
  start,
  end,
  snippet,
});

const hitsOf = (
  result: Effect.Effect<SearchResult, ArchiveError>,
): Effect.Effect<ReadonlyArray<BackendHit>, BackendError> =>
  asBackendError(Effect.map(result, ({ hits }) => hits.map(observed)));

/** A client whose daemon is stopped when the scope closes. */
export const ownDaemon = (store: string): Effect.Effect<Archive, never, Scope.Scope> =>
  Effect.zipRight(
    // In a fiber of its own: its time limits need it interruptible, and the closing fiber may be interrupted already.
    Effect.addFinalizer(() => Effect.flatMap(Effect.forkDaemon(Effect.interruptible(stopDaemon(store))), Fiber.await)),
    connectArchive({ store, idleMs: IDLE_MS }),
  );

const backendOver = (archive: Archive): Effect.Effect<Backend, BackendError> =>
  Effect.gen(function* () {
    const { versions } = yield* asBackendError(archive.status());
    return {
      put: (documents) => asBackendError(Effect.asVoid(archive.put(documents, { inParts: true }))),
      settle: asBackendError(archive.settle()),
      // Data sets give their times in UTC, and a run must score the same on every machine.
      search: ({ query, limit, project = null, before = null, now = before }) =>
        hitsOf(archive.search({ query, limit, project, before, now, timeZone: "UTC" })),
      latest: ({ relation, session, limit, project = null, before = null }) =>
        hitsOf(archive.latest({ relation: `latest-${relation}`, session, limit, project, before })),
      recallFirst: ({ query, project = null, before = null }) =>
        Effect.gen(function* () {
          const [hit] = (yield* archive.search({ query, project, before, timeZone: "UTC" })).hits;
          return hit && { hit: observed(hit), text: (yield* archive.recall({ locator: hit.locator })).text ?? "" };
        }).pipe(asBackendError),
      versions: { rocksdb: versions.rocksdb },
    };
  });

export const openArchiveBackend: OpenBackend = (folder) => Effect.flatMap(ownDaemon(folder), backendOver);

/** A busy machine must not change what is found. */
const MODEL_WAIT_MS = 120_000;

const asHybridError = Effect.mapError(
  ({ message }: Error) => new BackendError({ backend: "archive-hybrid", reason: message }),
);

/** An answer without the models would pass for a measurement of them, so here it is an error. */
export const openHybridBackend: OpenBackend = (folder) =>
  Effect.gen(function* () {
    const archive = yield* ownDaemon(folder);
    const { models } = yield* asHybridError(
      archive.enableModels({ outputCache: process.env.RECALLGATE_MODEL_OUTPUTS }),
    );
    const search: Archive["search"] = (request) =>
      Effect.filterOrFail(
        archive.search({ ...request, waitMs: MODEL_WAIT_MS }),
        ({ usedModels }) => usedModels === true,
        ({ warning = "the models are off" }) => new DaemonError({ reason: "internal", detail: warning }),
      );
    const backend = yield* backendOver({ ...archive, search });
    return {
      ...backend,
      settle: Effect.zipLeft(backend.settle, asHybridError(untilEmbedded(archive.modelsStatus()))),
      versions: { ...backend.versions, ...Object.fromEntries(models.map((one) => [one.repository, one.revision])) },
    };
  });
