/** The archive's client for programs that do not use Effect. A promise rejects with the typed error itself. */
import { Cause, Effect, Exit, Scope, Stream } from "effect";
import { stopDaemon } from "../archive/daemon/client.js";
import { type Archive, type ConnectOptions, connectArchive } from "./archive.js";
import { defaultStore } from "./settings.js";
import { backupStore, repairStore, restoreStore, verifyStore } from "./upkeep.js";

export type Promised<Method> = Method extends (...parameters: infer Given) => Effect.Effect<infer A, unknown>
  ? (...parameters: Given) => Promise<A>
  : Method extends (...parameters: infer Given) => Stream.Stream<infer A, unknown>
    ? (...parameters: Given) => AsyncIterable<A>
    : never;

export type ArchiveClient = { readonly [Name in keyof Archive]: Promised<Archive[Name]> } & {
  /** Closes the connection. The daemon stays until it is idle. */
  readonly close: () => Promise<void>;
};

export const toPromise = async <A>(work: Effect.Effect<A, unknown>): Promise<A> => {
  const exit = await Effect.runPromiseExit(work);
  if (Exit.isFailure(exit)) throw Cause.squash(exit.cause);
  return exit.value;
};

export const promised =
  <Given extends ReadonlyArray<unknown>, A>(method: (...parameters: Given) => Effect.Effect<A, unknown>) =>
  (...parameters: Given): Promise<A> =>
    toPromise(Effect.suspend(() => method(...parameters)));

export const promiseClient = async (open: Effect.Effect<Archive, unknown, Scope.Scope>): Promise<ArchiveClient> => {
  const scope = Effect.runSync(Scope.make());
  const close = (): Promise<void> => toPromise(Scope.close(scope, Exit.void));
  const archive = await toPromise(Effect.onError(Scope.extend(open, scope), () => Effect.promise(close)));
  return {
    put: promised(archive.put),
    search: promised(archive.search),
    latest: promised(archive.latest),
    sessions: promised(archive.sessions),
    show: promised(archive.show),
    hint: promised(archive.hint),
    recall: promised(archive.recall),
    export: (request) => Stream.toAsyncIterable(archive.export(request)),
    forget: promised(archive.forget),
    redact: promised(archive.redact),
    compact: promised(archive.compact),
    retention: promised(archive.retention),
    aliases: promised(archive.aliases),
    resolveProject: promised(archive.resolveProject),
    status: promised(archive.status),
    enableModels: promised(archive.enableModels),
    disableModels: promised(archive.disableModels),
    modelsStatus: promised(archive.modelsStatus),
    settle: promised(archive.settle),
    reindex: promised(archive.reindex),
    indexDigest: promised(archive.indexDigest),
    close,
  };
};

/** A client of the store's daemon, which is started at the first call if none runs. */
export const connect = (options?: ConnectOptions): Promise<ArchiveClient> => promiseClient(connectArchive(options));

/** Stops the store's daemon and gives its pid; undefined if none was running. */
export const stop = (store: string = defaultStore()): Promise<number | undefined> => toPromise(stopDaemon(store));

export const verify: Promised<typeof verifyStore> = promised(verifyStore);
export const repair: Promised<typeof repairStore> = promised(repairStore);
export const backup: Promised<typeof backupStore> = promised(backupStore);
export const restore: Promised<typeof restoreStore> = promised(restoreStore);
