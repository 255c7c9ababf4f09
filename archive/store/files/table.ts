/**
 * RocksDB's tables, of format 6 without compression: sorted blocks of entries, then a filter, an index of the blocks and
 * other blocks about the file, and a footer. A type byte and a checksum follow every block.
 */
import { Cursor, tableHash } from "./encoding.js";
import type { HeldFile } from "./snapshot.js";

const FOOTER = { bytes: 53, checksumAt: 5, saltAt: 9, directorySizeAt: 13 };
const TRAILER_BYTES = 5;
/** A block ends with the entry that takes it past 8 KiB, and larger values than 2 KiB lie in blob files. */
const LONGEST_DATA_BLOCK = 16 * 1024;
const INDEX_NAME = "rocksdb.index";
/** A key ends in a byte for its type and seven for its sequence number. */
const KEY_SUFFIX_BYTES = 8;

export const ENTRY_TYPE = { deletion: 0, value: 1, blobPointer: 17 } as const;
const ENTRY_TYPES: ReadonlyArray<number | undefined> = Object.values(ENTRY_TYPE);

type Handle = readonly [at: number, size: number];

/** Each checksum has the file's random salt and the block's offset added in. This gives the salt that one implies. */
const saltOf = (checksum: number, hashed: Buffer, at: number): number => ((checksum - tableHash(hashed)) ^ at) >>> 0;

const saltOfBlock = (withTrailer: Buffer, at: number): number =>
  saltOf(withTrailer.readUInt32LE(withTrailer.length - 4), withTrailer.subarray(0, -4), at);

/** A block ends with the offsets of the entries that share no key bytes with the one before, and their number. */
const entryBytes = (block: Buffer): Buffer =>
  block.subarray(0, Math.max(0, block.length - 4 - 4 * block.readUInt32LE(block.length - 4)));

/** Undefined if the bytes are not a block of pairs. */
const pairsIn = (block: Buffer): Array<readonly [key: Buffer, value: Buffer]> | undefined => {
  const pairs: Array<readonly [Buffer, Buffer]> = [];
  let key: Buffer = Buffer.alloc(0);
  for (const rest = new Cursor(entryBytes(block)); rest.hasMore; ) {
    const [shared, own, size] = [rest.varint(), rest.varint(), rest.varint()];
    if (shared > key.length || shared + own < KEY_SUFFIX_BYTES) return undefined;
    const [suffix, value] = [rest.slice(own), rest.slice(size)];
    if (rest.isOverrun) return undefined;
    key = Buffer.concat([key.subarray(0, shared), suffix]);
    pairs.push([key, value]);
  }
  return pairs;
};

/** An entry of the index that shares key bytes gives only the difference in size to the block before. */
function* indexedBlocks(index: Buffer): Generator<Handle> {
  let [at, size] = [0, 0];
  for (const rest = new Cursor(entryBytes(index)); rest.hasMore; ) {
    const [shared, _key] = [rest.varint(), rest.slice()];
    const first = rest.varint();
    if (shared === 0) [at, size] = [first, rest.varint()];
    else [at, size] = [at + size + TRAILER_BYTES, size + (first % 2 === 0 ? first / 2 : -(first + 1) / 2)];
    yield [at, size];
  }
}

/** The offset of a block whose checksum fails; undefined if every byte of the table is as it was written. */
export const damageInTable = (file: HeldFile): number | undefined => {
  const footerAt = Math.max(0, file.size - FOOTER.bytes);
  const footer = file.read(footerAt, FOOTER.bytes);
  if (footer.length < FOOTER.bytes) return footerAt;
  const [checksum, salt] = [footer.readUInt32LE(FOOTER.checksumAt), footer.readUInt32LE(FOOTER.saltAt)];
  if (saltOf(checksum, footer.fill(0, FOOTER.checksumAt, FOOTER.saltAt), footerAt) !== salt) return footerAt;

  const soundBlock = ([at, size]: Handle, reused?: Buffer): Buffer | undefined => {
    const bytes = file.read(at, size + TRAILER_BYTES, reused);
    return bytes.length === size + TRAILER_BYTES && saltOfBlock(bytes, at) === salt
      ? bytes.subarray(0, size)
      : undefined;
  };
  const directorySize = footer.readUInt32LE(FOOTER.directorySizeAt);
  const directoryAt = footerAt - TRAILER_BYTES - directorySize;
  const directory = soundBlock([directoryAt, directorySize]);
  if (directory === undefined) return directoryAt;
  const reused = Buffer.allocUnsafe(LONGEST_DATA_BLOCK);
  for (const [name, value] of pairsIn(directory) ?? []) {
    const fields = new Cursor(value);
    const handle: Handle = [fields.varint(), fields.varint()];
    const block = soundBlock(handle);
    if (block === undefined) return handle[0];
    if (name.toString() !== INDEX_NAME) continue;
    for (const data of indexedBlocks(block)) if (!soundBlock(data, reused)) return data[0];
  }
  return undefined;
};

/** Whether the bytes before `end` look like the list of offsets that ends a block, and those after like its trailer. */
const mayEndBlock = (bytes: Buffer, end: number): boolean => {
  if (bytes[end] !== 0 || bytes[end - 1] !== 0) return false;
  const count = bytes.readUInt32LE(end - 4);
  const listAt = end - 4 - 4 * count;
  return count > 0 && 4 * count < LONGEST_DATA_BLOCK && listAt > 0 && bytes.readUInt32LE(listAt) === 0;
};

const isDataBlock = (block: Buffer): boolean => {
  const pairs = block[0] === 0 ? pairsIn(block) : undefined;
  return (
    pairs !== undefined && pairs.length > 0 && pairs.every(([key]) => ENTRY_TYPES.includes(key.at(-KEY_SUFFIX_BYTES)))
  );
};

/**
 * Finds the blocks by their shape, since the index and the footer may be what is damaged. The salt is then the one that
 * most of their checksums imply.
 */
const soundDataBlocks = (file: HeldFile): ReadonlyArray<Handle> => {
  const bytes = file.read(0, file.size);
  const bySalt = new Map<number, Array<Handle>>();
  for (let next = 0, end = 8; end + TRAILER_BYTES <= bytes.length; end++) {
    if (!mayEndBlock(bytes, end)) continue;
    for (let at = Math.max(next, end - LONGEST_DATA_BLOCK); at < end - 8; at++) {
      if (bytes[at] !== 0 || !isDataBlock(bytes.subarray(at, end))) continue;
      const salt = saltOfBlock(bytes.subarray(at, end + TRAILER_BYTES), at);
      if (!bySalt.get(salt)?.push([at, end - at])) bySalt.set(salt, [[at, end - at]]);
      next = end + TRAILER_BYTES;
      break;
    }
  }
  const footer = bytes.subarray(-FOOTER.bytes);
  const stated = footer.length === FOOTER.bytes ? footer.readUInt32LE(FOOTER.saltAt) : undefined;
  if (stated !== undefined && bySalt.has(stated)) return bySalt.get(stated) ?? [];
  if (damageInTable(file) !== file.size - footer.length) return [];
  return [...bySalt.values()].reduce((most, blocks) => (blocks.length > most.length ? blocks : most), []);
};

export interface TableEntry {
  readonly key: Buffer;
  readonly type: number;
  /** RocksDB's number of the change. It is 0 once nothing older can exist. */
  readonly sequence: number;
  readonly value: Buffer;
}

/** In the order of their keys, the entries of every block that is not damaged. */
export function* entriesOf(file: HeldFile): Generator<TableEntry> {
  for (const [at, size] of soundDataBlocks(file)) {
    for (const [whole, value] of pairsIn(file.read(at, size)) ?? []) {
      const suffixAt = whole.length - KEY_SUFFIX_BYTES;
      yield {
        key: whole.subarray(0, suffixAt),
        type: whole[suffixAt] ?? 0,
        sequence: whole.readUIntLE(suffixAt + 1, 6),
        value,
      };
    }
  }
}
