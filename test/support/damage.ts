import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { doc, localArchive } from "./archive.js";
import { tempFolder } from "./files.js";

/** Text that does not compress, and so can be found in the store's files. */
export const noise = (seed: string, bytes: number) =>
  createHash("shake256", { outputLength: bytes / 2 })
    .update(seed)
    .digest("hex");

export const notes = (count: number, bytes = 120, prefix = "d") =>
  Array.from({ length: count }, (_, at) =>
    doc(`${prefix}${at}`, `word${prefix}${at} ${noise(`${prefix}${at}`, bytes)}`),
  );

export const inDatabase = (store: string, name: string) => join(store, "rocksdb", name);

export const fileNames = (store: string, pattern = /./) =>
  readdirSync(join(store, "rocksdb")).filter((name) => name !== "LOCK" && pattern.test(name));

/** The name of the file that holds a text, and where. */
export const placeOf = (store: string, text: string, pattern = /./) => {
  const places = fileNames(store, pattern).map((name) => ({
    name,
    at: readFileSync(inDatabase(store, name)).indexOf(text),
  }));
  return places.find(({ at }) => at >= 0);
};

export const edit = (store: string, name: string, change: (bytes: Buffer) => Buffer) =>
  writeFileSync(inDatabase(store, name), change(readFileSync(inDatabase(store, name))));

export const flip = (store: string, { name, at }) =>
  edit(store, name, (bytes) => bytes.fill(bytes[at] ^ 16, at, at + 1));

export const contentsOf = (store: string) =>
  fileNames(store).map((name) => [
    name,
    createHash("sha256")
      .update(readFileSync(inDatabase(store, name)))
      .digest("hex"),
  ]);

export const sizeOf = (store: string, name: string) => statSync(inDatabase(store, name)).size;

/** Of a store that is open and at rest, it is what a kill would leave. */
export const copyOf = (store: string) => {
  const copy = tempFolder();
  cpSync(store, copy, { recursive: true, filter: (path) => !/(LOCK|\.sock)$/.test(path) });
  return copy;
};

/** A store after these calls of `put`, both as a kill and as a clean stop leaves it. */
export const storesAfter = async (...calls) => {
  const stopped = tempFolder();
  const archive = await localArchive(stopped);
  const receipts = [];
  for (const documents of calls) receipts.push(...(await archive.put(documents)));
  await archive.settle();
  const killed = copyOf(stopped);
  await archive.close();
  return { stopped, killed, receipts, documents: calls.flat() };
};
