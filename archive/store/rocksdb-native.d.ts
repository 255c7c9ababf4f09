/** The part of `rocksdb-native` that database.ts uses. The package has no types of its own. */
declare module "rocksdb-native" {
  interface ReadBatch {
    get(key: Uint8Array): Promise<Buffer | null>;
    tryFlush(): void;
  }

  interface WriteBatch {
    tryPut(key: Uint8Array, value: Uint8Array): void;
    tryDelete(key: Uint8Array): void;
    flush(): Promise<void>;
  }

  export default class RocksDB {
    constructor(path: string, options: Readonly<Record<string, unknown>>);
    ready(): Promise<void>;
    close(): Promise<void>;
    columnFamily(name: string): RocksDB;
    read(options: { capacity: number; autoDestroy: boolean }): ReadBatch;
    write(options: { capacity: number; autoDestroy: boolean }): WriteBatch;
    iterator(options: Readonly<Record<string, unknown>>): AsyncIterable<{ key: Buffer; value: Buffer | null }>;
    deleteRange(start: Uint8Array, end: Uint8Array): Promise<void>;
    flush(): Promise<void>;
    compact(options: Readonly<Record<string, unknown>>): Promise<void>;
    currentWalFile(): Promise<{ number: number }>;
  }
}
