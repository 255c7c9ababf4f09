/** The keys of the index. All of it is derived, and can be deleted and built again from the records. */
import { numbered } from "../store/keys.js";

export const INDEX_PREFIX = { block: "b", header: "h", shortfall: "p" } as const;

export const CATALOG_KEY: Buffer = Buffer.from("catalog");

export const headerKey = (segment: number): Buffer => numbered(INDEX_PREFIX.header, segment);

export const blockKey = (segment: number, block: number): Buffer => {
  const key = Buffer.allocUnsafe(9);
  key.set(numbered(INDEX_PREFIX.block, segment));
  key.writeUInt32BE(block, 5);
  return key;
};

export const shortfallKey = (sequence: number): Buffer => numbered(INDEX_PREFIX.shortfall, sequence);
