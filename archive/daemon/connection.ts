/** A client's end of one socket: many calls at once, each answered by its number. */

import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { Effect, Schema } from "effect";
import { type ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { ReplyEnvelope } from "../../schemas/archive/protocol.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { addressOf, checkFolder } from "./address.js";
import { encodeFrame, FrameReader, sendFrame } from "./frames.js";

export interface RawReply {
  readonly result: unknown;
  readonly bytes: Buffer;
}

const decodeReply = Schema.decodeUnknownSync(ReplyEnvelope);

export class Connection {
  /** Resolves, with the reason, when the socket has closed. */
  readonly closed: Promise<DaemonError>;
  private readonly waiting = new Map<number, (reply: Effect.Effect<RawReply, ArchiveError>) => void>();
  private calls = 0;

  constructor(private readonly socket: Socket) {
    socket.on("error", () => socket.destroy());
    this.closed = this.readReplies().catch((cause: unknown) => {
      socket.destroy();
      const error = new DaemonError({ reason: "disconnected", detail: messageOf(cause) });
      for (const resume of this.waiting.values()) resume(error);
      return error;
    });
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  call(method: string, request: unknown, bytes?: Buffer): Effect.Effect<RawReply, ArchiveError> {
    return Effect.gen(this, function* () {
      const id = ++this.calls;
      const frame = yield* Effect.try({
        try: () => encodeFrame({ id, method, request }, bytes),
        catch: (error) => new InputError({ reason: `the request cannot be sent: ${messageOf(error)}` }),
      });
      return yield* Effect.async<RawReply, ArchiveError>((resume) => {
        if (!this.isOpen) return resume(Effect.flatten(Effect.promise(() => this.closed)));
        this.waiting.set(id, resume);
        this.socket.ref();
        void sendFrame(this.socket, frame);
      }).pipe(Effect.ensuring(Effect.sync(() => this.forget(id))));
    });
  }

  /** Waits for the daemon to close the socket, and keeps the process alive for it. */
  untilClosed(): Effect.Effect<void> {
    return Effect.promise(() => {
      this.socket.ref();
      return this.closed;
    });
  }

  close(): void {
    this.socket.destroy();
  }

  /** An idle connection does not keep a program from ending. */
  private forget(id: number): void {
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.socket.unref();
  }

  private async readReplies(): Promise<never> {
    const reader = new FrameReader(this.socket, LIMITS.replyBytes);
    for (;;) {
      const { message, bytes } = await reader.body(await reader.sizes());
      const { id, result, error } = decodeReply(message);
      this.waiting.get(id)?.(error ?? Effect.succeed({ result, bytes }));
    }
  }
}

const NOBODY_LISTENS = /ENOENT|ECONNREFUSED|ENOTSOCK|ENOTDIR|ECONNRESET/;

export const openConnection = (store: string, socketPath?: string): Effect.Effect<Connection, DaemonError> =>
  Effect.tryPromise({
    try: async () => {
      const address = socketPath ?? addressOf(store);
      checkFolder(address);
      const socket = createConnection(address);
      await once(socket, "connect");
      return new Connection(socket);
    },
    catch: (error) =>
      NOBODY_LISTENS.test(messageOf(error))
        ? new DaemonError({
            reason: "not-running",
            detail: `nothing listens ${socketPath ? `at ${socketPath}` : `for the store ${store}`}`,
          })
        : new DaemonError({ reason: "unresponsive", detail: messageOf(error) }),
  });
