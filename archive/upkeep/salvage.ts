/** Reads the keys and values of the records from a database's files, without RocksDB, passing over what is damaged. */
import { basename } from "node:path";
import { blobRecordsOf, blobValue, valueBehind } from "../store/files/blob.js";
import { Cursor } from "../store/files/encoding.js";
import { BATCH_HEADER_BYTES, type LogRecord, recordsOf } from "../store/files/log.js";
import { RECORDS_FAMILY } from "../store/files/manifest.js";
import {
  type DatabaseSnapshot,
  type FileKind,
  fileName,
  filesOf,
  type HeldFile,
  numberOf,
} from "../store/files/snapshot.js";
import { ENTRY_TYPE, entriesOf } from "../store/files/table.js";
import type { Inspection } from "../store/inspect.js";
import { allFrames, framesToApply, JOURNAL, JOURNAL_MARKS } from "../store/journal.js";
import { type Change, isRecordsKey, PREFIX, prefixOf } from "../store/keys.js";

/** One place where a key was written. */
interface Sighting {
  readonly key: Buffer;
  /** Of two sightings of one key, the higher is the later. */
  readonly recency: number;
  /** Null for a deletion, and undefined if the value is damaged. */
  readonly read: () => Uint8Array | null | undefined;
}

/** Whatever a log holds is newer than what the tables do. */
const FIRST_IN_LOGS = 2 ** 48;
/** For a spare copy, which counts only if nothing else is left of its key. */
const SPARE = -1;

/** These are written once and never changed, so any copy of them is right. */
const WRITTEN_ONCE: ReadonlyArray<string> = [PREFIX.record, PREFIX.details, PREFIX.chunk];
const hasOneValue = (key: Uint8Array): boolean => WRITTEN_ONCE.includes(prefixOf(key));

function* inTable(table: HeldFile, { files }: DatabaseSnapshot): Generator<Sighting> {
  const blobFile = (number: number): HeldFile | undefined => files.get(fileName("blob", number));
  for (const { key, type, sequence, value } of entriesOf(table)) {
    const read = (): Buffer | null | undefined =>
      type === ENTRY_TYPE.blobPointer ? valueBehind(key, value, blobFile) : type === ENTRY_TYPE.value ? value : null;
    yield { key, recency: sequence, read };
  }
}

/** A value outlives the block of the table that points to it. */
function* inBlobFile(file: HeldFile): Generator<Sighting> {
  for (const record of blobRecordsOf(file)) {
    const key = file.read(record.keyAt, record.valueAt - record.keyAt);
    // A damaged key would be out of order, and hold back all that follow.
    if (hasOneValue(key) && blobValue(file, record)) yield { key, recency: SPARE, read: () => blobValue(file, record) };
  }
}

/** The changes from an offset of a batch on, as far as they are whole, and whether they go on to the end of its bytes. */
const changesFrom = (
  batch: Buffer,
  at: number,
): { readonly changes: Array<Change>; readonly rest: "none" | "cut" | "other" } => {
  const changes: Array<Change> = [];
  for (const cursor = new Cursor(batch, at); cursor.hasMore; ) {
    const type = cursor.varint();
    if (type !== ENTRY_TYPE.value && type !== ENTRY_TYPE.deletion) return { changes, rest: "other" };
    const key = cursor.slice();
    if (!cursor.isOverrun && !isRecordsKey(key)) return { changes, rest: "other" };
    const value = type === ENTRY_TYPE.value ? cursor.slice() : null;
    if (cursor.isOverrun) return { changes, rest: "cut" };
    changes.push([key, value]);
  }
  return { changes, rest: "none" };
};

/** With neither end of a batch to go by, fewer changes in a row could be chance. */
const LEAST_IN_A_ROW = 3;

/** Where a batch has lost its start, the first offset from which changes follow each other to its end is taken. */
const changesIn = ({ bytes, hasStart, hasEnd }: LogRecord): ReadonlyArray<Change> => {
  if (hasStart) return changesFrom(bytes, BATCH_HEADER_BYTES).changes;
  for (let at = 0; at < bytes.length; at++) {
    if ((bytes[at] ?? 0) > ENTRY_TYPE.value) continue;
    const { changes, rest } = changesFrom(bytes, at);
    if (hasEnd ? rest === "none" : rest !== "other" && changes.length >= LEAST_IN_A_ROW) return changes;
  }
  return [];
};

const sorted = (changes: ReadonlyArray<Change>, recencyAt: (position: number) => number): Iterator<Sighting> =>
  changes
    .map(([key, value], at): Sighting => ({ key: Buffer.from(key), recency: recencyAt(at), read: () => value }))
    .sort((one, other) => one.key.compare(other.key))
    .values();

/** For each key in order, the value of its latest sighting that can be read. */
function* latestOf(sources: ReadonlyArray<Iterator<Sighting>>): Generator<Change> {
  /** The next sighting of each source, the one with the least key last. */
  const fronts: Array<{ readonly next: Sighting; readonly source: Iterator<Sighting> }> = [];
  const advance = (source: Iterator<Sighting>): void => {
    const step = source.next();
    if (step.done) return;
    const after = fronts.findLastIndex(({ next }) => next.key.compare(step.value.key) >= 0);
    fronts.splice(after + 1, 0, { next: step.value, source });
  };
  sources.forEach(advance);
  for (let least = fronts.at(-1); least; least = fronts.at(-1)) {
    const { key } = least.next;
    const sightings: Array<Sighting> = [];
    for (let front: typeof least | undefined = least; front?.next.key.equals(key); front = fronts.at(-1)) {
      fronts.pop();
      sightings.push(front.next);
      advance(front.source);
    }
    for (const { read } of isRecordsKey(key) ? sightings.sort((one, other) => other.recency - one.recency) : []) {
      const value = read();
      if (value) yield [key, value];
      if (value !== undefined) break;
    }
  }
}

/** Written in this order to an empty database, these leave it with all that can be saved. */
export function* salvage(snapshot: DatabaseSnapshot, { manifest, damage }: Inspection): Generator<Change> {
  // A manifest that has lost its last edits also lists files that are gone, and not those that took their place.
  const listed = damage.some(({ file }) => !snapshot.files.has(basename(file)) && basename(file) !== JOURNAL)
    ? undefined
    : manifest;
  const own = listed?.families.get(RECORDS_FAMILY);
  const usable = (kind: FileKind): Array<HeldFile> =>
    filesOf(snapshot, kind).filter(
      ({ name }) => own === undefined || (kind === "log" ? numberOf(name) >= own.firstLog : own.sizes.has(name)),
    );

  const frames = allFrames(snapshot.small.get(JOURNAL), snapshot.testimony?.salt || undefined);
  const spares = frames.flatMap(({ changes }) => changes.filter(([key]) => hasOneValue(key)));
  const logged = usable("log").flatMap((log) => [...recordsOf(log)].flatMap(changesIn));
  const hasBrokenTable = damage.some(({ file, derived }) => file.endsWith(".sst") && !derived) || own === undefined;
  const marks: Array<Buffer | null> = JOURNAL_MARKS.map(() => null);
  for (const [key, value] of latestOf([
    sorted(logged, (position) => FIRST_IN_LOGS + position),
    ...usable("sst")
      .reverse()
      .map((table) => inTable(table, snapshot)),
    sorted(spares, (position) => SPARE - 1 / (position + 1)),
    ...(hasBrokenTable ? usable("blob").map(inBlobFile) : []),
  ])) {
    const mark = JOURNAL_MARKS.findIndex((one) => one.equals(key));
    if (mark < 0) yield [key, value];
    else marks[mark] = value && Buffer.from(value);
  }
  for (const { changes } of framesToApply(frames, marks)) yield* changes;
}
