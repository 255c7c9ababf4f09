/**
 * Makes commits durable. A small one is synced to a journal and reaches RocksDB later, in a batch with others; reads see
 * it meanwhile. A large one goes straight to RocksDB, whose log is then synced. Every batch says which frames it can
 * vouch for, so after a crash the later ones are applied. A store that is closed has no journal.
 */
import { randomBytes } from "node:crypto";
import fs, { existsSync } from "node:fs";
import { open, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { syncFolder } from "./folder.js";
import { type Change, numberIn, PREFIX, prefixOf, settingKey } from "./keys.js";
import type { Witness } from "./witness.js";

// The journal's file: a salt, and then numbered frames of changes. It is filled with zeros before its first use, since
// a sync of bytes that a file already has costs half of one that must also record a new length.

export const JOURNAL = "JOURNAL";
/** Above this, writing the bytes twice costs more than the cheaper sync saves. */
export const LARGEST_FRAME = 128 * 1024;
const FILE_BYTES = 2 * 1024 * 1024;
/** Every checksum starts from the salt, so that no stored text can pass for a frame once the file is written over. */
const SALT_BYTES = 4;
/** The checksum of the rest, the frame's length and its number. */
const FRAME_HEADER = 4 + 4 + 6;
/** The lengths of the key and of the value; -1 for a deletion. */
const CHANGE_HEADER = 2 + 4;

interface Frame {
  readonly number: number;
  readonly changes: ReadonlyArray<Change>;
}

const frameBytes = (changes: ReadonlyArray<Change>): number =>
  changes.reduce((sum, [key, value]) => sum + CHANGE_HEADER + key.length + (value?.length ?? 0), FRAME_HEADER);

const encode = ({ number, changes }: Frame, salt: number): Buffer => {
  const frame = Buffer.allocUnsafe(frameBytes(changes));
  let at = frame.writeUIntLE(number, frame.writeUInt32LE(frame.length, 4), 6);
  for (const [key, value] of changes) {
    at = frame.writeInt32LE(value?.length ?? -1, frame.writeUInt16LE(key.length, at));
    frame.set(key, at);
    if (value) frame.set(value, at + key.length);
    at += key.length + (value?.length ?? 0);
  }
  frame.writeUInt32LE(crc32(frame.subarray(4), salt));
  return frame;
};

const changesOf = (frame: Buffer): Array<Change> => {
  const changes: Array<Change> = [];
  for (let at = FRAME_HEADER; at < frame.length; ) {
    const keyEnd = at + CHANGE_HEADER + frame.readUInt16LE(at);
    const size = frame.readInt32LE(at + 2);
    changes.push([frame.subarray(at + CHANGE_HEADER, keyEnd), size < 0 ? null : frame.subarray(keyEnd, keyEnd + size)]);
    at = keyEnd + Math.max(0, size);
  }
  return changes;
};

const frameAt = (file: Buffer, at: number, salt: number): (Frame & { readonly end: number }) | undefined => {
  const end = at + FRAME_HEADER <= file.length ? at + file.readUInt32LE(at + 4) : at;
  if (end < at + FRAME_HEADER || end > Math.min(file.length, at + LARGEST_FRAME)) return undefined;
  if (file.readUInt32LE(at) !== crc32(file.subarray(at + 4, end), salt)) return undefined;
  return { number: file.readUIntLE(at + 8, 6), changes: changesOf(file.subarray(at, end)), end };
};

const NO_FILE = Buffer.alloc(0);

const saltOf = (file: Buffer): number => (file.length < SALT_BYTES ? 0 : file.readUInt32LE());

interface Lap {
  readonly frames: ReadonlyArray<Frame>;
  /** The number of the last of them, or 0. */
  readonly last: number;
  /** The offset after it. */
  readonly end: number;
}

/** The frames from the start of the file, as far as they are whole and follow each other. */
export const leadingFrames = (file: Buffer = NO_FILE): Lap => {
  const frames: Array<Frame> = [];
  for (let [last, end] = [0, SALT_BYTES]; ; ) {
    const frame = frameAt(file, end, saltOf(file));
    if (frame === undefined || frame.number <= last) return { frames, last, end };
    frames.push(frame);
    [last, end] = [frame.number, frame.end];
  }
};

/** Every whole frame in the order of writing: those after damage too, and older ones that were not written over. */
export const allFrames = (file: Buffer = NO_FILE, salt: number = saltOf(file)): ReadonlyArray<Frame> => {
  const frames: Array<Frame> = [];
  for (let at = SALT_BYTES; at < file.length; ) {
    const frame = frameAt(file, at, salt);
    if (frame) frames.push(frame);
    at = frame?.end ?? at + 1;
  }
  return frames.sort((one, other) => one.number - other.number);
};

interface JournalFile {
  readonly salt: number;
  readonly hasRoom: (bytes: number) => boolean;
  /** On disk when it returns. It blocks, because a trip to the thread pool and back takes as long as a fast sync. */
  readonly append: (frame: Frame) => void;
  readonly rewind: () => void;
  readonly close: () => Promise<void>;
}

const createJournalFile = async (path: string): Promise<JournalFile> => {
  const salt = randomBytes(SALT_BYTES);
  const handle = await open(path, "w", 0o600);
  try {
    await handle.writeFile(Buffer.concat([salt], FILE_BYTES));
    await handle.sync();
    await syncFolder(dirname(path));
  } catch (error) {
    await handle.close();
    await rm(path);
    throw error;
  }
  let end = SALT_BYTES;
  return {
    salt: saltOf(salt),
    hasRoom: (bytes) => end + bytes <= FILE_BYTES,
    append: (frame) => {
      const bytes = encode(frame, saltOf(salt));
      for (let at = 0; at < bytes.length; ) at += fs.writeSync(handle.fd, bytes, at, bytes.length - at, end + at);
      fs.fdatasyncSync(handle.fd);
      end += bytes.length;
    },
    rewind: () => {
      end = SALT_BYTES;
    },
    close: () => handle.close(),
  };
};

/** The last frame that a batch holds. */
const APPLIED_KEY = settingKey("journal");
/**
 * The last frame that is in RocksDB whenever that batch is. A power cut may keep a batch and drop the one before, so
 * this one counts only frames whose batches were synced.
 */
const SAFE_KEY = settingKey("journal-safe");

export const JOURNAL_MARKS: ReadonlyArray<Buffer> = [APPLIED_KEY, SAFE_KEY];

type Values = ReadonlyArray<Buffer | null>;

/** The frames that RocksDB may lack, given the values of `JOURNAL_MARKS`. Applying one a second time does no harm. */
export const framesToApply = (frames: ReadonlyArray<Frame>, [applied, safe = null]: Values): ReadonlyArray<Frame> => {
  // A copy of a running store may have a journal that is older than its logs.
  if ((frames.at(-1)?.number ?? 0) < Number(applied ?? 0)) return [];
  return frames.filter(({ number }) => number > Number(safe ?? applied ?? 0));
};

/** The canonical records in RocksDB. */
interface Backing {
  readonly get: (keys: ReadonlyArray<Uint8Array>) => Promise<Values>;
  readonly write: (changes: ReadonlyArray<Change>) => Promise<void>;
  readonly sync: () => Promise<void>;
}

const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

const nameOf = (key: Uint8Array): string => asBuffer(key).toString("latin1");

export class Journal {
  private file: JournalFile | undefined;
  private lastFrame = 0;
  /** The last frame that was given to RocksDB, and the last that its log has on disk. */
  private appliedFrame = 0;
  private syncedFrame = 0;
  /** The latest change of each key that RocksDB does not hold yet. */
  private readonly pending = new Map<string, Change>();
  /** Batches reach RocksDB one at a time, in order. */
  private applying: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly path: string,
    private readonly database: Backing,
    private readonly witness: Witness,
  ) {}

  static async open(folder: string, database: Backing, witness: Witness): Promise<Journal> {
    const journal = new Journal(join(folder, JOURNAL), database, witness);
    const marks = await database.get(JOURNAL_MARKS);
    const { frames } = leadingFrames(existsSync(journal.path) ? await readFile(journal.path) : undefined);
    journal.lastFrame = Number(marks[0] ?? 0);
    journal.syncedFrame = Number(marks[1] ?? marks[0] ?? 0);
    for (const { number, changes } of framesToApply(frames, marks)) journal.hold(number, changes);
    await journal.remove();
    return journal;
  }

  /** Atomic, and on disk when it resolves. Calls of this and of `remove` must not overlap. */
  async commit(changes: ReadonlyArray<Change>): Promise<void> {
    const bytes = frameBytes(changes);
    // On a nearly full disk, RocksDB may still have room in its log when there is none for a journal.
    if (bytes <= LARGEST_FRAME) this.file ??= await createJournalFile(this.path).catch(() => undefined);
    if (bytes > LARGEST_FRAME || this.file === undefined) {
      await this.checkpoint(changes);
      return this.witness.note({ sequence: this.sequenceAfter(changes) });
    }
    if (!this.file.hasRoom(bytes)) await this.release().then(this.file.rewind);
    this.append(this.file, changes);
  }

  /** As `commit`, if that would have nothing to wait for. Else it does nothing, and gives false. */
  commitAtOnce(changes: ReadonlyArray<Change>): boolean {
    const bytes = frameBytes(changes);
    if (bytes > LARGEST_FRAME || !this.file?.hasRoom(bytes)) return false;
    this.append(this.file, changes);
    return true;
  }

  get(keys: ReadonlyArray<Uint8Array>): Promise<Values> {
    const held = this.pending.size > 0 ? keys.map((key) => this.pending.get(nameOf(key))) : [];
    const stored = this.database.get(keys);
    if (!held.some(Boolean)) return stored;
    return stored.then((values) =>
      values.map((value, at) => {
        const change = held[at];
        return change ? change[1] && asBuffer(change[1]) : value;
      }),
    );
  }

  /** Resolves when RocksDB holds every earlier commit, and `more` in the same batch. */
  apply(more: ReadonlyArray<Change> = []): Promise<void> {
    const applied = this.applying.then(async () => {
      const [held, frame] = [[...this.pending], this.lastFrame];
      if (held.length + more.length === 0) return;
      // No frame may ever be applied over `more`, so its batch must vouch for them all.
      if (more.length > 0 && this.appliedFrame > this.syncedFrame) await this.database.sync();
      await this.database.write([
        ...held.map(([, change]) => change),
        [APPLIED_KEY, Buffer.from(`${frame}`)],
        [SAFE_KEY, Buffer.from(`${more.length > 0 ? frame : this.syncedFrame}`)],
        ...more,
      ]);
      this.appliedFrame = frame;
      for (const [name, change] of held) if (this.pending.get(name) === change) this.pending.delete(name);
    });
    this.applying = applied.catch(() => undefined);
    return applied;
  }

  /** Moves all that the journal holds into RocksDB's own files, and deletes it. */
  async remove(): Promise<void> {
    const { file } = this;
    this.file = undefined;
    await file?.close();
    await this.release();
    await rm(this.path, { force: true });
  }

  private append(file: JournalFile, changes: ReadonlyArray<Change>): void {
    file.append({ number: this.lastFrame + 1, changes });
    this.hold(this.lastFrame + 1, changes);
    this.witness.note({ frame: this.lastFrame, salt: file.salt, sequence: this.sequenceAfter(changes) });
  }

  private sequenceAfter(changes: ReadonlyArray<Change>): number {
    const record = changes.findLast(([key, value]) => value !== null && prefixOf(key) === PREFIX.record);
    return Math.max(this.witness.testimony.sequence, record ? numberIn(asBuffer(record[0])) : 0);
  }

  private async checkpoint(more?: ReadonlyArray<Change>): Promise<void> {
    await this.apply(more).then(this.database.sync);
    this.syncedFrame = this.lastFrame;
  }

  /** Afterwards nothing depends on what the file holds. */
  private async release(): Promise<void> {
    await this.checkpoint();
    this.witness.settle({ frame: 0 });
  }

  private hold(frame: number, changes: ReadonlyArray<Change>): void {
    this.lastFrame = frame;
    for (const change of changes) this.pending.set(nameOf(change[0]), change);
  }
}
