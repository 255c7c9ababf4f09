/** What each call of the protocol does. */

import { resolve } from "node:path";
import { type Context, Effect, Either, Layer, type Scope } from "effect";
import type { ArchiveError, StoreError } from "../schemas/archive/errors.js";
import { type Call, METHODS, type MethodName, type Reply, type RequestOf } from "../schemas/archive/protocol.js";
import type { SearchResult } from "../schemas/archive/results.js";
import { exportPage } from "./export.js";
import { forgetExcerpts } from "./hints/frozen.js";
import { hint } from "./hints/hint.js";
import { Indexer } from "./index/indexer.js";
import { advance, readBack } from "./migration/calls.js";
import { Models } from "./models/models.js";
import { type Parts, layer as partsLayer } from "./parts.js";
import { isForgotten, put, putPacked, putParts } from "./put.js";
import { Compactor } from "./retention/compactor.js";
import { forget } from "./retention/forget.js";
import { retentionRules, setRetentionRules } from "./retention/policy.js";
import { latest } from "./search/latest.js";
import { recall } from "./search/recall.js";
import { search } from "./search/search.js";
import { listSessions } from "./sessions/list.js";
import { showPage } from "./sessions/show.js";
import { status } from "./status.js";
import { diskWarning } from "./store/folder.js";
import { Projects } from "./store/projects.js";
import { Rocks, readOnlyError } from "./store/rocks.js";
import { Uploads } from "./store/uploads.js";

type Handlers = {
  readonly [Name in MethodName]: (
    request: RequestOf<Name>,
    bytes: Buffer,
  ) => Effect.Effect<Reply<Name>, ArchiveError, Parts>;
};

const answer = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<{ readonly result: A }, E, R> =>
  Effect.map(work, (result) => ({ result }));

const done = Effect.as({ result: null });

const withWarning = <A extends object & { readonly warning?: string | undefined }, E, R>(
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R | Rocks> =>
  Effect.zipWith(
    work,
    Effect.flatMap(Rocks, ({ store }) => diskWarning(store)),
    (result, disk) => {
      const warning = [result.warning, disk.warning].filter(Boolean).join("; ");
      return warning ? { ...result, warning } : result;
    },
  );

/** The hits from all checkouts of a repository name one project. */
const withProjectNames = <A extends SearchResult, E, R>(
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R | Projects> =>
  Effect.zipWith(work, Projects, (result, { nameOf }) => ({
    ...result,
    hits: result.hits.map((hit) => ({ ...hit, project: nameOf(hit.project) })),
  }));

/** For work that changes files without a commit, which is where other writes are refused. */
const ifWritable = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | StoreError, R | Rocks> =>
  Effect.flatMap(
    Rocks,
    ({ isReadOnly, store }): Effect.Effect<A, E | StoreError, R> => (isReadOnly ? readOnlyError(store) : work),
  );

const HANDLERS: Handlers = {
  put: (documents, bytes) => answer(Effect.flatMap(Effect.context<Parts>(), (parts) => put(parts, documents, bytes))),
  isForgotten: (request) => answer(isForgotten(request)),
  stagePart: ({ upload, offset, ...options }, bytes) =>
    done(Effect.flatMap(Uploads, (uploads) => uploads.stage(upload, offset, bytes, options))),
  putParts: (request) => answer(putParts(request)),
  putPacked: (request) => answer(putPacked(request)),
  search: (request) => answer(withWarning(withProjectNames(search(request)))),
  latest: (request) => answer(withWarning(withProjectNames(latest(request)))),
  sessions: (request) => answer(listSessions(request)),
  show: (request) => answer(showPage(request)),
  hint: (request) => answer(hint(request)),
  recall,
  exportPage,
  forget: (request) => answer(Effect.zipLeft(forget(request), forgetExcerpts(request))),
  compact: () => answer(ifWritable(Effect.flatMap(Compactor, ({ compact }) => compact))),
  retention: (rules) => answer(Effect.zipRight(rules ? setRetentionRules(rules) : Effect.void, retentionRules)),
  aliases: (change) =>
    Effect.gen(function* () {
      const projects = yield* Projects;
      if (change) yield* projects.setAlias(change.project, change.target);
      return { result: [...projects.aliases()].map(([project, target]) => ({ project, target })) };
    }),
  resolveProject: (name) => answer(Effect.map(Projects, ({ resolve }) => resolve(name))),
  noteFolders: ({ folders, ...options }) =>
    done(Effect.flatMap(Projects, ({ noteFolders }) => noteFolders(folders, options))),
  // The rules are loaded only when they are needed, to keep the daemon small.
  redact: (request) =>
    answer(
      Effect.flatMap(
        Effect.promise(() => import("./retention/redact.js")),
        ({ redact }) => redact(request),
      ),
    ),
  status: () => answer(status),
  migration: (event) => answer(advance(event)),
  readBack: (after) => answer(readBack(after)),
  models: (wanted) =>
    answer(Effect.flatMap(Models, ({ change, status }) => (wanted ? Effect.zipRight(change(wanted), status) : status))),
  settle: () => done(Effect.flatMap(Indexer, ({ settle }) => settle)),
  reindex: () => done(ifWritable(Effect.flatMap(Indexer, ({ rebuild }) => rebuild))),
  indexDigest: () => answer(Effect.flatMap(Indexer, ({ digest }) => digest)),
};

const NO_BYTES = Buffer.alloc(0);

/** Decodes a request, which may have come from any program, and serves it. */
export const handle = <Name extends MethodName>(
  name: Name,
  request: unknown,
  bytes: Buffer = NO_BYTES,
): Effect.Effect<Reply<Name>, ArchiveError, Parts> =>
  Effect.flatMap(METHODS[name].decodeRequest(request), (decoded) => HANDLERS[name](decoded, bytes));

/** The calls that are so short that providing a context would be a good part of their time. */
const WITHOUT_CONTEXT: {
  readonly [Name in MethodName]?: (
    parts: Context.Context<Parts>,
    request: RequestOf<Name>,
    bytes: Buffer,
  ) => Effect.Effect<Reply<Name>, ArchiveError>;
} = { put: (parts, documents, bytes) => answer(put(parts, documents, bytes)) };

/** As `handle`, over the parts of one store. */
export const handlerOver =
  (parts: Context.Context<Parts>) =>
  <Name extends MethodName>(
    name: Name,
    request: unknown,
    bytes: Buffer = NO_BYTES,
  ): Effect.Effect<Reply<Name>, ArchiveError> => {
    const serve = WITHOUT_CONTEXT[name];
    if (serve === undefined) return Effect.provide(handle(name, request, bytes), parts);
    return Effect.suspend(() => {
      const decoded = METHODS[name].decodeRequest(request);
      return Either.isRight(decoded) ? serve(parts, decoded.right, bytes) : decoded.left;
    });
  };

/** A store opened by this process, which then owns it as a daemon would. */
export const openInProcess = (store: string): Effect.Effect<Call, StoreError, Scope.Scope> =>
  Effect.map(Layer.build(partsLayer(resolve(store))), handlerOver);
