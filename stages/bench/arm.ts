/** One side of a comparison of writes, and the archive as such a side. */
import { Effect } from "effect";
import type { Archive } from "../../api/archive.js";
import type { Document } from "../../schemas/document.js";
import { Payloads } from "./payloads.js";
import { timed } from "./sampling.js";

export const CLIENTS = 8;

export interface Arm {
  readonly name: string;
  /**
   * Each share has a client, which writes its documents one at a time. Gives each write's milliseconds, from the call
   * to the acknowledgement, and so with any wait for other clients.
   */
  readonly write: (shares: ReadonlyArray<ReadonlyArray<Document>>) => Effect.Effect<ReadonlyArray<number>, Error>;
  /** Waits until every write is searchable and background work has ended. */
  readonly settle: Effect.Effect<void, Error>;
  readonly finds: (document: Document) => Effect.Effect<boolean, Error>;
}

export const findsById = (archive: Archive, { id, project }: Document): Effect.Effect<boolean, Error> =>
  Effect.map(archive.search({ query: id, project, waitMs: 0 }), ({ hits }) => hits[0]?.documentId === id);

export const payloadsFor = (archive: Archive): Effect.Effect<Payloads, Error> =>
  Effect.map(archive.status(), (status) => new Payloads(status.documents + status.superseded + status.forgotten));

/** A write that the store turned away as known would be timed without its work. */
const storeNew = (archive: Archive, document: Document): Effect.Effect<void, Error> =>
  Effect.flatMap(archive.put([document]), ([receipt]) =>
    receipt?.status === "stored" ? Effect.void : Effect.fail(new Error(`a new document was ${receipt?.status}`)),
  );

/** Clients past the end of `others` share `archive`, as callers in one process do. */
export const archiveArm = (name: string, archive: Archive, others: ReadonlyArray<Archive> = []): Arm => ({
  name,
  write: (shares) =>
    Effect.forEach(
      shares,
      (share, client) =>
        Effect.forEach(share, (document) => timed(Effect.suspend(() => storeNew(others[client] ?? archive, document)))),
      { concurrency: "unbounded" },
    ).pipe(Effect.map((all) => all.flat().map(([milliseconds]) => milliseconds))),
  settle: archive.settle(),
  finds: (document) => findsById(archive, document),
});
