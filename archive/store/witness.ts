/**
 * A small file that says how much the store has acknowledged. Without it, a log or a journal that has lost its end
 * looks just like one whose last write was torn. It is written after the sync of a commit and is not synced itself, so
 * after a power cut it may say too little, but it never says too much. It loads no library.
 */
import fs from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";

/** The folder of a store that holds the database, and the witness with it. */
export const DATABASE = "rocksdb";
export const WITNESS = "WITNESS";

export interface Testimony {
  /** A random number for each time that the store is opened. */
  readonly run: number;
  /** Counts the testimonies of a run. */
  readonly count: number;
  /** The number of the manifest that this run writes. */
  readonly manifest: number;
  /** The newest log that RocksDB has deleted, and which the manifest must therefore do without. */
  readonly retiredLog: number;
  /** The number of each log, and how many of its bytes are synced. */
  readonly logs: ReadonlyArray<readonly [number: number, bytes: number]>;
  /** The last frame that the journal must hold, or 0 for none, and the salt of its checksums. */
  readonly frame: number;
  readonly salt: number;
  /** The sequence of the newest record. */
  readonly sequence: number;
  /** A read or a write has met damage, so the next run checks every byte. */
  readonly isSuspect: boolean;
}

/** There are two slots, so that one is left if the other is torn. The first is written only together with a sync. */
const SLOT_BYTES = 2048;
/** A checksum and a length. Doubles follow. */
const HEADER_BYTES = 8;
const FIXED_FIELDS = 8;
const MOST_LOGS = 100;

const encode = ({ run, count, manifest, retiredLog, logs, frame, salt, sequence, isSuspect }: Testimony): Buffer => {
  const fields = [run, count, manifest, retiredLog, frame, salt, sequence, Number(isSuspect)];
  for (const log of logs.slice(-MOST_LOGS)) fields.push(...log);
  const slot = Buffer.allocUnsafe(HEADER_BYTES + 8 * fields.length);
  fields.reduce((at, field) => slot.writeDoubleLE(field, at), slot.writeUInt32LE(slot.length, 4));
  slot.writeUInt32LE(crc32(slot.subarray(4)));
  return slot;
};

const decode = (bytes: Buffer): Testimony | undefined => {
  const slot = bytes.subarray(0, bytes.length < HEADER_BYTES ? 0 : bytes.readUInt32LE(4));
  if (slot.length < HEADER_BYTES + 8 * FIXED_FIELDS || slot.readUInt32LE() !== crc32(slot.subarray(4)))
    return undefined;
  let at = HEADER_BYTES - 8;
  const next = (): number => {
    at += 8;
    return slot.readDoubleLE(at);
  };
  const fixed = {
    run: next(),
    count: next(),
    manifest: next(),
    retiredLog: next(),
    frame: next(),
    salt: next(),
    sequence: next(),
    isSuspect: next() === 1,
  };
  const logs = Array.from({ length: (slot.length - at - 8) / 16 }, () => [next(), next()] as const);
  return { ...fixed, logs };
};

/** Undefined if the file is missing or damaged, as in a store of format 1. */
export const decodeWitness = (file: Buffer | undefined): Testimony | undefined => {
  const [settled, latest] = [0, SLOT_BYTES].map((at) => file && decode(file.subarray(at, at + SLOT_BYTES)));
  return latest && (settled === undefined || (latest.run === settled.run && latest.count > settled.count))
    ? latest
    : settled;
};

/** Of a store that may be in use. */
export const readTestimony = (store: string): Testimony | undefined => {
  try {
    return decodeWitness(fs.readFileSync(join(store, DATABASE, WITNESS)));
  } catch {
    return undefined;
  }
};

/** What `settle` alone changes. */
export const settledPart = (file: Buffer | undefined): string | undefined => file?.toString("base64", 0, SLOT_BYTES);

export class Witness {
  private readonly fd: number;

  /** Nothing is written until the first `settle`. */
  constructor(
    folder: string,
    public testimony: Testimony,
  ) {
    this.fd = fs.openSync(join(folder, WITNESS), fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
  }

  /** For news that asks more of the files. It must be true of the disk already. */
  note(news: Partial<Testimony>): void {
    const slot = this.next(news);
    fs.writeSync(this.fd, slot, 0, slot.length, SLOT_BYTES);
  }

  /** For news that asks less of them. It is on disk when this returns, and only then may the files hold less. */
  settle(news: Partial<Testimony>): void {
    const slot = Buffer.concat([this.next(news)], SLOT_BYTES);
    fs.writevSync(this.fd, [slot, slot], 0);
    fs.fdatasyncSync(this.fd);
  }

  close(): void {
    fs.closeSync(this.fd);
  }

  private next(news: Partial<Testimony>): Buffer {
    this.testimony = { ...this.testimony, ...news, count: this.testimony.count + 1 };
    return encode(this.testimony);
  }
}
