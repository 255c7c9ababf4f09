/**
 * Makes commits durable. A small one is synced to a journal and reaches RocksDB later, in a batch with others; reads see
 * it meanwhile. A large one goes straight to RocksDB, whose log is then synced. Every batch names the last frame that it
 * holds, so after a crash exactly the later frames are applied. A store that is closed has no journal.
 */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Change } from "./entries.js";
import { createJournalFile, frameBytes, type JournalFile, readFrames } from "./journal-file.js";
import { settingKey } from "./keys.js";

const APPLIED_KEY = settingKey("journal");
/** Above this, writing the bytes twice costs more than the cheaper sync saves. */
const LARGEST_FRAME = 128 * 1024;

type Values = ReadonlyArray<Buffer | null>;

/** The canonical records in RocksDB. */
export interface Database {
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
  /** The latest change of each key that RocksDB does not hold yet. */
  private readonly pending = new Map<string, Change>();
  /** Batches reach RocksDB one at a time, in order. */
  private applying: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly path: string,
    private readonly database: Database,
  ) {}

  static async open(folder: string, database: Database): Promise<Journal> {
    const journal = new Journal(join(folder, "JOURNAL"), database);
    const [applied] = await database.get([APPLIED_KEY]);
    journal.lastFrame = Number(applied?.toString() ?? 0);
    for (const { number, changes } of await readFrames(journal.path))
      if (number > journal.lastFrame) journal.hold(number, changes);
    await journal.remove();
    return journal;
  }

  /** Atomic, and on disk when it resolves. Calls of this and of `remove` must not overlap. */
  async commit(changes: ReadonlyArray<Change>): Promise<void> {
    const bytes = frameBytes(changes);
    // On a nearly full disk, RocksDB may still have room in its log when there is none for a journal.
    if (bytes <= LARGEST_FRAME) this.file ??= await createJournalFile(this.path).catch(() => undefined);
    if (bytes > LARGEST_FRAME || this.file === undefined) return this.apply(changes).then(this.database.sync);
    if (!this.file.hasRoom(bytes)) await this.apply().then(this.database.sync).then(this.file.rewind);
    this.file.append({ number: this.lastFrame + 1, changes });
    this.hold(this.lastFrame + 1, changes);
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
      const held = [...this.pending];
      const mark: ReadonlyArray<Change> = held.length > 0 ? [[APPLIED_KEY, Buffer.from(`${this.lastFrame}`)]] : [];
      await this.database.write([...held.map(([, change]) => change), ...mark, ...more]);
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
    await this.apply().then(this.database.sync);
    await rm(this.path, { force: true });
  }

  private hold(frame: number, changes: ReadonlyArray<Change>): void {
    this.lastFrame = frame;
    for (const change of changes) this.pending.set(nameOf(change[0]), change);
  }
}
