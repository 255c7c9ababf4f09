/** RocksDB's blob files, which hold the large values: a header, the records in the order of their keys, and a footer. */
import { Cursor, maskedCrc } from "./encoding.js";
import type { HeldFile } from "./snapshot.js";

const MAGIC = 2395959;
const HEADER_BYTES = 30;
const FOOTER_BYTES = 32;
/** The lengths of the key and of the value, an expiry time, the checksum of those, and that of the key and value. */
const RECORD = { bytes: 32, valueSizeAt: 8, ownChecksumAt: 24, checksumAt: 28 };
const SEARCH_BYTES = 64 * 1024;

export interface BlobRecord {
  readonly keyAt: number;
  readonly valueAt: number;
  readonly end: number;
  readonly checksum: number;
}

/** Undefined unless `header` is one, and sound. */
const parse = (header: Buffer, at: number): BlobRecord | undefined => {
  if (header.length < RECORD.bytes || header[0] === 0 || header.readUInt32LE(1) !== 0) return undefined;
  if (header.readUInt32LE(RECORD.ownChecksumAt) !== maskedCrc([header.subarray(0, RECORD.ownChecksumAt)]))
    return undefined;
  const valueAt = at + RECORD.bytes + header.readUInt32LE();
  const end = valueAt + header.readUIntLE(RECORD.valueSizeAt, 6);
  return { keyAt: at + RECORD.bytes, valueAt, end, checksum: header.readUInt32LE(RECORD.checksumAt) };
};

const recordAt = (file: HeldFile, at: number): BlobRecord | undefined => parse(file.read(at, RECORD.bytes), at);

/** The offset of a part whose checksum fails; undefined if every byte of the file is as it was written. */
export const damageInBlobFile = (file: HeldFile, family: number): number | undefined => {
  const header = Buffer.alloc(HEADER_BYTES);
  for (const [at, word] of [MAGIC, 1, family].entries()) header.writeUInt32LE(word, 4 * at);
  if (!file.read(0, HEADER_BYTES).equals(header)) return 0;
  const reused = Buffer.allocUnsafe(SEARCH_BYTES);
  let at = HEADER_BYTES;
  while (at < file.size - FOOTER_BYTES) {
    const record = recordAt(file, at);
    if (record === undefined || record.checksum !== maskedCrc(file.pieces(record.keyAt, record.end, reused))) return at;
    at = record.end;
  }
  const footer = file.read(at, FOOTER_BYTES);
  const isSound =
    footer.length === FOOTER_BYTES && footer.readUInt32LE(FOOTER_BYTES - 4) === maskedCrc([footer.subarray(0, -4)]);
  return isSound ? undefined : at;
};

const nextRecord = (file: HeldFile, from: number): BlobRecord | undefined => {
  for (let base = from; base < file.size; base += SEARCH_BYTES) {
    const bytes = file.read(base, SEARCH_BYTES + RECORD.bytes);
    for (let at = 0; at < Math.min(SEARCH_BYTES, bytes.length); at++) {
      const record = parse(bytes.subarray(at, at + RECORD.bytes), base + at);
      if (record) return record;
    }
  }
  return undefined;
};

/** Every record with a sound header, those after damage included. */
export function* blobRecordsOf(file: HeldFile): Generator<BlobRecord> {
  for (let at = HEADER_BYTES; ; ) {
    const record = recordAt(file, at) ?? nextRecord(file, at);
    if (record === undefined) return;
    yield record;
    at = record.end;
  }
}

/** Undefined if it is damaged. */
export const blobValue = (file: HeldFile, { keyAt, valueAt, end, checksum }: BlobRecord): Buffer | undefined => {
  const bytes = file.read(keyAt, end - keyAt);
  return maskedCrc([bytes]) === checksum ? bytes.subarray(valueAt - keyAt) : undefined;
};

/** The value to which a table's entry points: a type byte, the number of a file, and the value's offset in it. */
export const valueBehind = (
  key: Buffer,
  pointer: Buffer,
  fileNumbered: (number: number) => HeldFile | undefined,
): Buffer | undefined => {
  const fields = new Cursor(pointer, 1);
  const file = fileNumbered(fields.varint());
  const record = file && recordAt(file, fields.varint() - key.length - RECORD.bytes);
  return file && record && blobValue(file, record);
};
