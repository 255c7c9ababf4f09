/** Where a store's daemon listens: a Unix socket in a folder that only its user can enter, or a named pipe. */
import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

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
