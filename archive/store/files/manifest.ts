/** RocksDB's manifest: a log of edits, which together say which files make up each column family. */
import { open } from "node:fs/promises";
import { Cursor } from "./encoding.js";
import { framed, recordsOf } from "./log.js";
import { fileName, type HeldFile } from "./snapshot.js";

/** The tags that matter here. The others that our options lead to are followed by one number. */
const TAG = {
  comparator: 1,
  logNumber: 2,
  nextFileNumber: 3,
  lastSequence: 4,
  deletedTable: 6,
  oldestLogToKeep: 10,
  newTable: 103,
  family: 200,
  familyAdded: 201,
  familyDropped: 202,
  newBlobFile: 400,
  blobGarbage: 401,
  /** From here on, a tag is followed by a length and may be passed over. */
  firstOptional: 8192,
} as const;
const TABLE_FIELD = { end: 1, oldestBlobFile: 4 } as const;
const BLOB_FIELDS_END = 0;
/** A blob file's header and footer. */
const BLOB_FRAME_BYTES = 30 + 32;

export const RECORDS_FAMILY = 0;

export interface FamilyFiles {
  /** Logs before this one hold nothing that the family's tables lack. */
  readonly firstLog: number;
  /** The size of each table and blob file in use, by name. */
  readonly sizes: ReadonlyMap<string, number>;
}

export interface RocksManifest {
  /** The length of the file's sound beginning. All else here is read from that. */
  readonly soundBytes: number;
  /** Undefined if that is too short to describe a database. */
  readonly lastSequence: number | undefined;
  readonly families: ReadonlyMap<number, FamilyFiles>;
}

interface Family {
  firstLog: number;
  readonly tables: Map<number, { readonly size: number; readonly oldestBlobFile: number }>;
  /** `left` is how many of its values are not garbage. */
  readonly blobFiles: Map<number, { readonly size: number; left: number }>;
}

const emptyFamily = (): Family => ({ firstLog: 0, tables: new Map(), blobFiles: new Map() });

/** Tagged fields, each with a length, up to the tag `end`. */
const readFields = (edit: Cursor, end: number): ReadonlyMap<number, Buffer> => {
  const fields = new Map<number, Buffer>();
  for (let tag = edit.varint(); tag !== end && !edit.isOverrun; tag = edit.varint()) fields.set(tag, edit.slice());
  return fields;
};

const addTable = (edit: Cursor): ((family: Family) => void) => {
  const [_level, number, size] = [edit.varint(), edit.varint(), edit.varint()];
  const _bounds = [edit.slice(), edit.slice(), edit.varint(), edit.varint()];
  const linked = readFields(edit, TABLE_FIELD.end).get(TABLE_FIELD.oldestBlobFile);
  const oldestBlobFile = linked ? new Cursor(linked).varint() : Number.POSITIVE_INFINITY;
  return ({ tables }) => tables.set(number, { size, oldestBlobFile });
};

const changeBlobFile = (edit: Cursor, isNew: boolean): ((family: Family) => void) => {
  const [number, count, bytes] = [edit.varint(), edit.varint(), edit.varint()];
  const _checksum = isNew && [edit.slice(), edit.slice()];
  readFields(edit, BLOB_FIELDS_END);
  return ({ blobFiles }) => {
    const known = blobFiles.get(number);
    if (isNew) blobFiles.set(number, { size: bytes + BLOB_FRAME_BYTES, left: count });
    else if (known) known.left -= count;
  };
};

/** RocksDB lets a blob file go when all of it is garbage, or when every table points only to later ones. */
const filesInUse = ({ firstLog, tables, blobFiles }: Family, oldestLogToKeep: number): FamilyFiles => {
  const oldest = Math.min(...[...tables.values()].map(({ oldestBlobFile }) => oldestBlobFile));
  const sizes = new Map([...tables].map(([number, { size }]) => [fileName("sst", number), size]));
  for (const [number, { size, left }] of blobFiles)
    if (left > 0 && number >= oldest) sizes.set(fileName("blob", number), size);
  return { firstLog: Math.max(firstLog, oldestLogToKeep), sizes };
};

export const readManifest = (file: HeldFile): RocksManifest => {
  const families = new Map([[RECORDS_FAMILY, emptyFamily()]]);
  const numbers = new Map<number, number>();
  let soundBytes = 0;
  for (const record of recordsOf(file)) {
    if (!record.isSound) break;
    soundBytes = record.end;
    // An edit names its family last.
    const changes: Array<(family: Family) => void> = [];
    let id = RECORDS_FAMILY;
    for (const edit = new Cursor(record.bytes); edit.hasMore; ) {
      const tag = edit.varint();
      if (tag === TAG.family) id = edit.varint();
      else if (tag === TAG.familyDropped) families.delete(id);
      else if (tag === TAG.newTable) changes.push(addTable(edit));
      else if (tag === TAG.newBlobFile || tag === TAG.blobGarbage)
        changes.push(changeBlobFile(edit, tag === TAG.newBlobFile));
      else if (tag === TAG.deletedTable) {
        const [_level, number] = [edit.varint(), edit.varint()];
        changes.push(({ tables }) => tables.delete(number));
      } else if (tag === TAG.logNumber) {
        const number = edit.varint();
        changes.push((family) => Object.assign(family, { firstLog: Math.max(family.firstLog, number) }));
      } else if (tag === TAG.comparator || tag === TAG.familyAdded || tag >= TAG.firstOptional) {
        edit.slice();
        if (tag === TAG.familyAdded) families.set(id, emptyFamily());
      } else numbers.set(tag, Math.max(numbers.get(tag) ?? 0, edit.varint()));
    }
    const family = families.get(id);
    if (family) for (const change of changes) change(family);
  }
  const oldestLogToKeep = numbers.get(TAG.oldestLogToKeep) ?? 0;
  return {
    soundBytes,
    lastSequence: numbers.has(TAG.nextFileNumber) ? numbers.get(TAG.lastSequence) : undefined,
    families: new Map([...families].map(([id, family]) => [id, filesInUse(family, oldestLogToKeep)])),
  };
};

const varint = (value: number): ReadonlyArray<number> =>
  value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];

/**
 * Cuts off a torn last edit, which RocksDB may refuse, and drops column families, for which the binding has no call.
 * RocksDB then deletes their files unread. The database must be closed.
 */
export const amendManifest = async (
  path: string,
  soundBytes: number,
  dropped: ReadonlyArray<number>,
): Promise<void> => {
  const handle = await open(path, "r+");
  try {
    await handle.truncate(soundBytes);
    let size = soundBytes;
    for (const id of dropped) {
      const bytes = framed(Buffer.from([TAG.family, id, TAG.familyDropped].flatMap(varint)), size);
      size += (await handle.write(bytes, 0, bytes.length, size)).bytesWritten;
    }
    await handle.datasync();
  } finally {
    await handle.close();
  }
};
