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

interface FrameSizes {
  readonly json: number;
  readonly bytes: number;
}

interface Frame {
  readonly message: unknown;
  readonly bytes: Buffer;
}

const HEADER_BYTES = 8;

const checkSize = (size: number, limit: number): void => {
  if (size > limit) throw new RangeError(`a frame of ${size} bytes is over the limit of ${limit}`);
};

/** Throws if the frame would be too large. */
export const encodeFrame = (
  message: unknown,
  bytes?: Uint8Array,
  limit: number = LIMITS.frameBytes,
): ReadonlyArray<Uint8Array> => {
  const json = JSON.stringify(message);
  const size = Buffer.byteLength(json);
  checkSize(size + (bytes?.length ?? 0), limit);
  const head = Buffer.allocUnsafe(HEADER_BYTES + size);
  head.writeUInt32BE(size, 0);
  head.writeUInt32BE(bytes?.length ?? 0, 4);
  head.write(json, HEADER_BYTES);
  return bytes?.length ? [head, bytes] : [head];
};

/** Resolves when the system has taken the frame, or the socket has closed. */
export const sendFrame = (socket: Socket, frame: ReadonlyArray<Uint8Array>): Promise<void> =>
  new Promise((resolve) => {
    socket.cork();
    for (const part of frame) socket.write(part, part === frame.at(-1) ? () => resolve() : undefined);
    socket.uncork();
  });

/** Takes from the socket only when asked, so a reader that waits slows the sender down. */
export class FrameReader {
  private readonly source: AsyncIterator<Buffer>;
  private rest: Buffer = Buffer.alloc(0);

  constructor(
    socket: Socket,
    private readonly limit: number = LIMITS.frameBytes,
  ) {
    this.source = socket[Symbol.asyncIterator]();
  }

  /** Rejects if the connection ends, or the frame is too large. */
  async sizes(): Promise<FrameSizes> {
    const header = await this.take(HEADER_BYTES);
    const sizes = { json: header.readUInt32BE(0), bytes: header.readUInt32BE(4) };
    checkSize(sizes.json + sizes.bytes, this.limit);
    return sizes;
  }

  /** Rejects if the connection ends, or the frame holds no JSON. */
  async body(sizes: FrameSizes): Promise<Frame> {
    const body = await this.take(sizes.json + sizes.bytes);
    return { message: JSON.parse(body.toString("utf8", 0, sizes.json)), bytes: body.subarray(sizes.json) };
  }

  private async take(size: number): Promise<Buffer> {
    if (this.rest.length === 0 && size > 0) await this.refill();
    if (this.rest.length >= size) return this.cut(size);
    const taken = Buffer.allocUnsafe(size);
    for (
      let filled = this.cut(size).copy(taken);
      filled < size;
      filled += this.cut(size - filled).copy(taken, filled)
    ) {
      await this.refill();
    }
    return taken;
  }

  private cut(size: number): Buffer {
    const front = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(front.length);
    return front;
  }

  private async refill(): Promise<void> {
    const next = await this.source.next();
    if (next.done) throw new Error("the connection has ended");
    this.rest = next.value;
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
    await sendFrame(socket, encodeFrame({ id: 1, method, request }));
    const reader = new FrameReader(socket);
    return (await reader.body(await reader.sizes())).message;
  } finally {
    socket.destroy();
  }
};
