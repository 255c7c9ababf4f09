/** The archive as a backend: a real daemon, reached through the client that agents use. */
import { Effect, type Scope } from "effect";
import { type Archive, connectArchive } from "../api/archive.js";
import { stopDaemon } from "../archive/daemon/client.js";
import { BackendError, type OpenBackend } from "./backend.js";

/** A daemon whose run was killed ends by itself after this long. */
const IDLE_MS = 60_000;

const asBackendError = Effect.mapError(
  (error: Error) => new BackendError({ backend: "archive", reason: error.message }),
);

/** A client whose daemon is stopped when the scope closes. */
export const ownDaemon = (store: string): Effect.Effect<Archive, never, Scope.Scope> =>
  Effect.zipRight(
    Effect.addFinalizer(() => Effect.ignore(Effect.interruptible(stopDaemon(store)))),
    connectArchive({ store, idleMs: IDLE_MS }),
  );

export const openArchiveBackend: OpenBackend = (folder) =>
  Effect.gen(function* () {
    const archive = yield* ownDaemon(folder);
    const { versions } = yield* asBackendError(archive.status());
    return {
      put: (documents) => asBackendError(Effect.asVoid(archive.put(documents, { inParts: true }))),
      settle: asBackendError(archive.settle()),
      search: ({ query, limit, project = null, before = null }) =>
        archive.search({ query, limit, project, before }).pipe(
          Effect.map(({ hits }) =>
            hits.map(({ documentId, session, score, start, end }) => ({ documentId, session, score, start, end })),
          ),
          asBackendError,
        ),
      versions: { rocksdb: versions.rocksdb },
    };
  });
