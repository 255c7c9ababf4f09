/**
 * The numbers and checksums of RocksDB's files. The readers in this folder exist because the binding cannot check or
 * salvage a file. They know the formats of RocksDB 10.5 with the options of database.ts, and nothing else.
 */
import { createCRC32, createXXHash3 } from "hash-wasm";

const CASTAGNOLI = 0x82f63b78;
const [crc, xxh3] = await Promise.all([createCRC32(CASTAGNOLI), createXXHash3()]);

const lowWord = (digest: Uint8Array): number =>
  new DataView(digest.buffer).getUint32(digest.byteOffset + digest.length - 4);

/** The CRC-32C of logs and blob files, rotated and offset as RocksDB stores it. */
export const maskedCrc = (parts: Iterable<Uint8Array>): number => {
  crc.init();
  for (const part of parts) crc.update(part);
  const value = lowWord(crc.digest("binary"));
  return (((value >>> 15) | (value << 17)) + 0xa282ead8) >>> 0;
};

/** The checksum of tables: XXH3 of all but the last byte, which is mixed in apart. */
export const tableHash = (bytes: Buffer): number =>
  (lowWord(xxh3.init().update(bytes.subarray(0, -1)).digest("binary")) ^ Math.imul(bytes.at(-1) ?? 0, 0x6b9083d9)) >>>
  0;

/** Reads from the front of some bytes. Past their end it gives zeros and empty slices, and `isOverrun` says so. */
export class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at: number = 0,
  ) {}

  get hasMore(): boolean {
    return this.at < this.bytes.length;
  }

  get isOverrun(): boolean {
    return !(this.at <= this.bytes.length);
  }

  /** Seven bits a byte, the lowest first. */
  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** As many bytes as given, or else as a varint before them says. */
  slice(length: number = this.varint()): Buffer {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}
