/** The archive's typed client, as Effects. It is the same whether a daemon or this process owns the store. */

import { Effect, Either, Scope, type Stream } from "effect";
import { daemonClient } from "../archive/daemon/client.js";
import { isReadOnly } from "../archive/store/folder.js";
import { loadNative } from "../archive/store/native-module.js";
import type { ArchiveError } from "../schemas/archive/errors.js";
import type { ModelError, ModelsStatus } from "../schemas/archive/models.js";
import type { Call, InputOf, MethodName, ResultOf } from "../schemas/archive/protocol.js";
import type { ExportRequest, RecallRequest, RetentionRule } from "../schemas/archive/requests.js";
import type { Compacted, Forgotten, Recalled, Receipt, SearchResult, Status } from "../schemas/archive/results.js";
import type { Conversation, SessionList, ShowRequest } from "../schemas/archive/sessions.js";
import type { Document, DocumentInput, ProjectId } from "../schemas/document.js";
import { localTimeZone } from "../schemas/time.js";
import { type EnableModelsOptions, enableModels } from "./models.js";
import { defaultIdleMs, defaultStore } from "./settings.js";
import { checkDocument, exportDocuments, type PutOptions, recallText, sendDocuments, showTurns } from "./transfer.js";

type Result<A> = Effect.Effect<A, ArchiveError>;

export interface Archive {
  /** Checks all the documents, then stores them in order. It succeeds once they are synced to disk. */
  readonly put: (documents: ReadonlyArray<DocumentInput>, options?: PutOptions) => Result<ReadonlyArray<Receipt>>;
  readonly search: (request: InputOf<"search">) => Result<SearchResult>;
  /** The latest question, request, correction, answer or decision of a session. */
  readonly latest: (request: InputOf<"latest">) => Result<SearchResult>;
  /** Sessions with their titles, the newest first. */
  readonly sessions: (request?: InputOf<"sessions">) => Result<SessionList>;
  /** The turns of a session, or those around a locator. */
  readonly show: (request: typeof ShowRequest.Encoded) => Result<Conversation>;
  /** Decides, once and for good, whether a user's message gets a hint from the archive. */
  readonly hint: (request: InputOf<"hint">) => Result<ResultOf<"hint">>;
  readonly recall: (request: typeof RecallRequest.Encoded) => Result<Recalled>;
  readonly export: (request?: typeof ExportRequest.Encoded) => Stream.Stream<Document, ArchiveError>;
  /** The documents are gone when it succeeds. Their bytes leave the disk with `compact`, or within the hour. */
  readonly forget: (request: InputOf<"forget">) => Result<Forgotten>;
  /** Masks the secrets in what is stored, and frees the bytes that held them. */
  readonly redact: (request?: InputOf<"redact">) => Result<ResultOf<"redact">>;
  readonly compact: () => Result<Compacted>;
  /** With rules, replaces those in force and applies the new ones. Gives those in force. */
  readonly retention: (rules?: NonNullable<InputOf<"retention">>) => Result<ReadonlyArray<RetentionRule>>;
  /** With a change, makes it. Gives all aliases. */
  readonly aliases: (change?: NonNullable<InputOf<"aliases">>) => Result<ResultOf<"aliases">>;
  /** The project under which documents of this name or folder are stored. */
  readonly resolveProject: (name: string) => Result<ProjectId>;
  readonly status: () => Result<Status>;
  /** Downloads the models unless they are at hand, and has the store's searches use them from now on. */
  readonly enableModels: (options?: EnableModelsOptions) => Effect.Effect<ModelsStatus, ArchiveError | ModelError>;
  /** The store keeps its vectors for the next time. */
  readonly disableModels: () => Result<ModelsStatus>;
  readonly modelsStatus: () => Result<ModelsStatus>;
  /** Waits until every earlier write is searchable and no merge is due. */
  readonly settle: () => Result<void>;
  /** Drops the index and builds it again from the canonical records. */
  readonly reindex: () => Result<void>;
  /** The same for any two indexes of the same documents, however they were built. */
  readonly indexDigest: () => Result<string>;
}

export const archiveOver = (call: Call): Archive => {
  const ask = <Name extends MethodName>(name: Name, request: InputOf<Name>): Result<ResultOf<Name>> =>
    Effect.map(call(name, request), ({ result }) => result);
  return {
    put: (documents, options) =>
      Effect.flatMap(
        Effect.suspend(() => Either.all(documents.map((document) => checkDocument(document, options)))),
        (checked) => sendDocuments(call, checked),
      ),
    search: (request) => ask("search", { ...request, timeZone: request.timeZone ?? localTimeZone() }),
    latest: (request) => ask("latest", request),
    sessions: (request = {}) => ask("sessions", request),
    show: (request) => showTurns(call, request),
    hint: (request) => ask("hint", request),
    recall: (request) => recallText(call, request),
    export: (request = {}) => exportDocuments(call, request),
    forget: (request) => ask("forget", request),
    redact: (request = {}) => ask("redact", request),
    compact: () => ask("compact", null),
    retention: (rules) => ask("retention", rules ?? null),
    aliases: (change) => ask("aliases", change ?? null),
    resolveProject: (name) => ask("resolveProject", name),
    status: () => ask("status", null),
    enableModels: (options) => enableModels((change) => ask("models", change), options),
    disableModels: () => ask("models", { enabled: false }),
    modelsStatus: () => ask("models", null),
    settle: () => Effect.asVoid(ask("settle", null)),
    reindex: () => Effect.asVoid(ask("reindex", null)),
    indexDigest: () => ask("indexDigest", null),
  };
};

export interface ConnectOptions {
  /** Default: `RECALLGATE_STORE`, else the platform's data folder. */
  readonly store?: string | undefined;
  /** False: fail when no daemon runs, instead of starting one, and never repeat a call that was cut off. */
  readonly start?: boolean | undefined;
  /** How long a daemon that this client starts stays without a call. 0: for ever. */
  readonly idleMs?: number | undefined;
}

const openCalls = (store: string): Effect.Effect<Call, ArchiveError, Scope.Scope> =>
  Effect.flatMap(
    loadNative(store, () => import("../archive/handlers.js")),
    ({ openInProcess }) => openInProcess(store),
  );

/** No daemon can be started for a read-only store, so unless one runs, the first call opens it in this process. */
const readOnlyCalls = (store: string): Effect.Effect<Call, never, Scope.Scope> =>
  Effect.gen(function* () {
    const [scope, daemon] = [yield* Effect.scope, yield* daemonClient({ store, start: false, idleMs: 0 })];
    const chosen = yield* Effect.as(daemon("aliases", null), daemon).pipe(
      Effect.catchTag("DaemonError", () => Scope.extend(openCalls(store), scope)),
      Effect.cached,
    );
    return (name, request, bytes) => Effect.flatMap(chosen, (call) => call(name, request, bytes));
  });

/** The protocol itself, for the parts of recallgate that add calls to it. */
export const connectCalls = ({
  store = defaultStore(),
  start = true,
  idleMs = defaultIdleMs(),
}: ConnectOptions = {}): Effect.Effect<Call, never, Scope.Scope> =>
  Effect.suspend(() => (start && isReadOnly(store) ? readOnlyCalls(store) : daemonClient({ store, start, idleMs })));

/** A client of the store's daemon, which is started at the first call if none runs. */
export const connectArchive = (options?: ConnectOptions): Effect.Effect<Archive, never, Scope.Scope> =>
  Effect.map(connectCalls(options), archiveOver);

/** Opens the store in this process, without a daemon. No other process can reach it until the scope closes. */
export const openArchive = (store: string): Effect.Effect<Archive, ArchiveError, Scope.Scope> =>
  Effect.map(openCalls(store), archiveOver);
