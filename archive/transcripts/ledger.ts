/**
 * The store's note of each transcript, one small file apiece. It says which state of the transcript was read to the
 * end, so that telling that nothing is new takes neither the daemon nor any library. A note is written after its
 * documents are on disk; if it is lost or damaged, lines are read again and found to be stored.
 *
 * Notes are true only while the database holds all that it held when they were written, which a restore undoes. So they
 * belong to a generation, and one file ties that to what the database's witness said at the latest note.
 */
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { readTestimony, type Testimony } from "../store/witness.js";

export interface ListedFile {
  /** Absolute. */
  readonly path: string;
  /** From before the file was read. */
  readonly stats: Stats;
  /** Those of a database's write-ahead log, which holds its latest changes. */
  readonly logStats?: Stats | undefined;
  /** The user named this very file, rather than a folder around it. */
  readonly named?: boolean;
}

const FOLDER = "transcripts";
const GENERATION = "generation";
/** Raised when the readers find more in the same files. Earlier notes then count as absent. */
const READERS = 2;

/** The note of a file that holds neither a transcript nor documents. */
export const PASSED_OVER = "passed over";

/** None if the file is missing, or fails the checksum on its first line. */
const readLines = (store: string, name: string): ReadonlyArray<string> => {
  try {
    const [checksum, ...lines] = readFileSync(join(store, FOLDER, name), "utf8").split("\n");
    return checksum === String(crc32(lines.join("\n"))) ? lines : [];
  } catch {
    return [];
  }
};

const writeLines = (store: string, name: string, lines: ReadonlyArray<string | number>): void => {
  const [path, text] = [join(store, FOLDER, name), lines.join("\n")];
  mkdirSync(join(store, FOLDER), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.${process.pid}`, `${crc32(text)}\n${text}`, { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
};

/** Undefined if the notes may be ahead of the database of which this is the testimony. */
const generationFor = (store: string, testimony: Testimony | undefined): string | undefined => {
  const [generation, run, count] = readLines(store, GENERATION);
  return testimony && Number(run) === testimony.run && Number(count) <= testimony.count ? generation : undefined;
};

const tie = (store: string, generation: string, { run, count }: Testimony): void =>
  writeLines(store, GENERATION, [generation, run, count]);

/** For the process that has opened the database: notes that held for it before hold for its new run too. */
export const carryNotesOver = (store: string, before: Testimony | undefined, after: Testimony): void => {
  const generation = generationFor(store, before);
  if (generation !== undefined) tie(store, generation, after);
};

export const notesGeneration = (store: string): string | undefined => generationFor(store, readTestimony(store));

const nameOf = ({ path }: ListedFile): string => createHash("sha256").update(path).digest("hex").slice(0, 32);

/** For one import. */
export class ImportNotes {
  private generation: string | undefined;
  private tiedAt: number | undefined;

  constructor(private readonly store: string) {
    this.generation = notesGeneration(store);
  }

  /** Whether the file holds nothing that is not stored. */
  isUnchanged(file: ListedFile): boolean {
    if (!file.stats.isFile()) return false;
    const [stamp, note] = this.linesOf(file);
    return file.stats.size === 0 || (stamp === stampOf(file) && !(file.named && note === PASSED_OVER));
  }

  /** Empty if there is none. */
  read(file: ListedFile): string {
    return this.linesOf(file)[1] ?? "";
  }

  write(file: ListedFile, note: string, complete: boolean): void {
    const testimony = readTestimony(this.store);
    const current = generationFor(this.store, testimony);
    // The database was replaced during this import, and may lack what was sent before.
    if (testimony === undefined || (this.generation !== undefined && this.generation !== current)) return;
    this.generation = current ?? randomUUID();
    if (this.tiedAt !== testimony.count) tie(this.store, this.generation, testimony);
    this.tiedAt = testimony.count;
    writeLines(this.store, nameOf(file), [
      `${this.generation} ${READERS}`,
      complete ? stampOf(file) : "unfinished",
      note,
    ]);
  }

  private linesOf(file: ListedFile): ReadonlyArray<string> {
    const [generation, ...lines] = this.generation === undefined ? [] : readLines(this.store, nameOf(file));
    return generation === `${this.generation} ${READERS}` ? lines : [];
  }
}

/** No program can set `ctime` back. */
export const stampOf = ({ stats, logStats }: ListedFile): string =>
  `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}${logStats ? ` ${logStats.size} ${logStats.mtimeMs}` : ""}`;
