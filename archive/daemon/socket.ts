/**
 * The daemon's socket: where it is, and the frames that cross it. It loads no library, so the prompt hook can use it.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, lstatSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { createConnection, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { LIMITS } from "../../schemas/archive/limits.js";

// Where a store's daemon listens: a Unix socket in a folder that only its user can enter, or a named pipe.

/** `sun_path` holds 104 bytes on macOS and 108 on Linux, and a longer path is cut short without a word. */
const LONGEST_SOCKET_PATH = 100;

export const IS_PIPE = process.platform === "win32";

/** Throws if the store's folder does not exist. */
export const addressOf = (store: string): string => {
  const folder = realpathSync.native(store);
  const inside = join(folder, "run", "daemon.sock");
  if (!IS_PIPE && Buffer.byteLength(inside) <= LONGEST_SOCKET_PATH) return inside;
  // A store that is deleted and made again must not be served by the old one's daemon.
  const { ino, birthtimeMs } = statSync(folder);
  const name = createHash("sha256").update(`${folder}\0${ino}\0${birthtimeMs}`).digest("hex").slice(0, 32);
  // Not os.tmpdir(), which differs between the clients of one user.
  return IS_PIPE ? `\\\\.\\pipe\\recallgate-${name}` : `/tmp/recallgate-${process.getuid?.()}/${name}.sock`;
};

/** Throws unless the socket's folder is this user's own: whoever owns it could stand in for the daemon. */
export const checkFolder = (address: string): void => {
  if (IS_PIPE) return;
  const folder = lstatSync(dirname(address));
  if (!folder.isDirectory() || folder.uid !== process.getuid?.())
    throw new Error(`${dirname(address)} is not a folder of this user`);
};

export const makeFolder = (address: string): void => {
  if (IS_PIPE) return;
  mkdirSync(dirname(address), { recursive: true, mode: 0o700 });
  checkFolder(address);
  chmodSync(dirname(address), 0o700);
};

// The wire: two 32-bit big-endian lengths, then that much JSON, then that many raw bytes. The lengths come first so
// that an oversized frame is refused before any of it is held.

export interface Frame {
  readonly message: unknown;
  readonly bytes: Buffer;
}

const HEADER_BYTES = 8;
/** Copying this many bytes costs less than writing them apart. */
const MOST_COPIED = 16 * 1024;
const NO_BYTES = Buffer.alloc(0);

const checkSize = (size: number, limit: number): void => {
  if (size > limit) throw new RangeError(`a frame of ${size} bytes is over the limit of ${limit}`);
};

/** Throws if the frame would be too large. */
export const encodeFrame = (
  message: unknown,
  bytes: Uint8Array = NO_BYTES,
  limit: number = LIMITS.frameBytes,
): ReadonlyArray<Uint8Array> => {
  const json = JSON.stringify(message);
  const size = Buffer.byteLength(json);
  checkSize(size + bytes.length, limit);
  const isApart = bytes.length > MOST_COPIED;
  const head = Buffer.allocUnsafe(HEADER_BYTES + size + (isApart ? 0 : bytes.length));
  head.writeUInt32BE(size, 0);
  head.writeUInt32BE(bytes.length, 4);
  head.write(json, HEADER_BYTES);
  if (isApart) return [head, bytes];
  head.set(bytes, HEADER_BYTES + size);
  return [head];
};

/** `onSent` is called when the system has taken the frame, or the socket has closed. */
export const writeFrame = (socket: Socket, frame: ReadonlyArray<Uint8Array>, onSent?: () => void): void => {
  for (const part of frame) socket.write(part, part === frame.at(-1) ? onSent : undefined);
};

/** Cuts what a socket delivers into frames. */
export class FrameSplitter {
  /** What has arrived and is in no frame yet. */
  private rest: Buffer = NO_BYTES;
  /** Of the next frame, once its header is read. */
  private sizes: { readonly json: number; readonly whole: number } | undefined;
  /** The next frame, if it comes in several chunks, and how much of it is there. */
  private body: Buffer | undefined;
  private filled = 0;

  constructor(private readonly limit: number = LIMITS.frameBytes) {}

  add(chunk: Buffer): void {
    this.rest = this.rest.length === 0 ? chunk : Buffer.concat([this.rest, chunk]);
  }

  /** Undefined until the next frame's header has arrived. Throws if the frame is too large. */
  nextSize(): number | undefined {
    if (this.sizes === undefined && this.rest.length >= HEADER_BYTES) {
      const json = this.rest.readUInt32BE(0);
      const whole = json + this.rest.readUInt32BE(4);
      checkSize(whole, this.limit);
      this.sizes = { json, whole };
      this.rest = this.rest.subarray(HEADER_BYTES);
    }
    return this.sizes?.whole;
  }

  /** Undefined until the next frame is whole. Throws if it is too large, or holds no JSON. */
  next(): Frame | undefined {
    this.nextSize();
    if (this.sizes === undefined) return undefined;
    const { json, whole } = this.sizes;
    let body = this.cut(whole - this.filled);
    if (body.length < whole) {
      this.body ??= Buffer.allocUnsafe(whole);
      this.filled += body.copy(this.body, this.filled);
      if (this.filled < whole) return undefined;
      body = this.body;
    }
    this.sizes = undefined;
    this.body = undefined;
    this.filled = 0;
    return {
      message: JSON.parse(body.toString("utf8", 0, json)),
      bytes: json < whole ? body.subarray(json) : NO_BYTES,
    };
  }

  private cut(size: number): Buffer {
    const { rest } = this;
    this.rest = size < rest.length ? rest.subarray(size) : NO_BYTES;
    return size < rest.length ? rest.subarray(0, size) : rest;
  }
}

/** Takes from the socket only when asked for a frame. */
export async function* framesOf(socket: Socket): AsyncGenerator<Frame, void> {
  const frames = new FrameSplitter();
  for await (const chunk of socket) {
    frames.add(chunk);
    for (let frame = frames.next(); frame; frame = frames.next()) yield frame;
  }
}

/** Gives the reply's envelope, undecoded. Rejects if nothing listens, and has no time limit of its own. */
export const quickCall = async (store: string, method: string, request: unknown): Promise<unknown> => {
  const address = addressOf(store);
  checkFolder(address);
  const socket = createConnection(address);
  try {
    await once(socket, "connect");
    socket.on("error", () => socket.destroy());
    writeFrame(socket, encodeFrame({ id: 1, method, request }));
    for await (const { message } of framesOf(socket)) return message;
    throw new Error("the connection has ended");
  } finally {
    socket.destroy();
  }
};
