/** Notes how far a transcript was read. An import resumes there only if the file has merely grown since. */
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { Option, Schema } from "effect";
import { Checkpoint, type ReadingState } from "../../schemas/archive/checkpoint.js";
import type { ImportNotes, ListedFile } from "./ledger.js";

const EDGE_BYTES = 1024 * 1024;

/** Of a file's first `end` bytes, both edges. An edit between them that changes a length moves the second. */
const digestUpTo = (path: string, end: number): string => {
  const hash = createHash("sha256");
  const file = openSync(path, "r");
  try {
    const edge = Buffer.allocUnsafe(Math.min(end, EDGE_BYTES));
    for (const from of new Set([0, end - edge.length]))
      hash.update(edge.subarray(0, readSync(file, edge, 0, edge.length, from)));
  } finally {
    closeSync(file);
  }
  return hash.digest("base64");
};

/** Undefined if the file cannot be read, as when it has just been removed. */
const digestOf = (path: string, end: number): string | undefined =>
  Option.getOrUndefined(Option.liftThrowable(digestUpTo)(path, end));

const decode = Schema.decodeOption(Schema.parseJson(Checkpoint));

/** Takes the digest now, and gives the function that saves the checkpoint once the documents are stored. */
export const prepareCheckpoint = (
  ledger: ImportNotes,
  file: ListedFile,
  reading: ReadingState,
  complete: boolean,
): (() => void) => {
  const digest = digestOf(file.path, reading.after.end);
  return () => {
    if (digest === undefined) return;
    const size = complete ? file.stats.size : undefined;
    const checkpoint: Checkpoint = { format: 1, identity: String(file.stats.ino), digest, size, reading };
    ledger.write(file, JSON.stringify(checkpoint), complete);
  };
};

/** For a file that has changed. Undefined: read it from its start. */
export const resumable = (ledger: ImportNotes, file: ListedFile): ReadingState | undefined => {
  const checkpoint = Option.getOrUndefined(decode(ledger.read(file)));
  if (checkpoint?.identity !== String(file.stats.ino) || file.stats.size <= (checkpoint.size ?? 0)) return undefined;
  return digestOf(file.path, checkpoint.reading.after.end) === checkpoint.digest ? checkpoint.reading : undefined;
};
