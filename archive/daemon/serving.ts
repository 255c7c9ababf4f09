/**
 * The daemon's end of one socket. Whatever is wrong with its frames ends this connection, and nothing else. Every call
 * passes through here, so it is plain code, and only the call's own work is a fiber.
 */
import type { Socket } from "node:net";
import { Cause, Effect, Either, type Fiber, Schema } from "effect";
import { ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { CallEnvelope } from "../../schemas/archive/protocol.js";
import { decoderOrThrow } from "../../schemas/fast-decoder.js";
import { encodeFrame, type Frame, FrameSplitter, writeFrame } from "./socket.js";

/** Bounds the bytes of large frames in memory, over all connections. */
export class FrameMemory {
  private free = 2 * LIMITS.frameBytes;
  private readonly waiting = new Set<() => void>();

  /** If there is no room, `tryAgain` is called when there may be. */
  take(bytes: number, tryAgain: () => void): boolean {
    if (bytes > this.free) {
      this.waiting.add(tryAgain);
      return false;
    }
    this.free -= bytes;
    return true;
  }

  release(bytes: number): void {
    if (bytes === 0) return;
    this.free += bytes;
    for (const tryAgain of [...this.waiting]) if (this.waiting.delete(tryAgain)) tryAgain();
  }
}

export interface Host {
  readonly serve: (
    call: CallEnvelope,
    bytes: Buffer,
  ) => Effect.Effect<{ readonly result: unknown; readonly bytes?: Buffer }, ArchiveError>;
  /** Runs a call apart from its connection: a write or a compaction ends even if its client does not stay. */
  readonly start: (work: Effect.Effect<void>) => Fiber.RuntimeFiber<void>;
  readonly memory: FrameMemory;
}

const CALLS_AT_ONCE = 64;
/** Smaller frames never wait for memory, so searches go on during a large import. */
const LARGE_FRAME = 64 * 1024;
/** A sender that stops in mid-frame must not keep its share of the memory. */
const LONGEST_FRAME_WAIT_MS = 30_000;

const decodeCall = decoderOrThrow(CallEnvelope);
const encodeError = Schema.encodeSync(ArchiveError);

const failureFrame = (id: number, cause: Cause.Cause<ArchiveError>): ReadonlyArray<Uint8Array> => {
  const error = Either.getOrElse(
    Either.flip(Cause.failureOrCause(cause)),
    (defect) => new DaemonError({ reason: "internal", detail: String(Cause.squash(defect)) }),
  );
  return encodeFrame({ id, result: null, error: encodeError(error) });
};

/** Ends when the system has taken the reply, or the socket has closed. */
const respond = (socket: Socket, host: Host, call: CallEnvelope, bytes: Buffer): Effect.Effect<void> => {
  const send = (frame: ReadonlyArray<Uint8Array>): Effect.Effect<void> =>
    Effect.async((resume) => writeFrame(socket, frame, () => resume(Effect.void)));
  return Effect.catchAllCause(
    Effect.flatMap(host.serve(call, bytes), (reply) =>
      send(encodeFrame({ id: call.id, result: reply.result }, reply.bytes, LIMITS.replyBytes)),
    ),
    (cause) => send(failureFrame(call.id, cause)),
  );
};

/** Reads only while there is room for another call, so a client that is too fast has to wait. */
export const serveConnection = (socket: Socket, host: Host): void => {
  const frames = new FrameSplitter();
  let calls = 0;
  /** The memory that was taken for the frame on its way in. */
  let share = 0;
  let deadline: NodeJS.Timeout | undefined;

  const hasRoom = (): boolean => {
    if (calls >= CALLS_AT_ONCE) return false;
    const size = frames.nextSize() ?? 0;
    if (size < LARGE_FRAME || share > 0) return true;
    if (!host.memory.take(size, proceed)) return false;
    share = size;
    deadline = setTimeout(() => socket.destroy(), LONGEST_FRAME_WAIT_MS);
    return true;
  };

  const takeShare = (): number => {
    const taken = share;
    share = 0;
    clearTimeout(deadline);
    return taken;
  };

  const start = ({ message, bytes }: Frame): void => {
    const work = respond(socket, host, decodeCall(message), bytes);
    const taken = takeShare();
    calls++;
    host.start(work).addObserver(() => {
      host.memory.release(taken);
      if (calls-- === CALLS_AT_ONCE) proceed();
    });
  };

  const proceed = (): void => {
    try {
      while (!socket.destroyed && hasRoom()) {
        const frame = frames.next();
        if (frame === undefined) return void (socket.isPaused() && socket.resume());
        start(frame);
      }
      socket.pause();
    } catch {
      socket.destroy();
    }
  };

  socket.on("error", () => socket.destroy());
  socket.on("close", () => host.memory.release(takeShare()));
  socket.on("data", (chunk: Buffer) => {
    frames.add(chunk);
    proceed();
  });
};
