/** What the pipelines evaluate. A backend returns observations, never verdicts. */
import { type Effect, Schema, type Scope } from "effect";
import type { Document, ProjectId, Relation, SessionId } from "../schemas/document.js";
import type { Figures } from "../schemas/evaluation/protocol.js";
import type { ObservedHit } from "../schemas/evaluation/records.js";

export class BackendError extends Schema.TaggedError<BackendError>()("BackendError", {
  backend: Schema.String,
  reason: Schema.String,
  /** Set where an outside process was lost. */
  kind: Schema.optional(Schema.Literal("timeout", "crash")),
}) {
  override get message(): string {
    return `backend ${this.backend}: ${this.reason}`;
  }
}

export interface BackendQuery {
  readonly query: string;
  /** Absent: every project. */
  readonly project?: ProjectId | undefined;
  /** Only documents created before this time, in Unix milliseconds. */
  readonly before?: number | undefined;
  readonly limit: number;
  /** When the question is asked, in Unix milliseconds. */
  readonly now?: number | undefined;
  /** Hears what the backend says about its own answer, such as its cost. */
  readonly onFigures?: (figures: Figures) => void;
}

export interface BackendHit
  extends Pick<ObservedHit, "documentId" | "session" | "score" | "start" | "end" | "sources" | "text"> {
  /** What a list of hits shows of it. Absent: all of it. */
  readonly snippet?: string | undefined;
}

type Hits = Effect.Effect<ReadonlyArray<BackendHit>, BackendError>;

export interface LatestQuery extends Omit<BackendQuery, "query"> {
  readonly relation: Relation;
  readonly session: SessionId;
}

export interface RecalledHit {
  readonly hit: BackendHit;
  /** What an agent that follows the hit is given. */
  readonly text: string;
}

/** A backend is not asked the cases that need an optional ability which it lacks. */
export interface Backend {
  /** Stores documents in order. They are on disk, synced, when it succeeds. A repeated document is stored once. */
  readonly put: (documents: ReadonlyArray<Document>) => Effect.Effect<void, BackendError>;
  /** Waits until everything stored is searchable and background work has ended. */
  readonly settle: Effect.Effect<void, BackendError>;
  /** Called before each case, for work that is not the case's own, such as a restart. */
  readonly ready?: Effect.Effect<void>;
  /** How many cases it is asked at once; 1 if absent. */
  readonly concurrency?: number | undefined;
  /** How often a case that erred is asked again; never if absent. */
  readonly retries?: number | undefined;
  /** The best hits first, at most one per document. */
  readonly search: (query: BackendQuery) => Hits;
  /** The messages of one kind in a session and in what it was forked from, the latest first. */
  readonly latest?: (query: LatestQuery) => Hits;
  /** Searches, and recalls the best hit, if there is one. */
  readonly recallFirst?: (query: Omit<BackendQuery, "limit">) => Effect.Effect<RecalledHit | undefined, BackendError>;
  /** For a backend whose hits name no session. It is called only for the hits of a generated corpus, and is not timed. */
  readonly withSessions?: (project: ProjectId, hits: ReadonlyArray<BackendHit>) => Hits;
  /** Versions of the engines behind it, by name, such as `rocksdb` or `sqlite`. */
  readonly versions: Readonly<Record<string, string>>;
}

/** Opens the backend whose data lives in `folder`, creating it if needed. Closing the scope releases it. */
export type OpenBackend = (folder: string) => Effect.Effect<Backend, BackendError, Scope.Scope>;
