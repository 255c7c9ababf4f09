/** Serves the calls of one connection. Whatever is wrong with its frames ends this connection, and nothing else. */
import type { Socket } from "node:net";
import { Cause, Effect, Either, Schema } from "effect";
import { ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { CallEnvelope } from "../../schemas/archive/protocol.js";
import { encodeFrame, FrameReader, sendFrame } from "./frames.js";

export interface Host {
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

export const serveConnection = (socket: Socket, host: Host): Effect.Effect<void> =>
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
