/**
 * The one process that owns a store. RocksDB's lock decides which that is, so no pid is ever recorded or trusted, and
 * a socket that the winner finds is stale by definition.
 */

import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { resolve } from "node:path";
import {
  Cause,
  Clock,
  Context,
  Deferred,
  Duration,
  Effect,
  Either,
  Fiber,
  FiberSet,
  Layer,
  Schedule,
  Schema,
  type Scope,
} from "effect";
import { ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { CallEnvelope, type Hello, isMethodName, PROTOCOL } from "../../schemas/archive/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import { packageVersion } from "../../schemas/package.js";
import { handle } from "../handlers.js";
import { Indexer } from "../index/indexer.js";
import { Models } from "../models/models.js";
import * as Parts from "../parts.js";
import { Compactor } from "../retention/compactor.js";
import { enforceRetention } from "../retention/policy.js";
import { Writer } from "../store/writer.js";
import { addressOf, encodeFrame, FrameReader, IS_PIPE, makeFolder, sendFrame } from "./socket.js";

// Serves the calls of one connection. Whatever is wrong with its frames ends this connection, and nothing else.

interface Host {
  readonly serve: (
    call: CallEnvelope,
    bytes: Buffer,
  ) => Effect.Effect<{ readonly result: unknown; readonly bytes?: Buffer }, ArchiveError>;
  /** Runs a call apart from its connection: a write or a compaction ends even if its client does not stay. */
  readonly start: (work: Effect.Effect<void>) => void;
  /** Permits are bytes of large frames in memory, over all connections. */
  readonly memory: Effect.Semaphore;
}

const CALLS_AT_ONCE = 64;
/** Smaller frames never wait for memory, so searches go on during a large import. */
const LARGE_FRAME = 64 * 1024;
/** A sender that stops in mid-frame must not keep its share of the memory. */
const LONGEST_FRAME_WAIT = "30 seconds";

const decodeCall = Schema.decodeUnknown(CallEnvelope);
const encodeError = Schema.encodeSync(ArchiveError);

const respond = (socket: Socket, host: Host, call: CallEnvelope, bytes: Buffer): Effect.Effect<void> =>
  host.serve(call, bytes).pipe(
    Effect.map((reply) => encodeFrame({ id: call.id, result: reply.result }, reply.bytes, LIMITS.replyBytes)),
    Effect.catchAllCause((cause) => {
      const error = Either.getOrElse(Either.flip(Cause.failureOrCause(cause)), (defect) => {
        return new DaemonError({ reason: "internal", detail: String(Cause.squash(defect)) });
      });
      return Effect.succeed(encodeFrame({ id: call.id, result: null, error: encodeError(error) }));
    }),
    Effect.flatMap((frame) => Effect.promise(() => sendFrame(socket, frame))),
  );

const serveConnection = (socket: Socket, host: Host): Effect.Effect<void> =>
  Effect.gen(function* () {
    const reader = new FrameReader(socket);
    const slots = yield* Effect.makeSemaphore(CALLS_AT_ONCE);
    const next = Effect.gen(function* () {
      yield* slots.take(1);
      const sizes = yield* Effect.tryPromise(() => reader.sizes());
      const size = sizes.json + sizes.bytes;
      const share = size < LARGE_FRAME ? 0 : size;
      const release = Effect.zipRight(host.memory.release(share), slots.release(1));
      const body = Effect.tryPromise(() => reader.body(sizes));
      const [call, bytes] = yield* (
        share > 0 ? Effect.zipRight(host.memory.take(share), Effect.timeout(body, LONGEST_FRAME_WAIT)) : body
      ).pipe(
        Effect.flatMap(({ message, bytes }) => Effect.map(decodeCall(message), (decoded) => [decoded, bytes] as const)),
        Effect.tapError(() => release),
      );
      host.start(Effect.ensuring(respond(socket, host, call, bytes), release));
    });
    yield* Effect.forever(next);
  }).pipe(Effect.ignore, Effect.ensuring(Effect.sync(() => socket.destroy())));

interface DaemonOptions {
  readonly store: string;
  /** It ends after this long without a call. 0: never. */
  readonly idleMs: number;
  readonly onReady: (address: string) => Effect.Effect<void>;
}

const HELLO: Hello = { protocol: PROTOCOL, version: packageVersion, pid: process.pid };
const FRAME_MEMORY = 2 * LIMITS.frameBytes;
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
    const connections = yield* FiberSet.make();
    const parts = yield* Layer.build(Parts.layer(resolve(store)));
    const [writer, indexer, compactor, models] = [
      Context.get(parts, Writer),
      Context.get(parts, Indexer),
      Context.get(parts, Compactor),
      Context.get(parts, Models),
    ];
    const stopped = yield* Deferred.make<void>();
    const calls = yield* FiberSet.make();
    const accept = yield* FiberSet.runtime(connections)<never>();
    const start = yield* FiberSet.runtime(calls)<never>();
    let isStopping = false;
    let callCount = 0;

    const host: Host = {
      memory: yield* Effect.makeSemaphore(FRAME_MEMORY),
      start: (work) => (isStopping ? accept(work) : start(work)),
      serve: ({ method, request }, bytes) => {
        callCount++;
        if (isStopping) return new DaemonError({ reason: "disconnected", detail: "it is stopping" });
        if (isMethodName(method)) return Effect.provide(handle(method, request, bytes), parts);
        if (method === "hello") return Effect.succeed({ result: HELLO });
        if (method === "stop") return Effect.as(Deferred.succeed(stopped, undefined), { result: null });
        return new InputError({ reason: `the daemon, of version ${packageVersion}, has no call named "${method}"` });
      },
    };
    const { server, address } = yield* listen(store, (socket) => {
      // The reader sees the error too; without a listener, one between two reads would end the process.
      socket.on("error", () => socket.destroy());
      accept(serveConnection(socket, host));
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
