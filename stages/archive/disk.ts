/**
 * A model of a disk: a small folder held in memory, the trace of what a daemon did to it, and what it may hold when
 * the power fails after some of those events. All that was synced is there. Of the rest, each file has a fate of its
 * own, and each folder keeps its changes up to some point, in their order, as on a file system with a journal. A
 * file's sync does not save the entry that names it.
 */

import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, posix, relative, sep } from "node:path";
import { Effect } from "effect";
import { itemAt, type Random } from "../../corpus-gen/random.js";
import { type FileError, onDisk, remove } from "../../text/files.js";

/** Every file's bytes, and null for a folder, by its path with a leading slash. A folder comes before what it holds. */
export type FolderImage = ReadonlyMap<string, Buffer | null>;

/** Sockets are left out. */
export const readImage = (folder: string): Effect.Effect<FolderImage, FileError> =>
  onDisk(async () => {
    const image = new Map<string, Buffer | null>();
    for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      const name = `/${relative(folder, path).replaceAll(sep, "/")}`;
      if (entry.isFile() || entry.isDirectory()) image.set(name, entry.isFile() ? await readFile(path) : null);
    }
    return new Map([...image].sort(([one], [other]) => (one < other ? -1 : 1)));
  });

/** Replaces whatever the folder held. */
export const writeImage = (folder: string, image: FolderImage): Effect.Effect<void, FileError> =>
  onDisk(async () => {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const [name, bytes] of image)
      await (bytes ? writeFile(join(folder, name), bytes) : mkdir(join(folder, name), { mode: 0o700 }));
  });

/** The files that only one of them has, or that have other bytes in each. */
export const differingFiles = (one: FolderImage, other: FolderImage): ReadonlyArray<string> =>
  [...new Set([...one.keys(), ...other.keys()])].filter((name) => {
    const [a, b] = [one.get(name), other.get(name)];
    return a && b ? !a.equals(b) : Boolean(a ?? b);
  });

/** A file's name without its number, such as `log` for `000012.log` and `MANIFEST` for `MANIFEST-000005`. */
export const fileKindOf = (path: string): string => path.replace(/^.*\/(\d+\.)?|[-.]\d+$/g, "");

/** In the order of recorder.c's `enum kind`. */
const KINDS = [
  "mkdir",
  "create",
  "rename",
  "link",
  "remove",
  "write",
  "resize",
  "sync",
  "sync-folder",
  "reply",
] as const;
const HEADER_BYTES = 24;

/** A file or a folder. It is known by identity, since it keeps its bytes under a new name. */
export interface Inode {
  /** The last one that it had, from the traced folder and with a leading slash. */
  path: string;
  readonly isFolder: boolean;
}

type DataChange =
  | { readonly kind: "write"; readonly offset: number; readonly bytes: Buffer }
  | { readonly kind: "resize"; readonly length: number };

/** What each path names afterwards, if anything. A rename changes two paths at once. */
interface EntryChange {
  readonly kind: "entries";
  readonly entries: ReadonlyArray<readonly [path: string, named: Inode | undefined]>;
}

type Action =
  | ((DataChange | EntryChange) & { readonly inode: Inode })
  | { readonly kind: "sync"; readonly inode: Inode; readonly began: number }
  | { readonly kind: "reply" };

/** `time` is the trace's length just after the event. */
export type TraceEvent = Action & { readonly time: number };

/** Reads what recorder.c wrote, with each inode and each path resolved to the file that it meant at that time. */
export const readTrace = (trace: Buffer): ReadonlyArray<TraceEvent> => {
  const byPath = new Map<string, Inode | undefined>([["/", { path: "/", isFolder: true }]]);
  const byNumber = new Map<bigint, Inode>();

  const known = (inode: Inode | undefined): Inode => {
    if (inode === undefined) throw new Error("the trace uses a file whose creation it lacks");
    return inode;
  };
  const entryChange = (path: string, named: Inode | undefined, removed?: string): Action => {
    const entries: EntryChange["entries"] = [...(removed ? [[removed, undefined] as const] : []), [path, named]];
    for (const [name, inode] of entries) byPath.set(name, inode);
    if (named) named.path = path;
    return { kind: "entries", inode: known(byPath.get(posix.dirname(path))), entries };
  };
  const actionOf = (header: Buffer, payload: Buffer): Action => {
    const kind = itemAt(KINDS, header.readUInt32LE(0));
    const [inodeNumber, number] = [header.readBigUInt64LE(8), Number(header.readBigUInt64LE(16))];
    if (kind === "reply") return { kind };
    if (kind === "write") return { kind, inode: known(byNumber.get(inodeNumber)), offset: number, bytes: payload };
    if (kind === "resize") return { kind, inode: known(byNumber.get(inodeNumber)), length: number };
    if (kind === "sync") return { kind, inode: known(byNumber.get(inodeNumber)), began: number };
    const [path = "/", from = "/"] = `${payload}`.split("\0").map((name) => posix.resolve("/", name));
    if (kind === "sync-folder") return { kind: "sync", inode: known(byPath.get(path)), began: number };
    if (kind === "remove") return entryChange(path, undefined);
    if (kind === "rename") return entryChange(path, known(byPath.get(from)), from);
    if (kind === "link") return entryChange(path, known(byPath.get(from)));
    const created = { path, isFolder: kind === "mkdir" };
    if (kind === "create") byNumber.set(inodeNumber, created);
    return entryChange(path, created);
  };

  const events: Array<TraceEvent> = [];
  for (let at = 0; at < trace.length; ) {
    const payloadAt = at + HEADER_BYTES;
    const time = payloadAt + trace.readUInt32LE(at + 4);
    events.push({ ...actionOf(trace.subarray(at, payloadAt), trace.subarray(payloadAt, time)), time });
    at = time;
  }
  return events;
};

const SECTOR = 512;

/**
 * `cut`: the changes up to some point, the last of them in part. `holes`: the length of some point, with each sector as
 * it was at some earlier one. `blank`: that length, and none of the bytes.
 */
export const FATES = ["dropped", "kept", "cut", "holes", "blank"] as const;
export type Fate = (typeof FATES)[number];

type Change = (DataChange | EntryChange) & { readonly time: number };

/** The changes of every file and folder, and how many of them are safe. */
export class Disk {
  readonly changes = new Map<Inode, Array<Change>>();
  /** For each that has changes after its last sync, the index of the first. */
  readonly unsynced = new Map<Inode, number>();

  constructor(events: ReadonlyArray<TraceEvent> = []) {
    for (const event of events) this.add(event);
  }

  add(event: TraceEvent): void {
    if (event.kind === "reply") return;
    const { inode } = event;
    const changes = this.changes.get(inode) ?? [];
    this.changes.set(inode, changes);
    const safe = this.unsynced.get(inode) ?? changes.length;
    if (event.kind !== "sync") changes.push(event);
    const covered = event.kind === "sync" ? changes.findLastIndex(({ time }) => time <= event.began) + 1 : 0;
    if (Math.max(safe, covered) < changes.length) this.unsynced.set(inode, Math.max(safe, covered));
    else this.unsynced.delete(inode);
  }
}

const lengthAfter = (length: number, change: Change): number => {
  if (change.kind === "write") return Math.max(length, change.offset + change.bytes.length);
  return change.kind === "resize" ? change.length : length;
};

/** `reaches` says whether the change with this index reached this sector. The file's length changes either way. */
const contentOf = (changes: ReadonlyArray<Change>, reaches?: (index: number, sector: number) => boolean): Buffer => {
  const content = Buffer.alloc(changes.reduce((most, change) => Math.max(most, lengthAfter(0, change)), 0));
  for (const [index, change] of changes.entries()) {
    if (change.kind === "resize") content.fill(0, change.length);
    if (change.kind !== "write") continue;
    const { offset, bytes } = change;
    for (let at = offset, end = offset + bytes.length; at < end; ) {
      const next = reaches ? Math.min(end, at - (at % SECTOR) + SECTOR) : end;
      if (reaches?.(index, Math.floor(at / SECTOR)) ?? true) bytes.copy(content, at, at - offset, next - offset);
      at = next;
    }
  }
  return content.subarray(0, changes.reduce(lengthAfter, 0));
};

/** Appended bytes may end anywhere. A sector that the file had already is written whole or not at all. */
const cutShort = (changes: ReadonlyArray<Change>, random: Random): ReadonlyArray<Change> => {
  const [earlier, last] = [changes.slice(0, -1), changes.at(-1)];
  if (last?.kind !== "write") return changes;
  const end = last.offset + random.below(last.bytes.length);
  const whole = end >= earlier.reduce(lengthAfter, 0) ? end : end - (end % SECTOR);
  return whole > last.offset ? [...earlier, { ...last, bytes: last.bytes.subarray(0, whole - last.offset) }] : earlier;
};

const fileAfter = (changes: ReadonlyArray<Change>, safe: number, fate: Fate, random: Random): Buffer => {
  if (fate === "kept") return contentOf(changes);
  if (fate === "dropped") return contentOf(changes.slice(0, safe));
  const begun = changes.slice(0, random.chance(0.5) ? changes.length : random.between(safe + 1, changes.length));
  if (fate === "cut") return contentOf(cutShort(begun, random));
  if (fate === "blank") return contentOf(begun, (index) => index < safe);
  const staleShare = random.pick([0.02, 0.2, 0.6]);
  const reached = new Map<number, number>();
  return contentOf(begun, (index, sector) => {
    if (index < safe) return true;
    const count =
      reached.get(sector) ?? (random.chance(staleShare) ? random.between(safe, begun.length - 1) : begun.length);
    reached.set(sector, count);
    return index < count;
  });
};

interface CrashedDisk {
  readonly files: FolderImage;
  /** The fate of each that had unsynced changes, by path. */
  readonly fates: ReadonlyMap<string, Fate>;
}

export const afterCrash = (disk: Disk, fateOf: (inode: Inode) => Fate, random: Random): CrashedDisk => {
  const fates = new Map<string, Fate>();
  const named = new Map<string, Inode | undefined>();
  const outcomeOf = (path: string, inode: Inode): readonly [ReadonlyArray<Change>, safe: number, Fate] => {
    const [changes, safe] = [disk.changes.get(inode) ?? [], disk.unsynced.get(inode)];
    if (safe === undefined) return [changes, changes.length, "kept"];
    const fate = fateOf(inode);
    fates.set(path, fate);
    return [changes, safe, fate];
  };

  for (const folder of [...disk.changes.keys()].filter(({ isFolder }) => isFolder)) {
    const [changes, safe, fate] = outcomeOf(folder.path, folder);
    const count = fate === "kept" ? changes.length : fate === "dropped" ? safe : random.between(safe, changes.length);
    for (const change of changes.slice(0, count))
      for (const [path, inode] of change.kind === "entries" ? change.entries : []) named.set(path, inode);
  }

  const files = new Map<string, Buffer | null>();
  for (const path of [...named.keys()].sort()) {
    const [inode, parent] = [named.get(path), posix.dirname(path)];
    if (inode === undefined || (parent !== "/" && !files.has(parent))) continue;
    files.set(path, inode.isFolder ? null : fileAfter(...outcomeOf(path, inode), random));
  }
  return { files, fates };
};

/** A trial's own folder goes with it, so that trials can run together. */
export const inFolder = <A, E>(folder: string, use: (folder: string) => Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.ensuring(use(folder), Effect.ignore(remove(folder)));
