/**
 * A client's end of one socket: many calls at once, each answered by its number. A call may take any time, as long as
 * the daemon shows that it is alive: while calls wait and nothing arrives, it is asked for a greeting.
 */

import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { Effect } from "effect";
import { type ArchiveError, DaemonError } from "../../schemas/archive/errors.js";
import { LIMITS } from "../../schemas/archive/limits.js";
import { PROTOCOL, ReplyEnvelope } from "../../schemas/archive/protocol.js";
import { decoderOrThrow } from "../../schemas/fast-decoder.js";
import { InputError } from "../../schemas/input-error.js";
import { messageOf } from "../../schemas/message.js";
import { packageVersion } from "../../schemas/package.js";
import { addressOf, checkFolder, encodeFrame, FrameSplitter, writeFrame } from "./socket.js";

/** How long a daemon may give no sign of life. Its thread can be busy for some seconds with a large write. */
export const PATIENCE_MS = 20_000;

const BEATS = 20;

/**
 * A deadline for silence. It counts the beats of a timer, not the clock, so that however long this process was itself
 * blocked or suspended, that passes for one beat.
 */
export class Watchdog {
  private timer: NodeJS.Timeout | undefined;
  private beats = 0;

  /** `onBeat` is told how long the silence has lasted. */
  constructor(
    private readonly patienceMs: number,
    private readonly onBeat: (silentMs: number) => void,
  ) {}

  /** Costs nothing while it runs already, and keeps no process alive. */
  start(): void {
    this.timer ??= setInterval(
      () => this.onBeat((++this.beats * this.patienceMs) / BEATS),
      this.patienceMs / BEATS,
    ).unref();
  }

  /** There was a sign of life. */
  reset(): void {
    this.beats = 0;
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.reset();
  }
}

export interface RawReply {
  readonly result: unknown;
  readonly bytes: Buffer;
}

const decodeReply = decoderOrThrow(ReplyEnvelope);

export const GREETING = { protocol: PROTOCOL, version: packageVersion, pid: process.pid };

/** Calls are numbered from 1, so nothing waits for its reply. */
const PING = encodeFrame({ id: 0, method: "hello", request: GREETING });

const silence = (pid: number | undefined, ms: number): DaemonError =>
  new DaemonError({
    reason: "unresponsive",
    detail:
      pid === undefined ? `no greeting in ${ms / 1000} seconds` : `process ${pid} was silent for ${ms / 1000} seconds`,
  });

export class Connection {
  /** The daemon's, once it has greeted. */
  pid: number | undefined;
  /** Resolves, with the reason, when the socket has closed. */
  readonly closed: Promise<DaemonError>;
  private readonly waiting = new Map<number, (reply: Effect.Effect<RawReply, ArchiveError>) => void>();
  private readonly watchdog: Watchdog;
  private readonly frames = new FrameSplitter(LIMITS.replyBytes);
  private calls = 0;
  private awaitsClose = false;
  private bytesHeard = 0;
  private probe: Socket | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly address: string,
    private readonly patienceMs: number,
  ) {
    this.watchdog = new Watchdog(patienceMs, (silentMs) => this.watch(silentMs));
    let cause: unknown = "the connection has ended";
    socket.on("data", (chunk: Buffer) => this.receive(chunk));
    socket.on("end", () => socket.destroy());
    socket.on("error", (error) => {
      cause = error;
    });
    this.closed = new Promise((resolve) => socket.on("close", resolve)).then(() => {
      this.rest();
      const error =
        cause instanceof DaemonError ? cause : new DaemonError({ reason: "disconnected", detail: messageOf(cause) });
      for (const resume of this.waiting.values()) resume(error);
      this.waiting.clear();
      return error;
    });
  }

  get isOpen(): boolean {
    return !this.socket.destroyed;
  }

  call(method: string, request: unknown, bytes?: Buffer): Effect.Effect<RawReply, ArchiveError> {
    return Effect.async((resume) => {
      if (!this.isOpen) return resume(Effect.flatten(Effect.promise(() => this.closed)));
      const id = ++this.calls;
      try {
        writeFrame(this.socket, encodeFrame({ id, method, request }, bytes));
      } catch (error) {
        return resume(new InputError({ reason: `the request cannot be sent: ${messageOf(error)}` }));
      }
      this.waiting.set(id, resume);
      this.socket.ref();
      this.watchdog.start();
      return Effect.sync(() => this.forget(id));
    });
  }

  /** Waits for the daemon to close the socket, and keeps the process alive for it. */
  untilClosed(): Effect.Effect<void, DaemonError> {
    return Effect.promise(() => {
      this.awaitsClose = true;
      this.socket.ref();
      if (this.isOpen) this.watchdog.start();
      return this.closed;
    }).pipe(Effect.flatMap((error) => (error.reason === "unresponsive" ? error : Effect.void)));
  }

  close(): void {
    this.socket.destroy();
  }

  /** An idle connection does not keep a program from ending. */
  private forget(id: number): void {
    this.waiting.delete(id);
    if (this.waiting.size === 0 && !this.awaitsClose) this.socket.unref();
  }

  private watch(silentMs: number): void {
    const wasHeard = this.socket.bytesRead !== this.bytesHeard;
    this.bytesHeard = this.socket.bytesRead;
    // A daemon that has never answered gets half the time.
    const limitMs = this.pid === undefined ? this.patienceMs / 2 : this.patienceMs;
    if (this.waiting.size === 0 && !this.awaitsClose) this.rest();
    else if (wasHeard) this.watchdog.reset();
    else if (silentMs >= limitMs) this.socket.destroy(silence(this.pid, limitMs));
    else if (silentMs >= this.patienceMs / 10) this.ping();
  }

  /**
   * Asks on two sockets. A daemon reads no more from this one while it has too many of its calls under way, and takes
   * no new one while it stops.
   */
  private ping(): void {
    writeFrame(this.socket, PING);
    if (this.probe === undefined || this.probe.destroyed) {
      const probe = createConnection(this.address).unref();
      this.probe = probe.on("data", () => this.watchdog.reset()).on("error", () => probe.destroy());
    }
    writeFrame(this.probe, PING);
  }

  private rest(): void {
    this.watchdog.stop();
    this.probe?.destroy();
  }

  private receive(chunk: Buffer): void {
    this.frames.add(chunk);
    try {
      for (let frame = this.frames.next(); frame; frame = this.frames.next()) {
        const { id, result, error } = decodeReply(frame.message);
        this.waiting.get(id)?.(error ?? Effect.succeed({ result, bytes: frame.bytes }));
        this.forget(id);
      }
    } catch (error) {
      this.socket.destroy(new DaemonError({ reason: "disconnected", detail: messageOf(error) }));
    }
  }
}

const NOBODY_LISTENS = /ENOENT|ECONNREFUSED|ENOTSOCK|ENOTDIR|ECONNRESET/;

export const openConnection = (
  store: string,
  socketPath?: string,
  patienceMs: number = PATIENCE_MS,
): Effect.Effect<Connection, DaemonError> =>
  Effect.tryPromise({
    try: async () => {
      const address = socketPath ?? addressOf(store);
      checkFolder(address);
      const socket = createConnection(address);
      await once(socket, "connect");
      return new Connection(socket, address, patienceMs);
    },
    catch: (error) =>
      NOBODY_LISTENS.test(messageOf(error))
        ? new DaemonError({
            reason: "not-running",
            detail: `nothing listens ${socketPath ? `at ${socketPath}` : `for the store ${store}`}`,
          })
        : new DaemonError({ reason: "unresponsive", detail: messageOf(error) }),
  });
