/**
 * The one process that owns a store. RocksDB's lock decides which that is, so no pid is ever recorded or trusted, and
 * a socket that the winner finds is stale by definition.
 */

import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { resolve } from "node:path";
import { Clock, Context, Deferred, Duration, Effect, Fiber, FiberSet, Layer, Schedule, type Scope } from "effect";
import { type ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { type Hello, isMethodName, PROTOCOL } from "../../schemas/archive/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import { packageVersion } from "../../schemas/package.js";
import { handlerOver } from "../handlers.js";
import { Indexer } from "../index/indexer.js";
import { Models } from "../models/models.js";
import * as Parts from "../parts.js";
import { Compactor } from "../retention/compactor.js";
import { enforceRetention } from "../retention/policy.js";
import { Writer } from "../store/writer.js";
import { FrameMemory, type Host, serveConnection } from "./serving.js";
import { addressOf, IS_PIPE, makeFolder } from "./socket.js";

interface DaemonOptions {
  readonly store: string;
  /** It ends after this long without a call. 0: never. */
  readonly idleMs: number;
  readonly onReady: (address: string) => Effect.Effect<void>;
}

const HELLO: Hello = { protocol: PROTOCOL, version: packageVersion, pid: process.pid };
const WATCH_EVERY_MS = 500;
/** How long calls that are under way may take to end, once it is stopping. */
const GRACE = "10 seconds";

const listen = (
  store: string,
  accept: (socket: Socket) => void,
): Effect.Effect<{ readonly server: Server; readonly address: string }, DaemonError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: async () => {
        const address = addressOf(store);
        makeFolder(address);
        if (!IS_PIPE) rmSync(address, { force: true });
        const server = createServer(accept).listen(address);
        await once(server, "listening");
        return { server, address };
      },
      catch: (error) => new DaemonError({ reason: "cannot-start", detail: String(error) }),
    }),
    ({ server }) => Effect.sync(() => server.close()),
  );

/** Serves until it is stopped, idle or without its socket, and says which. Fails if a write, a sync or the index has. */
export const runDaemon = ({ store, idleMs, onReady }: DaemonOptions): Effect.Effect<string, ArchiveError> =>
  Effect.gen(function* () {
    // Scopes close in reverse, so a client that sees its socket close knows that the store is free.
    const sockets = new Set<Socket>();
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        for (const socket of sockets) socket.destroy();
      }),
    );
    const refusals = yield* FiberSet.make<void, never>();
    const parts = yield* Layer.build(Parts.layer(resolve(store)));
    const [writer, indexer, compactor, models] = [
      Context.get(parts, Writer),
      Context.get(parts, Indexer),
      Context.get(parts, Compactor),
      Context.get(parts, Models),
    ];
    const stopped = yield* Deferred.make<void>();
    const calls = yield* FiberSet.make<void, never>();
    const refuse = yield* FiberSet.runtime(refusals)<never>();
    const start = yield* FiberSet.runtime(calls)<never>();
    const handle = handlerOver(parts);
    let isStopping = false;
    let callCount = 0;

    const host: Host = {
      memory: new FrameMemory(),
      start: (work) => (isStopping ? refuse(work) : start(work)),
      serve: ({ method, request }, bytes) => {
        callCount++;
        if (isStopping) return new DaemonError({ reason: "disconnected", detail: "it is stopping" });
        if (isMethodName(method)) return handle(method, request, bytes);
        if (method === "hello") return Effect.succeed({ result: HELLO });
        if (method === "stop") return Effect.as(Deferred.succeed(stopped, undefined), { result: null });
        return new InputError({ reason: `the daemon, of version ${packageVersion}, has no call named "${method}"` });
      },
    };
    const { server, address } = yield* listen(store, (socket) => {
      sockets.add(socket.on("close", () => sockets.delete(socket)));
      serveConnection(socket, host);
    });
    yield* Effect.addFinalizer(() =>
      Effect.suspend(() => {
        isStopping = true;
        server.close();
        // In a fiber of its own, since a signal has interrupted this one, which would end the wait at once.
        const ended = Effect.interruptible(Effect.timeoutOption(FiberSet.awaitEmpty(calls), GRACE));
        return Effect.flatMap(Effect.forkDaemon(ended), Fiber.await);
      }),
    );

    const untilIdle = Effect.gen(function* () {
      let seen = callCount;
      for (let quietSince = yield* Clock.currentTimeMillis; IS_PIPE || existsSync(address); ) {
        yield* Effect.sleep(Duration.millis(Math.min(WATCH_EVERY_MS, idleMs / 4 || WATCH_EVERY_MS)));
        const now = yield* Clock.currentTimeMillis;
        const isBusy =
          (yield* FiberSet.size(calls)) > 0 ||
          indexer.backlog() > 0 ||
          indexer.isMerging() ||
          compactor.isCompacting() ||
          models.isEmbedding();
        if (isBusy || seen !== callCount) quietSince = now;
        else if (idleMs > 0 && now - quietSince >= idleMs) return `it had no call for ${idleMs / 1000} s`;
        seen = callCount;
      }
      return "its socket or its store was removed";
    });
    // A full disk must not turn a due compaction into a daemon that can never stay up.
    const housekeeping = enforceRetention.pipe(
      Effect.catchAll((error) => Effect.sync(() => console.error(error.message))),
      Effect.repeat(Schedule.spaced("1 hour")),
      Effect.provide(parts),
    );

    yield* Effect.forkScoped(housekeeping);
    yield* onReady(address);
    return yield* Effect.as(Deferred.await(stopped), "it was asked to stop").pipe(
      Effect.raceFirst(untilIdle),
      Effect.raceFirst(writer.failure),
      Effect.raceFirst(indexer.failure),
    );
  }).pipe(Effect.scoped);
