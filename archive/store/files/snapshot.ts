/**
 * The files of a database at one instant, without its lock. They are held open, so an owner may go on writing and
 * deleting. What a snapshot shows is what a crash at that instant would have left.
 */
import fs, { existsSync } from "node:fs";
import { mkdtemp, open, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { syncFolder } from "../folder.js";
import { JOURNAL } from "../journal.js";
import { decodeWitness, settledPart, type Testimony, WITNESS } from "../witness.js";

export const CURRENT = "CURRENT";
const NUMBERED = /^(?:\d+\.(?:sst|blob|log)|MANIFEST-\d+)$/;
const PIECE_BYTES = 1024 * 1024;
const ATTEMPTS = 500;

export type FileKind = "sst" | "blob" | "log" | "MANIFEST";

export const fileName = (kind: FileKind, number: number): string => {
  const digits = String(number).padStart(6, "0");
  return kind === "MANIFEST" ? `${kind}-${digits}` : `${digits}.${kind}`;
};

/** Of a numbered file; NaN for any other. */
export const numberOf = (name: string): number => (NUMBERED.test(name) ? Number(/\d+/.exec(name)?.[0]) : Number.NaN);

/** In the order in which they were made. */
export const numbersOf = (kind: FileKind, names: Iterable<string>): Array<number> =>
  [...names]
    .filter((name) => name === fileName(kind, numberOf(name)))
    .map(numberOf)
    .sort((one, other) => one - other);

export class HeldFile {
  readonly fd: number;
  readonly size: number;

  constructor(
    folder: string,
    readonly name: string,
  ) {
    this.fd = fs.openSync(join(folder, name), "r");
    this.size = fs.fstatSync(this.fd).size;
  }

  /** No more than the file holds. What the disk cannot read comes as zeros, and so fails its checksum. */
  read(at: number, length: number, reused?: Buffer): Buffer {
    const size = Math.max(0, Math.min(length, this.size - at));
    const bytes = reused && reused.length >= size ? reused.subarray(0, size) : Buffer.allocUnsafe(size);
    try {
      return size === 0 ? bytes : bytes.fill(0, fs.readSync(this.fd, bytes, 0, size, at));
    } catch (error) {
      if (error instanceof Error && "code" in error && error.code === "EIO") return bytes.fill(0);
      throw error;
    }
  }

  /** A range of any length. Each piece is written over by the next. */
  *pieces(from: number, to: number, reused: Buffer = Buffer.allocUnsafe(PIECE_BYTES)): Generator<Buffer> {
    for (let at = from; at < to; at += reused.length) yield this.read(at, Math.min(reused.length, to - at), reused);
  }
}

export interface DatabaseSnapshot {
  readonly folder: string;
  /** Manifests, logs, tables and blob files. */
  readonly files: ReadonlyMap<string, HeldFile>;
  /** The files that are written over in place, and so are read whole: CURRENT, the journal and the witness. */
  readonly small: ReadonlyMap<string, Buffer>;
  readonly testimony: Testimony | undefined;
  /** To be called once. */
  readonly close: () => void;
}

const isGone = (error: unknown): boolean => error instanceof Error && "code" in error && error.code === "ENOENT";

const readIfThere = (path: string): Buffer | undefined => {
  try {
    return fs.readFileSync(path);
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
};

/** The same twice only if no file came or went, no manifest grew, and the journal was not started over. */
const outlineOf = (folder: string): string =>
  JSON.stringify([
    fs
      .readdirSync(folder)
      .map((name) => [
        name,
        name.startsWith("MANIFEST") && fs.statSync(join(folder, name), { throwIfNoEntry: false })?.size,
      ]),
    settledPart(readIfThere(join(folder, WITNESS))),
  ]);

/** Undefined if an owner got in the way. */
const attempt = (folder: string): DatabaseSnapshot | undefined => {
  const outline = outlineOf(folder);
  // In this order, each holds at least what the one before expects of it.
  const small = new Map<string, Buffer>();
  for (const name of [WITNESS, JOURNAL, CURRENT]) {
    const bytes = readIfThere(join(folder, name));
    if (bytes) small.set(name, bytes);
  }
  const files = new Map<string, HeldFile>();
  const close = (): void => {
    for (const { fd } of files.values()) fs.closeSync(fd);
  };
  for (const name of fs.readdirSync(folder).filter((one) => NUMBERED.test(one))) {
    try {
      files.set(name, new HeldFile(folder, name));
    } catch (error) {
      if (isGone(error)) continue;
      close();
      throw error;
    }
  }
  if (outline === outlineOf(folder))
    return { folder, files, small, testimony: decodeWitness(small.get(WITNESS)), close };
  close();
  return undefined;
};

/** It never opens LOCK: a process that does so loses its own lock. */
export const takeSnapshot = async (folder: string): Promise<DatabaseSnapshot> => {
  for (let attempts = 0; attempts < ATTEMPTS; attempts++) {
    const snapshot = attempt(folder);
    if (snapshot) return snapshot;
    await setTimeout(10);
  }
  throw new Error(`the files of ${folder} keep changing; try again when fewer writes are under way`);
};

export const filesOf = ({ files }: DatabaseSnapshot, kind: FileKind): Array<HeldFile> =>
  numbersOf(kind, files.keys()).flatMap((number) => files.get(fileName(kind, number)) ?? []);

// Makes a database of a snapshot: a lasting copy, or a scratch one that can be opened in place of the original.

const PRIVATE = { mode: 0o600 };
const BUFFER_BYTES = 1024 * 1024;

/** Into an empty folder. It is on disk when this resolves. */
export const copySnapshot = async (
  { files, small }: DatabaseSnapshot,
  folder: string,
  signal: AbortSignal,
): Promise<void> => {
  const reused = Buffer.allocUnsafe(BUFFER_BYTES);
  const contents = [
    ...[...files.values()].map((file) => [file.name, file.pieces(0, file.size, reused)] as const),
    ...[...small].map(([name, bytes]) => [name, [bytes]] as const),
  ];
  for (const [name, pieces] of contents) {
    const handle = await open(join(folder, name), "wx", PRIVATE.mode);
    await writeFile(handle, pieces, { signal })
      .then(() => handle.sync())
      .finally(() => handle.close());
  }
  await syncFolder(folder);
};

/** A path that leads to a held file even after its owner has deleted it, where the system has such paths. */
const pathOf = (folder: string, { fd, name }: HeldFile): string =>
  existsSync(`/dev/fd/${fd}`) ? `/dev/fd/${fd}` : join(folder, name);

interface ScratchCopy {
  readonly folder: string;
  readonly remove: () => Promise<void>;
}

/**
 * Tables and blob files never change, so they are only linked, and the snapshot must stay open. RocksDB can then recover
 * and write here, and delete the links, with no effect on the original.
 */
export const scratchCopy = async (snapshot: DatabaseSnapshot): Promise<ScratchCopy> => {
  const folder = await mkdtemp(join(tmpdir(), "recallgate-copy-"));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    for (const [name, bytes] of snapshot.small) await writeFile(join(folder, name), bytes, PRIVATE);
    for (const file of snapshot.files.values()) {
      const path = join(folder, file.name);
      if (/\.(sst|blob)$/.test(file.name)) await symlink(pathOf(snapshot.folder, file), path);
      else await writeFile(path, file.pieces(0, file.size), PRIVATE);
    }
    return { folder, remove };
  } catch (error) {
    await remove();
    throw error;
  }
};
