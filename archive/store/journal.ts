/**
 * Makes commits durable. A small one is synced to a journal and reaches RocksDB later, in a batch with others; reads see
 * it meanwhile. A large one goes straight to RocksDB, whose log is then synced. Every batch says which frames it can
 * vouch for, so after a crash the later ones are applied. A store that is closed has no journal.
 */
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Change } from "./entries.js";
import {
  createJournalFile,
  type Frame,
  frameBytes,
  JOURNAL,
  type JournalFile,
  LARGEST_FRAME,
  leadingFrames,
} from "./journal-file.js";
import { numberIn, PREFIX, prefixOf, settingKey } from "./keys.js";
import type { Witness } from "./witness.js";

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
export interface Backing {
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
    const record = changes.findLast(([key, value]) => value !== null && prefixOf(key) === PREFIX.record);
    const sequence = Math.max(this.witness.testimony.sequence, record ? numberIn(asBuffer(record[0])) : 0);
    // On a nearly full disk, RocksDB may still have room in its log when there is none for a journal.
    if (bytes <= LARGEST_FRAME) this.file ??= await createJournalFile(this.path).catch(() => undefined);
    if (bytes > LARGEST_FRAME || this.file === undefined) {
      await this.checkpoint(changes);
      return this.witness.note({ sequence });
    }
    if (!this.file.hasRoom(bytes)) await this.release().then(this.file.rewind);
    this.file.append({ number: this.lastFrame + 1, changes });
    this.hold(this.lastFrame + 1, changes);
    this.witness.note({ frame: this.lastFrame, salt: this.file.salt, sequence });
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
