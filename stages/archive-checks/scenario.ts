/** A scenario does something to a project of its own, and says how to look at the result, as often as it is asked. */
import { Chunk, Effect, Stream } from "effect";
import type { ArchiveError } from "../../schemas/archive/errors.js";
import type { Receipt } from "../../schemas/archive/results.js";
import type { Document, DocumentInput } from "../../schemas/document.js";
import type { Facts } from "../../schemas/evaluation/records.js";
import type { Client } from "./daemon.js";

/** What has just happened to the daemon: nothing, a compaction and a new index, `kill -9`, or an orderly stop. */
export const MOMENTS = ["running", "rebuilt", "killed", "stopped"] as const;
export type Moment = (typeof MOMENTS)[number];

type Result<A> = Effect.Effect<A, ArchiveError>;

export type Draft = Partial<DocumentInput>;

export interface Project {
  readonly client: Client;
  readonly project: string;
  /** A user's message of this project, in which the draft's fields replace the usual ones. */
  readonly document: (draft?: Draft) => DocumentInput;
  /** Stores one, and gives the receipt's locator. */
  readonly put: (draft?: Draft) => Result<string>;
  /** Every version, in the order of admission. */
  readonly exported: (options?: { readonly liveOnly: true }) => Result<ReadonlyArray<Document>>;
  /** The ids of a search's hits, sorted. */
  readonly found: (query: string) => Result<ReadonlyArray<string>>;
}

export interface Scenario {
  readonly id: string;
  /** When it is looked at, each time as a case. It acts just before the first. */
  readonly moments: ReadonlyArray<Moment>;
  readonly expected: Facts;
  readonly act: (project: Project) => Result<Result<Facts>>;
}

export const CREATED_AT: number = Date.UTC(2025, 0, 1);

export const locatorOf = (receipt: Receipt | undefined): string =>
  receipt === undefined || receipt.status === "forgotten" ? "" : receipt.locator;

export const projectOf = (client: Client, project: string): Project => {
  const usual = { id: "a", project, session: "s", kind: "message", role: "user", createdAt: CREATED_AT };
  const document = (draft: Draft = {}): DocumentInput => ({ ...usual, text: "Where is the ledger kept?", ...draft });
  return {
    client,
    project,
    document,
    put: (draft) => Effect.map(client.put([document(draft)], { inParts: true }), ([receipt]) => locatorOf(receipt)),
    exported: (options) => Effect.map(Stream.runCollect(client.export({ project, ...options })), Chunk.toReadonlyArray),
    found: (query) =>
      Effect.map(client.search({ query, project, limit: 1000, waitMs: 60_000 }), ({ hits }) =>
        hits.map(({ documentId }) => documentId).sort(),
      ),
  };
};
