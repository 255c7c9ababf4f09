/** What an ordered map of bytes holds, and how a part of it is named and changed. */

/** A null value deletes the key. */
export type Change = readonly [key: Uint8Array, value: Uint8Array | null];

export interface Entry {
  readonly key: Buffer;
  readonly value: Buffer;
}

export interface Range {
  readonly gt: Uint8Array;
  readonly lt: Uint8Array;
  readonly keysOnly?: boolean;
}
