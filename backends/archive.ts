/** The archive as a backend, through the library that agents use. */
import { Effect } from "effect";
import { openArchive } from "../api/index.js";
import { BackendError, type OpenBackend } from "./backend.js";

const asBackendError = Effect.mapError(
  (error: Error) => new BackendError({ backend: "archive", reason: error.message }),
);

export const openArchiveBackend: OpenBackend = (folder) =>
  Effect.map(asBackendError(openArchive(folder)), (archive) => ({
    put: (documents) => asBackendError(Effect.asVoid(archive.put(documents))),
    settle: asBackendError(archive.settle),
    search: ({ query, limit, project, before }) =>
      archive.search({ query, limit, ...(project && { project }), ...(before !== undefined && { before }) }).pipe(
        Effect.map(({ hits }) =>
          hits.map(({ documentId, session, score, start, end }) => ({ documentId, session, score, start, end })),
        ),
        asBackendError,
      ),
    versions: { rocksdb: archive.rocksdbVersion },
  }));
