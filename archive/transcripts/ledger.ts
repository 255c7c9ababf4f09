/**
 * The store's note of each transcript, one small file apiece. Its first line says which state of the transcript was
 * read to the end, so that telling that nothing is new takes neither the daemon nor any library. A note is written
 * after its documents are on disk; if it is lost, lines are read again and found to be stored.
 */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface ListedFile {
  /** Absolute. */
  readonly path: string;
  /** From before the file was read. */
  readonly stats: Stats;
}

const readOrEmpty = (path: string): string => {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
};

export class Ledger {
  private database = "";

  constructor(private readonly store: string) {}

  /** Notes hold for one database only: a new one in the same folder starts with none. */
  identity({ stats }: ListedFile): string {
    this.database ||= readOrEmpty(join(this.store, "rocksdb", "IDENTITY")).trim();
    return `${this.database} ${stats.ino}`;
  }

  /** Whether the file holds nothing that is not stored. */
  isUnchanged(file: ListedFile): boolean {
    if (!file.stats.isFile()) return false;
    return file.stats.size === 0 || readOrEmpty(this.pathOf(file)).startsWith(`${this.stamp(file)}\n`);
  }

  /** Empty if there is none. */
  read(file: ListedFile): string {
    return readOrEmpty(this.pathOf(file)).split("\n")[1] ?? "";
  }

  write(file: ListedFile, note: string, complete: boolean): void {
    const path = this.pathOf(file);
    mkdirSync(join(this.store, "transcripts"), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, `${complete ? this.stamp(file) : "unfinished"}\n${note}\n`, {
      mode: 0o600,
    });
    renameSync(`${path}.${process.pid}`, path);
  }

  /** No program can set `ctime` back. */
  private stamp(file: ListedFile): string {
    return `1 ${this.identity(file)} ${file.stats.size} ${file.stats.mtimeMs} ${file.stats.ctimeMs}`;
  }

  private pathOf({ path }: ListedFile): string {
    return join(this.store, "transcripts", createHash("sha256").update(path).digest("hex").slice(0, 32));
  }
}
