/**
 * Reads files as they are published: plain, gzipped, or inside a zip archive. An archive counts as a folder, so
 * `scifact.zip/scifact/corpus.jsonl` is a path. Nothing is unpacked to disk.
 */
import { createReadStream, type Stats } from "node:fs";
import { open, readdir, stat } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { pipeline, Readable } from "node:stream";
import { crc32, createGunzip } from "node:zlib";
import { Effect, Predicate, type Stream } from "effect";
import yauzl from "yauzl";
import { InputError } from "../schemas/input-error.js";
import { messageOf } from "../schemas/message.js";
import { fileError, type Line, readLines } from "../text/lines.js";

const BLOCK_BYTES = 256 * 1024;
const GZIP = "\x1f\x8b";
/** An archive opens with its first entry or, if it has none, with its end. */
const ZIP = ["PK\x03\x04", "PK\x05\x06"];
/** The file type in the Unix mode, which zip keeps in the upper half of an entry's attributes. */
const isLink = ({ externalFileAttributes }: yauzl.Entry): boolean => externalFileAttributes >>> 28 === 0o12;

/** Runs work on the file at `path`, whose failure is the user's to mend. */
export const reading = <A>(path: string, work: () => Promise<A>): Effect.Effect<A, InputError> =>
  Effect.tryPromise({ try: work, catch: (cause) => fileError(path, cause) });

const damaged = (path: string, kind: string, cause: unknown): InputError =>
  new InputError({
    path,
    reason: `is a damaged ${kind} file (${messageOf(cause)}); it may have been cut short, so get it again`,
  });

const pointsOutside = (path: string, what: string): InputError =>
  new InputError({ path, reason: `has an entry that points outside its folder (${what}); get another copy` });

const isZip = async (path: string): Promise<boolean> => {
  const file = await open(path);
  try {
    return ZIP.includes((await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString("latin1"));
  } finally {
    await file.close();
  }
};

type Entries = ReadonlyMap<string, yauzl.Entry>;

const readEntries = async (path: string): Promise<Entries> => {
  const entries = new Map<string, yauzl.Entry>();
  try {
    for await (const entry of (await yauzl.openPromise(path)).eachEntry()) entries.set(entry.fileName, entry);
  } catch (cause) {
    // The library checks each name before it gives the entry.
    const message = messageOf(cause);
    throw /^(absolute|invalid relative) path/.test(message)
      ? pointsOutside(path, message)
      : damaged(path, "zip", cause);
  }
  const link = [...entries.values()].find(isLink);
  if (link) throw pointsOutside(path, `the link ${link.fileName}`);
  const files = [...entries].filter(([name]) => !name.endsWith("/"));
  return new Map(files.map(([name, entry]) => [name.replace(/^(\.\/)+/, ""), entry]));
};

/** The last archive's table is kept, or reading its n files would read the table n times. */
let lastArchive: { readonly stamp: string; readonly entries: Entries } | undefined;

const entriesOf = async (path: string, { size, ctimeMs }: Stats): Promise<Entries> => {
  const stamp = `${size} ${ctimeMs} ${resolve(path)}`;
  if (lastArchive?.stamp !== stamp) lastArchive = { stamp, entries: await readEntries(path) };
  return lastArchive.entries;
};

interface InArchive {
  readonly archive: string;
  readonly entries: Entries;
  /** Empty for the archive itself. */
  readonly member: string;
}

/** Undefined for a path that does not lead into a zip archive. */
const inArchive = async (path: string): Promise<InArchive | undefined> => {
  for (let archive = path; archive !== dirname(archive); archive = dirname(archive)) {
    const found = await stat(archive).catch(() => undefined);
    if (found === undefined) continue;
    if (!found.isFile() || !(await isZip(archive))) return undefined;
    return { archive, entries: await entriesOf(archive, found), member: relative(archive, path).split(sep).join("/") };
  }
  return undefined;
};

/** The file on disk that holds `path`: the archive around it, or itself. */
export const containerOf = (path: string): Effect.Effect<string, InputError> =>
  reading(path, async () => (await inArchive(path))?.archive ?? path);

export interface FolderEntry {
  readonly name: string;
  readonly path: string;
  /** `other`: a link to a folder or to nothing, a pipe or a device. */
  readonly kind: "file" | "folder" | "other";
  readonly bytes: number;
}

const archivedEntries = (folder: string, { entries, member }: InArchive): ReadonlyArray<FolderEntry> => {
  const prefix = member === "" ? "" : `${member}/`;
  const children = new Map<string, FolderEntry>();
  for (const [path, { uncompressedSize: bytes }] of entries) {
    if (!path.startsWith(prefix)) continue;
    const [name = "", below] = path.slice(prefix.length).split("/", 2);
    children.set(name, { name, path: join(folder, name), kind: below === undefined ? "file" : "folder", bytes });
  }
  return [...children.values()];
};

const entriesOnDisk = async (folder: string): Promise<ReadonlyArray<FolderEntry>> =>
  Promise.all(
    (await readdir(folder, { withFileTypes: true })).map(async (entry): Promise<FolderEntry> => {
      const path = join(folder, entry.name);
      const target = await stat(path).catch(() => undefined);
      const kind = entry.isDirectory() ? "folder" : target?.isFile() ? "file" : "other";
      return { name: entry.name, path, kind, bytes: target?.size ?? 0 };
    }),
  );

/** What a folder or an archive holds, by name, without hidden files and the folder that macOS adds to archives. */
export const listFolder = (folder: string): Effect.Effect<ReadonlyArray<FolderEntry>, InputError> =>
  reading(folder, async () => {
    const packed = await inArchive(folder);
    return (packed ? archivedEntries(folder, packed) : await entriesOnDisk(folder))
      .filter(({ name }) => !name.startsWith(".") && name !== "__MACOSX")
      .sort((one, other) => (one.name < other.name ? -1 : 1));
  });

/** Fails where there is nothing. */
export const kindOf = (path: string): Effect.Effect<FolderEntry["kind"], InputError> =>
  reading(path, async () => {
    const packed = await inArchive(path);
    if (packed?.entries.has(packed.member)) return "file";
    if (packed && (packed.member === "" || archivedEntries(path, packed).length > 0)) return "folder";
    const found = await stat(path);
    return found.isDirectory() ? "folder" : found.isFile() ? "file" : "other";
  });

/** An archive that holds one file, or one folder, stands for that. Any other path stands for itself. */
export const unwrapped = (path: string): Effect.Effect<string, InputError> =>
  Effect.gen(function* () {
    if ((yield* reading(path, () => inArchive(path)))?.member !== "") return path;
    const [only, ...others] = yield* listFolder(path);
    return only && others.length === 0 ? only.path : path;
  });

async function* memberBlocks(archive: string, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  const zip = await yauzl.openPromise(archive, { autoClose: false });
  try {
    let sum = 0;
    const blocks: AsyncIterable<Buffer> = await zip.openReadStreamPromise(entry);
    for await (const block of blocks) {
      sum = crc32(block, sum);
      yield block;
    }
    if (sum !== entry.crc32) throw new Error(`${entry.fileName} does not match its checksum`);
  } catch (cause) {
    throw damaged(archive, "zip", cause);
  } finally {
    zip.close();
  }
}

async function* storedBlocks(path: string): AsyncGenerator<Buffer> {
  const packed = await inArchive(path);
  const entry = packed?.entries.get(packed.member);
  yield* packed && entry ? memberBlocks(packed.archive, entry) : createReadStream(path, { highWaterMark: BLOCK_BYTES });
}

/** A file's content, unpacked. gzip is recognised by its first bytes, whatever the file is called. */
export async function* readBlocks(path: string): AsyncGenerator<Buffer> {
  const stored = storedBlocks(path);
  try {
    const first = await stored.next();
    if (first.done) return;
    const whole = (async function* (): AsyncGenerator<Buffer> {
      yield first.value;
      yield* stored;
    })();
    const isGzip = first.value.toString("latin1", 0, GZIP.length) === GZIP;
    // A failure also destroys the last stream, whose reader gets it.
    yield* isGzip
      ? pipeline(Readable.from(whole, { objectMode: false }), createGunzip({ chunkSize: BLOCK_BYTES }), () => {})
      : whole;
  } catch (cause) {
    const isZlib = Predicate.hasProperty(cause, "code") && String(cause.code).startsWith("Z_");
    throw isZlib ? damaged(path, "gzip", cause) : cause;
  } finally {
    await stored.return(undefined);
  }
}

/** The first block of a file's unpacked content, by which its format is told. */
export const firstBlock = (path: string): Effect.Effect<Buffer, InputError> =>
  reading(path, async () => {
    for await (const block of readBlocks(path)) return block;
    return Buffer.alloc(0);
  });

export const unpackedLines = (path: string): Stream.Stream<Line, InputError> => readLines(path, { blocks: readBlocks });
